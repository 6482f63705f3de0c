"""Columns of names in `collected`, as numbers. Spacing, accents' encoding, case and a last stop make no new name."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from crashguard.appq.usage.activity import MISSING, Labels
from crashguard.appq.usage.arrays import Ints
from crashguard.appq.usage.reading.table import Table
from crashguard.errors import UserError

MAX_NAMES = 100_000
SUMS = re.compile(r"\W*((grand |sub)?totals?|sum|overall|worldwide|all( [a-z ]+s)?)\W*")
_NO_NAME = ("", "n/a", "nan", "null", "none", "-", "#n/a", "(not set)")  # NA may be Namibia


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".\0")


def places(names: Sequence[str]) -> dict[str, int]:
    return {name_key(name): place for place, name in enumerate(names)}


def app_named(apps: Sequence[str], name: str | None) -> int | None:
    if name is None:
        return None
    if (app := places(apps).get(name_key(name))) is None:
        nearest = get_close_matches(name, apps, n=3, cutoff=0)
        raise UserError(f"the log has no app {name!r}; the nearest names are {', '.join(nearest)}")
    return app


def labels(table: Table, role: str, required: bool = False) -> Labels:
    """For a column with few values. Each name is shown in its most usual spelling."""
    spellings = f'SELECT "{role}" AS t FROM collected WHERE t NOTNULL GROUP BY t ORDER BY count(*), t DESC'
    table.db.execute(f'CREATE TYPE "{role} spelling" AS ENUM ({spellings} LIMIT {MAX_NAMES + 1})')
    [(texts,)] = table.rows(f'SELECT enum_range(NULL::"{role} spelling")')
    if len(texts) > MAX_NAMES:
        raise UserError(f"{table.path} has over 100,000 values in the column {table.title(role)!r}; export fewer")
    usual = {name_key(text): " ".join(unicodedata.normalize("NFC", text).split()) for text in texts}
    names = [usual[key] for key in sorted(usual) if required or key not in _NO_NAME]
    place = places(names)
    code_of_spelling = np.array([*(place.get(name_key(text), MISSING) for text in texts), MISSING], np.int32)
    [codes] = table.arrays(f'SELECT coalesce(enum_code("{role}"::"{role} spelling")::INTEGER, -1) FROM collected')
    return Labels(code_of_spelling[codes], names)


def refuse_total_row(table: Table, names: Sequence[str]) -> None:
    if sums := [name for name in names if name_key(name) in ("total", "totals", "grand total")]:
        raise UserError(f"{table.path} has a row named {sums[0]!r}, which would count as an app; remove or rename it")


def app_labels(table: Table) -> Labels:
    if "app" in table.columns:
        return labels(table, "app", required=True)
    table.notes.append(f"{table.path} has no app column, so it is read as one app; --app-column names one")
    [(rows,)] = table.rows("SELECT count(*) FROM collected")
    return Labels(np.zeros(rows, np.int32), ["the app"])


def user_codes(table: Table) -> Ints:
    """Users may be millions, so their ids stay in DuckDB. The codes follow the order of `user_ids`."""
    ids = f"SELECT rowid::INTEGER AS place, {user_id(table, 'user')} AS id FROM collected"
    rows, ranks = table.arrays(f"SELECT place, (dense_rank() OVER (ORDER BY id) - 1)::INTEGER FROM ({ids})")
    codes = np.empty(len(rows), np.int32)
    codes[rows] = ranks
    if not table.options.id_case and table.rows('FROM collected WHERE "user" <> lower("user") LIMIT 1'):
        [(folded,)] = table.rows(f"SELECT count(DISTINCT lower(id)) FROM ({ids})")
        if folded <= codes.max():
            raise UserError(
                f"{table.path} has user ids that differ only in letter case; "
                "pass --id-case ignore if they are the same users, or --id-case keep"
            )
    return codes


def user_ids(table: Table) -> list[str]:
    return [text for (text,) in table.rows(f"SELECT DISTINCT {user_id(table, 'user')} FROM collected ORDER BY 1")]


def code_of_user(table: Table, name: str) -> int:
    wanted = f"SELECT {user_id(table, 'user')} FROM (SELECT ? AS user)"
    ids = f"SELECT DISTINCT {user_id(table, 'user')} AS id, ({wanted}) AS wanted FROM collected"
    query = f"SELECT count(*) FILTER (id < wanted), bool_or(id = wanted) FROM ({ids})"
    [(code, found)] = table.db.execute(query, [name.encode(errors="replace").decode()]).fetchall()
    if not found:
        raise UserError(f"{table.path} has no user {name!r} in the column {table.title('user')!r}; check --user")
    return int(code)


def user_id(table: Table, role: str) -> str:
    return f'lower(user_id("{role}"))' if table.options.id_case == "ignore" else f'user_id("{role}")'
