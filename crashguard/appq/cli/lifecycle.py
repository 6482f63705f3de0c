from argparse import ArgumentParser, Namespace

from crashguard.appq.cli.usage_options import add_log, between, column_names, day, finish, reading_options
from crashguard.cli.output import spare_inputs


def configure(parser: ArgumentParser) -> None:
    add_log(parser, "count")
    add = parser.add_argument
    add("--totals", type=str.lower, choices=("active", "new", "cumulative"), help="what a table of totals counts")
    add("--app", metavar="NAME", help="report on this app; the forests still learn from all")
    add("--friends", metavar="FILE", help="a table with a row for each friendship")
    add("--friend-columns", type=column_names("first", "second"), metavar="A,B")
    add("--people", metavar="FILE", help="a table of users' country, gender, age or language")
    add("--attribute", action="append", default=[], metavar="NAME", help="another column of --people, or of the log")
    add("--adoption-from", type=day, metavar="DATE", help="default: the day by which half of the first uses had come")
    add("--horizon", type=between(28, 1830), default=364, metavar="DAYS", help="how far to predict (default: 364)")
    add("--min-users", type=between(1, 10**9), default=30, metavar="N", help="a month, to be predicted (default: 30)")
    add("--shapes", type=between(1, 10), default=2, metavar="K", help="the number of clusters (default: 2)")
    add("--series", type=between(0, 10**5), default=20, metavar="N", help="apps with every day in JSON (default: 20)")


def run(arguments: Namespace) -> int:
    from crashguard.appq.usage.lifecycle.data import lifecycle_data
    from crashguard.appq.usage.lifecycle.evidence import Files, read_evidence
    from crashguard.appq.usage.lifecycle.report import lifecycle_document
    from crashguard.appq.usage.lifecycle.study import Settings, study
    from crashguard.appq.usage.reading.labels import app_named

    a = arguments
    spare_inputs(a, [a.log, a.friends, a.people])
    files = Files(a.log, a.totals, a.friends, a.friend_columns, a.people, a.attribute)
    evidence, notes = read_evidence(files, reading_options(a))
    only = app_named(evidence.history.apps, a.app)
    result = study(evidence, Settings(a.horizon, a.min_users, a.shapes, a.adoption_from))
    apps = result.order if only is None else result.order[result.order == only]
    return finish(a, lifecycle_document(result, apps), lambda: lifecycle_data(result, apps, a.series, notes), notes)
