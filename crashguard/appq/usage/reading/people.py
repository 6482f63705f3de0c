"""Friendships and attributes, joined to the log by the users' ids."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from crashguard.appq.usage.activity import MISSING, Activity, Labels
from crashguard.appq.usage.arrays import Ints
from crashguard.appq.usage.reading.fields import ID, OPTIONAL_NAME, scan
from crashguard.appq.usage.reading.labels import name_key, user_ids
from crashguard.appq.usage.reading.table import Table
from crashguard.errors import UserError

MAX_FRIENDSHIPS = 50_000_000
_OLDEST = 120


def read_friends(table: Table, users: Sequence[str]) -> csr_array:
    """A symmetric matrix of ones."""
    for role in (roles := ("first", "second")):
        table.require(role, "call its columns user and friend, or pass --friend-columns")
    rows, _ = scan(table, dict.fromkeys(roles, ID))
    if len(rows["first"]) > MAX_FRIENDSHIPS:
        raise UserError(f"{table.path} has over 50 million friendships; export those of a region")
    size, (first, second) = _people(table, users, {role: rows[role] for role in roles})
    matrix = csr_array(((first != second).astype(np.int32), (first, second)), shape=(size, size))
    return (matrix + matrix.T).sign()


def read_attributes(table: Table, users: Sequence[str], roles: Sequence[str]) -> dict[str, Labels]:
    """Each of the log's users' value, by role."""
    table.require("user", "call it as the log does")
    if not (present := [role for role in roles if role in table.columns]):
        raise UserError(f"{table.path} has no country, gender, age or language column; name one with --attribute")
    rows, names = scan(table, {"user": ID} | dict.fromkeys(present, OPTIONAL_NAME))
    _, [person] = _people(table, users, {"user": rows["user"]})
    attributes: dict[str, Labels] = {}
    for role in present:
        known = (person < len(users)) & (rows[role] != MISSING)
        attributes |= _by_user(table, role, person[known], Labels(rows[role][known], names[role]), len(users))
        if pd.Series(rows[role][known]).groupby(person[known]).nunique().max() > 1:
            raise UserError(f"{table.path} gives a user two values of {table.title(role)!r}; keep one row for each")
    return attributes


def logged_attributes(table: Table, activity: Activity) -> dict[str, Labels]:
    """The first value that the log gives each user."""
    attributes: dict[str, Labels] = {}
    users = int(activity.user.max()) + 1
    for role, (pair, day, (codes, names)) in activity.sightings.items():
        order = np.argsort(day, kind="stable")
        attributes |= _by_user(table, role, activity.user[pair[order]], Labels(codes[order], names), users)
    return attributes


def _by_user(table: Table, role: str, user: Ints, values: Labels, users: int) -> dict[str, Labels]:
    """Each user's first value, or nothing if nobody has one. Ages in years become bands of ten."""
    codes, names = values
    if role == "age":
        years = pd.to_numeric([name_key(name).replace(",", ".") for name in names], errors="coerce")
        decades = {name: int(age) // 10 * 10 for name, age in zip(names, years, strict=True) if 0 <= age <= _OLDEST}
        if decades and (odd := [name for name in names if name not in decades]):
            table.notes.append(f"{table.path}: {odd[0]!r} is not an age in years; each such value is its own group")
        bands = {name: f"{decade}-{decade + 9}" for name, decade in decades.items()}
        groups, group = np.unique([bands.get(name, name) for name in names], return_inverse=True)
        codes, names = group[codes], groups.tolist()
    first = pd.Series(codes).groupby(user).first().reindex(range(users), fill_value=MISSING)
    return {role: Labels(first.to_numpy(np.int32), names)} if len(user) else {}


def _people(table: Table, users: Sequence[str], columns: Mapping[str, Ints]) -> tuple[int, list[Ints]]:
    """How many they are, and the columns renumbered: the log's users keep their codes, and the others follow."""
    ids, logged = {role: pd.Index(user_ids(table, role)) for role in columns}, pd.Index(users)
    named = pd.Index([text for texts in ids.values() for text in texts])
    if (absent := len(logged.difference(named))) == len(users):
        raise UserError(f"{table.path} names none of the log's users; export both with the same ids")
    if absent:
        table.notes.append(f"{table.path} does not name {absent:,} of the log's {len(users):,} users")
    people = logged.append(named.difference(logged))
    return len(people), [people.get_indexer(ids[role]).astype(np.int32)[codes] for role, codes in columns.items()]
