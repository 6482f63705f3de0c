"""A log of events as the days on which each user used each app."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from crashguard.appq.usage.activity import MISSING, Activity, Labels, Sightings
from crashguard.appq.usage.arrays import Flags, Floats, Ints, iso, run_starts
from crashguard.appq.usage.reading.fields import NAME, OPTIONAL_NAME, USER, collect, date_field, number_field
from crashguard.appq.usage.reading.labels import app_labels, labels, user_codes
from crashguard.appq.usage.reading.table import Table
from crashguard.errors import UserError

MAX_ACTIVE_DAYS = 200_000_000
_BLOCK_BITS = 6  # the scan packs each 64 days into one integer
_BLOCK_NUMBER_BITS = 10
_FIELD_BITS = 17  # enough for a day, and for the code of a name
_BLOCKS_AT_ONCE = 100_000
_LONGEST_SILENCE = 366
_IDLE_MEGABYTES = 120


def read_activity(table: Table, sighted: Sequence[str] = (), measured: Sequence[str] = ()) -> Activity:
    """Of the optional roles, only those asked for are read. In a table with no dates, everything happens on day 0."""
    sighted, measured = ([role for role in roles if role in table.columns] for roles in (sighted, measured))
    _scan(table, sighted, measured)
    apps, users = app_labels(table), user_codes(table)
    values = {role: labels(table, role) for role in sighted}
    blocks, bits = table.arrays("SELECT block, bits FROM collected")
    with _set_aside(table):
        order = np.argsort(_places(apps.codes, users, blocks)).astype(np.int32)
        app, user, blocks, bits = apps.codes[order], users[order], blocks[order], bits[order]
        del users
        starts_pair = np.concatenate(([True], (app[1:] != app[:-1]) | (user[1:] != user[:-1])))
        app, user = app[starts_pair], user[starts_pair]
        sightings = {role: _sightings(values.pop(role), order, starts_pair, blocks, bits) for role in sighted}
        days, bounds = _days(starts_pair, blocks, bits)
    check_last_day(table, days)
    measures = {role: _measure(table, role, order, np.flatnonzero(starts_pair)) for role in measured}
    return Activity(apps.names, app, user, bounds, days, sightings, measures)


@contextmanager
def _set_aside(table: Table) -> Iterator[None]:
    """While numpy works on a large log, DuckDB's tables wait in the scratch folder."""
    [(limit,)] = table.rows("SELECT current_setting('memory_limit')")
    table.db.execute(f"SET memory_limit = '{_IDLE_MEGABYTES}MB'")
    yield
    table.db.execute(f"SET memory_limit = '{limit}'")


def _places(app: Ints, user: Ints, block: Ints) -> Ints:
    return (app.astype(np.int64) * (int(user.max()) + 1) + user) << _BLOCK_NUMBER_BITS | block


def _scan(table: Table, sighted: Sequence[str], measured: Sequence[str]) -> None:
    table.require("user", "name it with --user-column")
    fields = {role: field for role, field in (("user", USER), ("app", NAME)) if role in table.columns}
    fields |= dict.fromkeys(sighted, OPTIONAL_NAME)
    outputs = [f'"{role}"' for role in fields]
    fields |= {role: number_field(table, role) for role in measured}
    outputs += [f'sum("{role}") AS "{role}", count("{role}") AS "{role} rows"' for role in measured]
    if "date" in table.columns:
        fields["date"] = date_field(table)
    day = '"date"' if "date" in fields else "0"
    bit = f"1::UBIGINT << ({day} & {2**_BLOCK_BITS - 1})::UBIGINT"
    outputs += [f"({day} >> {_BLOCK_BITS})::SMALLINT AS block", f"bit_or({bit}) AS bits"]
    collect(table, fields, outputs)
    if table.rows("SELECT sum(bit_count(bits)) FROM collected")[0][0] > MAX_ACTIVE_DAYS:
        raise UserError(f"{table.path} has over 200 million active days of users; export a sample of the users")


def _measure(table: Table, role: str, order: Ints, pairs: Ints) -> Floats:
    """Ratings are averaged, and the rest summed."""
    columns = table.arrays(f'SELECT coalesce("{role}", 0), "{role} rows" FROM collected')
    total, rows = (np.add.reduceat(column[order], pairs) for column in columns)
    return np.where(rows > 0, total / rows.clip(1) if role == "rating" else total, np.nan)


def check_last_day(table: Table, days: Ints) -> None:
    """One mistyped year would make every user look long gone."""
    first = int(days.min())
    counts = np.zeros(int(days.max()) - first + 1, np.int64)
    np.add.at(counts, days - first, 1)  # bincount would copy the days
    used = np.flatnonzero(counts)
    for after in used[1:][np.diff(used) > _LONGEST_SILENCE]:
        if counts[after:].sum() <= max(1, len(days) // 1000):
            raise UserError(
                f"{table.path}: the date {iso(first + after)} is over a year after all the others; "
                "correct it or remove the row"
            )


def _days(starts_pair: Flags, blocks: Ints, bits: Ints) -> tuple[Ints, Ints]:
    """The days, and each pair's bounds. Rows that differ in a version or a spelling alone share a block."""
    starts_block = starts_pair | (np.diff(blocks, prepend=-1) != 0)
    blocks, bits = blocks[starts_block], np.bitwise_or.reduceat(bits, np.flatnonzero(starts_block))
    ends = np.concatenate(([0], np.cumsum(np.bitwise_count(bits), dtype=np.int32)), dtype=np.int32)
    days = np.empty(ends[-1], np.int32)
    for start in range(0, len(bits), _BLOCKS_AT_ONCE):
        stop = min(start + _BLOCKS_AT_ONCE, len(bits))
        flags = np.unpackbits(bits[start:stop].astype("<u8").view(np.uint8), bitorder="little")
        found = np.flatnonzero(flags.view(bool))
        block = blocks[start:stop][found >> _BLOCK_BITS].astype(np.int32)
        days[ends[start] : ends[stop]] = block << _BLOCK_BITS | found & (2**_BLOCK_BITS - 1)
    return days, ends[np.append(starts_pair[starts_block], True)]


def _sightings(values: Labels, order: Ints, starts_pair: Flags, blocks: Ints, bits: Ints) -> Sightings:
    """Pair, value and day are packed into one number, which sorts in place."""
    codes = values.codes[order]
    packed = (np.cumsum(starts_pair) - 1 << _FIELD_BITS | codes) << _FIELD_BITS
    packed |= blocks.astype(np.int32) << _BLOCK_BITS | np.bitwise_count(bits ^ (bits - 1)) - 1
    packed = packed[codes != MISSING]
    packed.sort()
    packed = packed[run_starts(packed >> _FIELD_BITS)]
    pair = (packed >> 2 * _FIELD_BITS).astype(np.int32)
    code, day = ((packed >> shift & 2**_FIELD_BITS - 1).astype(np.int32) for shift in (_FIELD_BITS, 0))
    return Sightings(pair, day, Labels(code, values.names))
