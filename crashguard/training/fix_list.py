"""The user's own list of crash fixes, which adds to what was found and corrects it. docs/labels.md has the format."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime, time
from typing import NamedTuple

from crashguard.errors import UserError
from crashguard.git.commits import Commit, find_commit
from crashguard.git.repository import Repository
from crashguard.history.messages import Purpose
from crashguard.report.data import as_cell
from crashguard.tables import Sheet, encoding_of, sheet_of
from crashguard.tables.dates import dates_of
from crashguard.tables.header import key
from crashguard.training.fixes import Fix, title_of
from crashguard.training.labels import Label

FILE_NAME = ".crashguard-fixes.csv"
VERSION = 1
_TITLE = re.compile(r"^\W*crashguard fixes\W+version (\d+)", re.IGNORECASE | re.MULTILINE)
_COLUMNS = ("fix", "crash", "reported", "inducing", "found", "subject")
_ANSWERS = dict.fromkeys(("", "yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
# After a space, as from `git log --oneline`, "No" may be the first word of a subject.
_BARE_ROW = re.compile(
    r"""\W*?(?P<fix>[0-9a-f]{7,64})\b["']?
    (?: \ *[,;\t|:]\ *"?(?P<crash>ANSWER)"?\ *(?=[^\w\ ]|$) | \ +(?P<last>ANSWER)\ *(?=\#|$) )?
    [\s,;|]*(?P<note>.*)""".replace("ANSWER", "|".join(filter(None, _ANSWERS))),
    re.IGNORECASE | re.VERBOSE,
)
_MAYBE_NO = re.compile(r'\W*\w+"? *[,;\t|] *"?not?\b', re.IGNORECASE)
_OUR_CAUSES = re.compile(r"\s*(?:[0-9a-f]{40,64}\s*)*")


class FixList(NamedTuple):
    name: str
    content: bytes

    def encoding(self) -> str:
        return encoding_of(self.name, self.content) if self.content.strip() else "utf_8_sig"

    def text(self) -> str:
        """A list without a header is given one."""
        text = self.content.decode(self.encoding())
        if (title := _TITLE.search(text)) and int(title[1]) != VERSION:
            raise UserError(f"{self.name} has version {title[1]}, and this release reads {VERSION}; upgrade crashguard")
        lines = io.StringIO(text, newline="").readlines()
        filled = (n for n, line in enumerate(lines) if line.strip(' ,;\t"\r\n') and line.lstrip('" ')[0] != "#")
        rows = {n: _BARE_ROW.fullmatch(lines[n].strip()) for n in filled}
        if not all(rows.values()):
            return text
        end = _line_end(text)
        for n, row in rows.items():
            assert row
            if not row["crash"] and _MAYBE_NO.match(lines[n]):
                raise UserError(f"{self.name}: line {n + 1} may or may not say no; add the header fix,crash,note")
            lines[n] = _line([row["fix"], row["crash"] or row["last"] or "", as_cell(row["note"])], ",", end)
        lines = [line if n in rows or "#" in line else end for n, line in enumerate(lines)]
        header = _line(("fix", "crash", "note") if rows else _COLUMNS, ",", end)
        return "".join((header, *lines) if rows else (*(line.rstrip("\r\n") + end for line in lines), header))

    def sheet(self) -> Sheet:
        return sheet_of(self.name, self.text(), ["fix commit"], ["crash", "reported", "inducing"])


def corrected(found: Sequence[Fix], listed: FixList, repo: Repository, history: Sequence[Commit]) -> list[Fix]:
    """A listed commit of another branch is passed over."""
    commits, fixes = {commit.hash: commit for commit in history}, {fix.commit.hash: fix for fix in found}

    def resolve(name: str) -> str:
        if full := (name.lower() if name.lower() in commits else find_commit(repo, name)):
            return full
        raise UserError(f"{listed.name} names {name!r}, which is no commit of this repository; give its full hash")

    rows = listed.sheet().rows()
    for row, reported in zip(rows, _times([row.get("reported", "") for row in rows], listed.name), strict=True):
        name, answer = resolve(row["fix"]), row.get("crash", "").lower()
        if answer not in _ANSWERS:
            raise UserError(f"{listed.name}: `crash` is {row['crash']!r} for {name[:9]}; make it yes or no")
        earlier = fixes.pop(name, None)
        if _ANSWERS[answer] and name in commits and commits[name].parents:
            inducing = tuple(map(resolve, re.findall(r"[^\s,;]+", row.get("inducing", ""))))
            fix = Fix(commits[name], Purpose.CRASH_FIX, "list", reported, inducing=inducing)
            if earlier:
                fix = fix._replace(reported=reported or earlier.reported, issue=earlier.issue, traces=earlier.traces)
            fixes[name] = fix
    return list(fixes.values())


def _times(cells: list[str], name: str) -> list[int | None]:
    """The last second of each day."""
    days = dates_of(name, cells, ("day-first", "month-first"))
    if unread := [cell for cell in cells if cell and cell not in days]:
        raise UserError(f"{name}: `reported` is {unread[0]!r}; write dates like 2024-03-31")
    return [int(datetime.combine(days[cell], time.max, UTC).timestamp()) if cell else None for cell in cells]


def with_labels(listed: FixList, labels: Sequence[Label], repo: Repository) -> bytes:
    """The file as the user left it, with our columns on the right and a row for each crash fix that it lacks.

    It keeps its encoding too, since a code page that was mistaken for another still gives back the same bytes.
    """
    text, sheet, by_fix = listed.text(), listed.sheet(), {label.fix.commit.hash: label for label in labels}
    (names, separator, start, _), end = sheet.header, _line_end(text)
    widest = max((len(record.cells) for record in sheet.body if sheet.row(record)), default=0)
    names = names + [""] * (widest - len(names))
    names += [column for column in _COLUMNS if column not in (*sheet.columns, *map(key, names))]
    place = dict(sheet.columns)
    place |= {column: list(map(key, names)).index(column) for column in _COLUMNS if column not in place}

    def filled(cells: Sequence[str], label: Label) -> str:
        cells = [*cells, *[""] * (len(names) - len(cells))]
        if _OUR_CAUSES.fullmatch(cells[place["found"]]):
            cells[place["found"]] = " ".join(label.inducing)
        cells[place["subject"]] = cells[place["subject"]] or as_cell(title_of(label.fix.commit))
        return _line(cells, separator, end)

    lines = io.StringIO(text, newline="").readlines()[:start]
    lines += [f"# crashguard fixes version {VERSION}{end}"] * (not _TITLE.search(text))
    lines.append(_line(names, separator, end))
    lacking = dict(by_fix)
    for record in sheet.body:
        name = sheet.row(record).get("fix", "")
        label = by_fix.get(name if name in by_fix or not name else find_commit(repo, name) or "")
        lacking.pop(label.fix.commit.hash if label else "", None)
        lines.append(filled(record.cells, label) if label else record.text.rstrip("\r\n") + end)
    for name, label in lacking.items():
        new = {place["fix"]: name, place["crash"]: "yes"}
        lines.append(filled([new.get(column, "") for column in range(len(names))], label))
    return "".join(lines).encode(listed.encoding(), "replace")


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _line(cells: Sequence[str], separator: str, end: str) -> str:
    csv.writer(line := io.StringIO(), delimiter=separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + end
