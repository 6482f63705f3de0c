"""What a file's own null checks say: whether its authors expect a field or a result to be null."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.findings.rule import Place
from crashguard.rules.nulls.shared.null_checks import checks_in
from crashguard.rules.shared.dereferences import needed
from crashguard.rules.shared.null_tests import CHECKING
from crashguard.source.file import Source

_CHECKING_WORDS = frozenset(["null", "?.", "?:", "TextUtils", "Objects", *CHECKING])
FEW = 3  # what more functions than this rely on is, by the fixes of real apps, nearly always there
_JOINING = frozenset(["=", ".", "?.", "?:", "(", ",", "==", "!="])
_MAX_NAMED = 3
_MAX_FUNCTIONS = 6
_MAX_READ = 40  # functions, and uses in each


class Belief(NamedTuple):
    checks: list[Place]  # one in each function that checks it
    trusts: int  # how many functions need it without a check

    @property
    def lines(self) -> str:
        return f"line{'s' if len(self.checks) > 1 else ''} {_some([str(line + 1) for _, line in self.checks])}"

    @property
    def places(self) -> str:
        return _some([f"{path.rpartition('/')[2]}:{line + 1}" for path, line in self.checks])


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MAX_NAMED]) + (", ..." if len(names) > _MAX_NAMED else "")


def may_be_checked(file: Source, name: str) -> bool:
    """By the file's words alone."""
    return not _words_near_checks(file).isdisjoint(spellings(name))


def is_common(code: Code, source: Use) -> bool:
    """Whether so many of the file's functions name it that some are bound to rely on it."""
    return len(_naming(code, source.name)) > _MAX_FUNCTIONS


def belief_in(code: Code, source: Use, most: int = FEW) -> Belief:
    """Of the field, property or function that the use reads or calls. Counting stops beyond `most` trusts."""
    checks, trusts = [], 0
    for index in _naming(code, source.name)[:_MAX_READ]:
        same = (use for use in code.flow.named_in(index, source.name) if _is_same(use, source))
        if uses := list(islice(same, _MAX_READ)):
            checked = checks_in(code, code.flow.function(index))
            if key := next((use.result.key for use in uses if use.result.key in checked), None):
                checks.append((code.path, checked[key][0].line))
            elif (trusts := trusts + any(map(_is_trusted, uses))) > most:
                break
    return Belief(checks, trusts)


def spellings(name: str) -> tuple[str, ...]:
    """Kotlin writes a getter as a property, and Java a property as a getter."""
    if name.startswith("get") and name[3:4].isupper():
        return name, name[3].lower() + name[4:]
    return name, f"get{name[:1].upper()}{name[1:]}"


@remembered
def _words_near_checks(file: Source) -> set[str]:
    """Only to spare working out the flow of the whole file for every name."""
    lines: list[list[str]] = []
    for line in filter(None, file.tokens):
        if lines and (lines[-1][-1] in _JOINING or line[0] in _JOINING):
            lines[-1] = lines[-1] + line
        else:
            lines.append(line)
    checked = {word for line in lines if not _CHECKING_WORDS.isdisjoint(line) for word in _checked_words(line)}
    found = checked.copy()
    for line in lines:
        place = line.index("=") if "=" in line else 0
        if place and line[line.index(":") - 1 if ":" in line[:place] else place - 1] in checked:
            found.update(line[place:] if line[0] in ("if", "while") else [_name_before(line, len(line))])
    return found


def _checked_words(line: list[str]) -> Iterator[str]:
    for place, word in enumerate(line):
        if word in ("?.", "?:"):
            yield _name_before(line, place)
        elif word in CHECKING or (word == "null" and line[place - 1] in ("==", "!=")):
            yield _name_before(line, place - 1)
        elif word in ("null", "TextUtils", "Objects") and line[place + 1 : place + 2] in (["=="], ["!="], ["."]):
            yield from takewhile(lambda each: each not in ("&&", "||"), line[place + 2 :])


def _name_before(line: list[str], end: int) -> str:
    """The last one outside brackets."""
    depth = 0
    for word in reversed(line[:end]):
        depth += (word in (")", "}")) - (word in ("(", "{"))
        if word == "]":
            return "get"
        if depth <= 0 and word.isidentifier():
            return word
    return ""


@remembered
def _naming(code: Code, name: str) -> list[int]:
    words, lines = spellings(name), code.context.app.source(code.path).tokens
    rows = [range(row, row + 1) for row, line in enumerate(lines) if words[0] in line or words[1] in line]
    return [index for index, _, _ in code.flow.syntax.touched_by(rows)]


def _is_same(use: Use, source: Use) -> bool:
    if use.kind not in (READ, CALL):
        return False
    if use.member and source.member and source.member.key:
        return (use.member.owner, use.member.parameters) == (
            source.member.owner,
            source.member.parameters,
        )  # a flavour's file has other keys
    return bool(use.member) == bool(source.member) and _holder(use) == _holder(source)


def _holder(use: Use) -> tuple[object, ...]:
    """One map's `get` says nothing about another's, nor one constant's entry about another's."""
    receiver = use.receiver
    held = receiver and (receiver.origin.name if receiver.origin else receiver.type_name)
    return held, *(argument.key for argument in use.arguments if "#" not in argument.key and "@" not in argument.key)


def _is_trusted(source: Use) -> bool:
    value = source.result
    return any(each.key == value.key for use in value.uses for each in needed(use))
