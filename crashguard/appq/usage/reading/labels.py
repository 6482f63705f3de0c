"""Names and ids in `collected`, as numbers. Spacing, accents' encoding, case and a last stop make no new name."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from crashguard.appq.usage.activity import MISSING, Labels
from crashguard.appq.usage.arrays import Ints
from crashguard.appq.usage.reading.formats import literal
from crashguard.appq.usage.reading.table import Table
from crashguard.errors import UserError

MAX_NAMES = 100_000
_NO_NAME = ("", "n/a", "nan", "null", "none", "-", "#n/a", "(not set)")  # NA may be Namibia


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".\0")


def places(names: Sequence[str]) -> dict[str, int]:
    return {name_key(name): place for place, name in enumerate(names)}


def app_named(apps: Sequence[str], name: str | None) -> int | None:
    if name is not None and name_key(name) not in places(apps):
        nearest = get_close_matches(name, apps, n=3, cutoff=0)
        raise UserError(f"the log has no app {name!r}; the nearest names are {', '.join(nearest)}")
    return None if name is None else places(apps)[name_key(name)]


def refuse_total_row(table: Table, names: Sequence[str]) -> None:
    if sums := [name for name in names if name_key(name) in ("total", "totals", "grand total")]:
        raise UserError(f"{table.path} has a row named {sums[0]!r}, which would count as an app; remove or rename it")


def labels(table: Table, role: str, required: bool) -> Labels:
    """For a column with few values. Each name is shown in its most usual spelling."""
    by_use = f'SELECT "{role}" AS t FROM collected WHERE t NOTNULL GROUP BY t ORDER BY count(*), t DESC'
    if len(texts := table.spellings(role, f"{by_use} LIMIT {MAX_NAMES + 1}")) > MAX_NAMES:
        raise UserError(f"{table.path} has over 100,000 values in the column {table.title(role)!r}; export fewer")
    usual = {name_key(text): " ".join(unicodedata.normalize("NFC", text).split()) for text in texts}
    names = [usual[key] for key in sorted(usual) if required or key not in _NO_NAME]
    codes = table.lookup(role, f'"{role}"', map(places(names).get, map(name_key, texts)))
    return Labels(table.arrays(f"SELECT coalesce({codes}, {MISSING}) FROM collected")[0], names)


def drop_nobodies(table: Table, role: str, rows: str) -> None:
    if table.rows(f'FROM collected WHERE is_nobody("{role}") LIMIT 1'):
        [(lost, total)] = table.rows(f"SELECT count(*) FILTER (is_nobody({table.cell(role)})), count(*) FROM {rows}")
        column = f"the column {table.title(role)!r}"
        table.notes.append(f"{table.path}: {lost:,} of {total:,} rows have no id in {column}, and are left out")
        table.db.execute(f'CREATE OR REPLACE TABLE collected AS FROM collected WHERE NOT is_nobody("{role}")')
        if not table.rows("FROM collected LIMIT 1"):
            raise UserError(f"{table.path} has no ids in {column}; name the column that has them")


def id_codes(table: Table, role: str) -> Ints:
    """Ids may be millions, so their text stays in DuckDB."""
    ids, column = f'"{role}"', f"the column {table.title(role)!r}"
    figures = f"min({ids}) FILTER (is_rounded({ids})), bool_or({ids} <> lower({ids}))"
    [(rounded, has_capitals)] = table.rows(f"SELECT {figures} FROM collected")
    if rounded:
        cure = "export it again, and open it in no spreadsheet or with that column as text"
        raise UserError(f"{table.path}: a spreadsheet has rounded the ids in {column}, such as {rounded!r}; {cure}")
    twins = f"SELECT count(DISTINCT lower(t)) < count(*) FROM (SELECT DISTINCT user_id({ids}) AS t FROM collected)"
    if has_capitals and not table.options.id_case and table.rows(twins)[0][0]:
        cure = "pass --id-case ignore if they are the same users, or --id-case keep"
        raise UserError(f"{table.path} has user ids that differ only in letter case; {cure}")
    numbered = f"SELECT rowid::INTEGER AS place, {_id(table, ids)} AS id FROM collected"
    rows, ranks = table.arrays(f"SELECT place, (dense_rank() OVER (ORDER BY id) - 1)::INTEGER FROM ({numbered})")
    codes = np.empty(len(ranks), np.int32)
    codes[rows] = ranks
    return codes


def user_ids(table: Table, role: str = "user") -> list[str]:
    """In the order of their codes."""
    ids = _id(table, f'"{role}"')
    return [text for (text,) in table.rows(f"SELECT DISTINCT {ids} FROM collected ORDER BY 1")]


def code_of_user(table: Table, name: str) -> int:
    typed = literal(name.encode(errors="replace").decode())
    if (wanted := table.rows(f"SELECT {_id(table, typed)}")[0][0]) not in (users := user_ids(table)):
        raise UserError(f"{table.path} has no user {name!r} in the column {table.title('user')!r}; check --user")
    return users.index(wanted)


def _id(table: Table, text: str) -> str:
    return f"lower(user_id({text}))" if table.options.id_case == "ignore" else f"user_id({text})"
