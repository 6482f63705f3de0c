"""From the files that `appq lifecycle` is given to what its analyses need."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from crashguard.appq.usage.arrays import check_cells
from crashguard.appq.usage.lifecycle.features import Evidence
from crashguard.appq.usage.lifecycle.history import from_events, from_totals
from crashguard.appq.usage.reading.activity import read_activity
from crashguard.appq.usage.reading.columns import ATTRIBUTES, FRIENDS, log_roles
from crashguard.appq.usage.reading.labels import user_ids
from crashguard.appq.usage.reading.people import logged_attributes, read_attributes, read_friends
from crashguard.appq.usage.reading.table import Options, open_table
from crashguard.appq.usage.reading.totals import read_totals
from crashguard.errors import UserError
from crashguard.tables.header import key


class Files(NamedTuple):
    log: str
    totals: str | None = None  # what they count
    friends: str | None = None
    friend_columns: Mapping[str, str] | None = None
    people: str | None = None
    attributes: Sequence[str] = ()  # columns of `people`, or else of the log


def read_evidence(files: Files, options: Options) -> tuple[Evidence, list[str]]:
    named = {key(name) if key(name) in ATTRIBUTES else f"column {key(name)}": name for name in files.attributes}
    attribute_roles = list({**ATTRIBUTES, **named})
    log_options = options if files.people else options._replace(columns={**options.columns, **named})
    with open_table(files.log, log_roles("count", "weekly", "monthly", "version", *ATTRIBUTES), log_options) as log:
        if "user" not in log.columns or "count" in options.columns or files.totals:
            if files.friends or files.people:
                raise UserError(f"{files.log} is read as totals, and --friends and --people need a row for each user")
            history = from_totals(read_totals(log), files.totals)
            return Evidence(history, None, None, {}), [*log.notes, *history.notes]
        if not files.friends:
            log.require("date", "name it with --date-column, or pass --friends for the social measures alone")
        activity = read_activity(log, sighted=attribute_roles)
        users = user_ids(log) if files.friends or files.people else []
    check_cells(files.log, len(activity.apps), int(activity.days.max() - activity.days.min()) + 1)
    notes, friends, attributes = log.notes, None, logged_attributes(log, activity)
    if files.friends:
        with open_table(files.friends, FRIENDS, options._replace(columns=files.friend_columns or {})) as table:
            friends = read_friends(table, users)
        notes += table.notes
    if files.people:
        roles = {"user": f"{key(log.title('user'))} {log_roles()['user']} id", **ATTRIBUTES}
        with open_table(files.people, roles, options._replace(columns=named)) as table:
            attributes |= read_attributes(table, users, attribute_roles)
        notes += table.notes
    attributes = {named.get(role, role): values for role, values in attributes.items()}
    return Evidence(from_events(activity), activity, friends, attributes), notes
