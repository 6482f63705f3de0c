"""A log of events as the days on which each user used each app."""

from collections.abc import Sequence

import numpy as np

from crashguard.appq.usage.activity import MISSING, Activity, Labels, Sightings
from crashguard.appq.usage.arrays import Flags, Ints, iso, run_starts
from crashguard.appq.usage.reading.fields import ID, OPTIONAL_NAME, Field, app_field, date_field, number_field, scan
from crashguard.appq.usage.reading.table import Table
from crashguard.errors import UserError

MAX_ACTIVE_DAYS = 200_000_000
_IN_BLOCKS = "($ >> 6)::SMALLINT AS block, bit_or(1::UBIGINT << ($ & 63)::UBIGINT)"  # 64 days in a row, a bit each
_BLOCKS_AT_ONCE = 100_000
_LONGEST_SILENCE = 366


def read_activity(table: Table, sighted: Sequence[str] = (), measured: Sequence[str] = ()) -> Activity:
    """Of the optional roles, only those asked for are read. In a table with no dates, everything happens on day 0."""
    table.require("user", "name it with --user-column")
    sighted, measured = ([role for role in roles if role in table.columns] for roles in (sighted, measured))
    fields = {"user": ID, "app": app_field(table)} | dict.fromkeys(sighted, OPTIONAL_NAME)
    for role in measured:
        fields[role] = number_field(table, role)._replace(output=f'count($) AS "{role} rows", coalesce(sum($), 0)')
    fields["date"] = (date_field(table) if "date" in table.columns else Field("0"))._replace(output=_IN_BLOCKS)
    rows, names = scan(table, fields)
    order = np.argsort((rows["app"] * np.int64(len(rows["user"])) + rows["user"]) << 10 | rows["block"])
    rows = {name: rows.pop(name)[order] for name in list(rows)}
    app, user, blocks, bits = map(rows.pop, ("app", "user", "block", "date"))
    if np.bitwise_count(bits).sum() > MAX_ACTIVE_DAYS:
        raise UserError(f"{table.path} has over 200 million active days of users; export a sample of the users")
    starts_pair = np.append(True, (app[1:] != app[:-1]) | (user[1:] != user[:-1]))
    app, user, measures = app[starts_pair], user[starts_pair], {}
    for role in measured:  # ratings are averaged, and the rest summed
        total, count = (np.add.reduceat(rows[name], np.flatnonzero(starts_pair)) for name in (role, f"{role} rows"))
        measures[role] = np.where(count > 0, total / count.clip(1) if role == "rating" else total, np.nan)
    sightings = {role: _sightings(Labels(rows.pop(role), names[role]), starts_pair, blocks, bits) for role in sighted}
    days, bounds = _days(starts_pair, blocks, bits)
    check_last_day(table, days)
    return Activity(names["app"], app, user, bounds, days, sightings, measures)


def check_last_day(table: Table, days: Ints) -> None:
    """One mistyped year would make every user look long gone."""
    used = np.unique(days)
    for after in used[1:][np.diff(used) > _LONGEST_SILENCE]:
        if (days >= after).sum() <= max(1, len(days) // 1000):
            fault = f"the date {iso(int(after))} is over a year after all the others"
            raise UserError(f"{table.path}: {fault}; correct it or remove the row")


def _days(starts_pair: Flags, blocks: Ints, bits: Ints) -> tuple[Ints, Ints]:
    """The days, and each pair's bounds. Rows that differ in a version or a spelling alone share a block."""
    starts_block = starts_pair | np.append(True, blocks[1:] != blocks[:-1])
    blocks, bits = blocks[starts_block], np.bitwise_or.reduceat(bits, np.flatnonzero(starts_block))
    days = []
    for part in (slice(start, start + _BLOCKS_AT_ONCE) for start in range(0, len(bits), _BLOCKS_AT_ONCE)):
        found = np.flatnonzero(np.unpackbits(bits[part].astype("<u8").view(np.uint8), bitorder="little").view(bool))
        days.append((blocks[part][found >> 6].astype(np.int32) << 6 | found & 63).astype(np.int32))
    ends = np.insert(np.cumsum(np.bitwise_count(bits), dtype=np.int32), 0, 0)
    return np.concatenate(days), ends[np.append(starts_pair[starts_block], True)]


def _sightings(values: Labels, starts_pair: Flags, blocks: Ints, bits: Ints) -> Sightings:
    first_days = blocks.astype(np.int32) << 6 | np.bitwise_count(bits ^ (bits - 1)) - 1
    shape, known = (len(bits), len(values.names) + 1, 1 << 16), values.codes != MISSING
    pairs = np.cumsum(starts_pair, dtype=np.int32) - 1
    packed = np.sort(np.ravel_multi_index((pairs[known], values.codes[known], first_days[known]), shape))
    pair, code, day = (part.astype(np.int32) for part in np.unravel_index(packed[run_starts(packed >> 16)], shape))
    return Sightings(pair, day, Labels(code, values.names))
