from argparse import ArgumentParser, ArgumentTypeError, Namespace

from crashguard.appq.cli.usage_options import add_log, between, column_names, finish, reading_options
from crashguard.cli.output import spare_inputs

_MEASURES = ("duration", "rating", "launches")


def configure(parser: ArgumentParser) -> None:
    add_log(parser, *_MEASURES)
    add = parser.add_argument
    add("--user", required=True, metavar="ID", help="the user to recommend to")
    add("--top", "-k", type=between(1, 1000), default=10, metavar="K", help="how many apps (default: 10)")
    add("--weights", type=_weights, default=(), metavar="F,R,D", help="of frequency, recency, duration (0.4,0.2,0.4)")
    add("--calls", metavar="FILE", help="a table of calls between apps, for the trust filter")
    add("--call-columns", type=column_names("caller", "callee", "calls"), default={}, metavar="CALLER,CALLEE[,CALLS]")
    add("--gamma", type=between(1, 10, float), default=3, help="standard deviations that flag an app (default: 3)")
    add("--grades", nargs="+", action="extend", default=[], metavar="FILE", help="output of `appq grade --format json`")
    add("--horizon", type=between(1, 12), default=5, metavar="STEPS", help="offers to plan (default: 5)")


def run(arguments: Namespace) -> int:
    from crashguard.appq.usage.figures import as_data
    from crashguard.appq.usage.reading.activity import read_activity
    from crashguard.appq.usage.reading.apps import read_calls, read_grades
    from crashguard.appq.usage.reading.columns import CALLS, log_roles
    from crashguard.appq.usage.reading.labels import code_of_user
    from crashguard.appq.usage.reading.table import open_table
    from crashguard.appq.usage.recommend.advice import advise
    from crashguard.appq.usage.recommend.recommender import learn
    from crashguard.appq.usage.recommend.report import advice_document
    from crashguard.appq.usage.recommend.scores import Weights

    spare_inputs(arguments, [arguments.log, arguments.calls, *arguments.grades])
    options, grades, calls, notes = reading_options(arguments), read_grades(arguments.grades), None, []
    if arguments.calls:
        with open_table(arguments.calls, CALLS, options._replace(columns=arguments.call_columns)) as table:
            calls = read_calls(table)
        notes += table.notes
    with open_table(arguments.log, log_roles(*_MEASURES), options) as table:
        table.require("app", "name it with --app-column")
        activity, user = read_activity(table, measured=_MEASURES), code_of_user(table, arguments.user)
    recommender = learn(activity, Weights(*arguments.weights), calls, arguments.gamma)
    notes += [*table.notes, *recommender.notes]
    advice = advise(recommender, user, grades, arguments.top, arguments.horizon)
    document = advice_document(advice, arguments.user, arguments.gamma)
    return finish(
        arguments, document, lambda: as_data({"user": arguments.user, **advice._asdict(), "notes": notes}), notes
    )


def _weights(text: str) -> list[float]:
    try:
        weights = list(map(float, text.split(",")))
    except ValueError:
        weights = []
    if len(weights) != 3 or not all(0 <= weight <= 1e6 for weight in weights) or not any(weights):
        raise ArgumentTypeError("give three numbers, 0 or more, such as 0.4,0.2,0.4")
    return weights
