from argparse import ArgumentParser, Namespace

from crashguard.appq.cli.usage_options import add_log, between, day, finish, reading_options
from crashguard.cli.output import spare_inputs


def configure(parser: ArgumentParser) -> None:
    add_log(parser, "version")
    parser.add_argument("--app", metavar="NAME", help="report on this app alone")
    parser.add_argument("--days", type=between(3, 3650), default=90, help="the length of the curve (default: 90)")
    parser.add_argument("--since", type=day, metavar="DATE", help="users seen before this day are not new")


def run(arguments: Namespace) -> int:
    from crashguard.appq.usage.reading.activity import read_activity
    from crashguard.appq.usage.reading.columns import log_roles
    from crashguard.appq.usage.reading.labels import app_named
    from crashguard.appq.usage.reading.table import open_table
    from crashguard.appq.usage.retention.report import retention_data, retention_document
    from crashguard.appq.usage.retention.study import study

    spare_inputs(arguments, [arguments.log])
    with open_table(arguments.log, log_roles("version"), reading_options(arguments)) as table:
        table.require("user", "name it with --user-column, or give totals to `appq lifecycle`")
        table.require("date", "name it with --date-column")
        activity = read_activity(table, sighted=["version"])
    result = study(activity, arguments.days, arguments.since, app_named(activity.apps, arguments.app))
    notes = [*table.notes, *result.notes]
    return finish(arguments, retention_document(result), lambda: retention_data(result, notes), notes)
