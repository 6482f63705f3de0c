"""Friendships and attributes, joined to the log by the users' ids."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from crashguard.appq.usage.activity import MISSING, Activity, Labels
from crashguard.appq.usage.arrays import Ints
from crashguard.appq.usage.reading.fields import OPTIONAL_NAME, USER, collect
from crashguard.appq.usage.reading.labels import labels, user_id
from crashguard.appq.usage.reading.table import Table
from crashguard.errors import UserError

MAX_FRIENDSHIPS = 50_000_000
_OLDEST = 120


def read_friends(table: Table, users: Sequence[str]) -> csr_array:
    """A symmetric matrix of ones. The log's users keep their codes, and people whom only this file has follow."""
    for role in ("first", "second"):
        table.require(role, "call its columns user and friend, or pass --friend-columns")
    fields = dict.fromkeys(("first", "second"), USER)
    collect(table, fields, [f'{user_id(table, role)} AS "{role}"' for role in fields])
    if table.rows("SELECT count(*) FROM collected")[0][0] > MAX_FRIENDSHIPS:
        raise UserError(f"{table.path} has over 50 million friendships; export those of a region")
    size = _number_people(table, users, 'SELECT "first" AS id FROM collected UNION SELECT "second" FROM collected')
    ends = 'collected JOIN people a ON "first" = a.id JOIN people b ON "second" = b.id'
    first, second = table.arrays(f"SELECT a.code, b.code FROM {ends} WHERE a.code <> b.code")
    matrix = csr_array((np.ones(len(first), np.int32), (first, second)), shape=(size, size))
    return (matrix + matrix.T).sign()


def read_attributes(table: Table, users: Sequence[str], roles: Sequence[str]) -> dict[str, Labels]:
    """Each of the log's users' value, by role."""
    table.require("user", "call it as the log does")
    if not (present := [role for role in roles if role in table.columns]):
        raise UserError(f"{table.path} has no country, gender, age or language column; name one with --attribute")
    fields = {"user": USER} | dict.fromkeys(present, OPTIONAL_NAME)
    collect(table, fields, [f"{user_id(table, 'user')} AS user", *(f'"{role}"' for role in present)])
    _number_people(table, users, 'SELECT DISTINCT "user" AS id FROM collected')
    [codes] = table.arrays('SELECT code FROM collected JOIN people ON "user" = id ORDER BY collected.rowid')
    attributes = {}
    for role in present:
        values = labels(table, role)
        known = (codes < len(users)) & (values.codes != MISSING)
        attributes[role] = _by_user(codes[known], Labels(values.codes[known], values.names), len(users))
        if (attributes[role].codes[codes[known]] != values.codes[known]).any():
            raise UserError(f"{table.path} gives a user two values of {table.title(role)!r}; keep one row for each")
    return _banded(table, attributes)


def logged_attributes(table: Table, activity: Activity) -> dict[str, Labels]:
    """The first value that the log gives each user."""
    attributes, users = {}, int(activity.user.max()) + 1
    for role, (pair, day, values) in activity.sightings.items():
        order = np.argsort(day, kind="stable")
        attributes[role] = _by_user(activity.user[pair[order]], Labels(values.codes[order], values.names), users)
    return _banded(table, attributes)


def _by_user(user: Ints, values: Labels, users: int) -> Labels:
    codes = np.full(users, MISSING, np.int32)
    known, first = np.unique(user, return_index=True)
    codes[known] = values.codes[first]
    return Labels(codes, values.names)


def _banded(table: Table, attributes: Mapping[str, Labels]) -> dict[str, Labels]:
    """Ages in years become bands of ten. An attribute that nobody has is left out."""
    result = {role: values for role, values in attributes.items() if (values.codes != MISSING).any()}
    if "age" in result:
        codes, names = result["age"]
        decades = {name: _band(name) for name in names}
        if any(decades.values()) and (odd := [name for name in names if not decades[name]]):
            table.notes.append(
                f"{table.path}: {odd[0]!r} is not an age in years; each such value is a group of its own"
            )
        bands, band = np.unique([decades[name] or name for name in names], return_inverse=True)
        result["age"] = Labels(np.append(band, MISSING)[codes], bands.tolist())
    return result


def _band(age: str) -> str | None:
    try:
        decade = int(float(age.replace(",", "."))) // 10 * 10
    except (ValueError, OverflowError):
        return None
    return f"{decade}-{decade + 9}" if 0 <= decade <= _OLDEST else None


def _number_people(table: Table, users: Sequence[str], ids: str) -> int:
    """Makes the table `people`, and says how many they are."""
    table.db.execute("CREATE TABLE people AS SELECT unnest($1) AS id, unnest(range(len($1)))::INTEGER AS code", [users])
    others = f"FROM ({ids}) ANTI JOIN people USING (id)"
    [(strangers, everyone)] = table.rows(f"SELECT (SELECT count(*) {others}), (SELECT count(*) FROM ({ids}))")
    if strangers == everyone:
        raise UserError(f"{table.path} names none of the log's users; export both with the same ids")
    if absent := len(users) - (everyone - strangers):
        table.notes.append(f"{table.path} does not name {absent:,} of the log's {len(users):,} users")
    table.db.execute(f"INSERT INTO people SELECT id, {len(users) - 1} + row_number() OVER (ORDER BY id) {others}")
    return len(users) + int(strangers)
