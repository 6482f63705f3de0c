"""Words for the values that each line uses: their types, where they came from, and whether they may be null."""

from collections.abc import Iterator, Sequence, Set

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import CALL, READ, WRITE, Use
from crashguard.code.flow.value import CLASS, PARAMETER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.features.tokens import KEYWORDS
from crashguard.source.file import Source

_MAX_RECEIVERS = 4
_TESTS = ("==", "!=", "=")


def describe(source: Source, functions: Sequence[Function], wanted: Set[int]) -> dict[int, list[str]]:
    """By line."""
    words: dict[int, list[str]] = {}
    doubted = _doubted_names(source)
    for function in functions:
        first: dict[str, Use] = {}  # of several uses of a null value, only the first is ever reached
        receivers: dict[int, int] = {}
        for use in function.uses:
            if use.kind not in (CALL, READ, WRITE):
                continue
            earliest = first.setdefault(use.receiver.key, use) if use.receiver and not use.safe else use
            if (line := use.line) not in wanted:
                continue
            found = words.setdefault(line, [])
            found += _of_use(use)
            if (
                use.receiver
                and receivers.get(line, 0) < _MAX_RECEIVERS
                and (name := _variable(use, source.tokens[line]))
            ):
                receivers[line] = receivers.get(line, 0) + 1
                found += _of_variable(use, use.receiver, name, earliest, name in doubted)
    return {line: list(dict.fromkeys(found)) for line, found in words.items()}


def _of_use(use: Use) -> Iterator[str]:
    member, receiver = use.member, use.receiver
    if member and not member.key and use.kind == CALL:
        yield f"calls:{member.owner.rpartition('.')[2]}.{member.name}"
        if member.throws:
            yield "calls:throwing"
        if member.since > use.state.lowest:
            yield "calls:newer"
    if receiver and use.explicit and not use.safe and use.state.is_null(receiver) is not False:
        made = receiver.origin
        if receiver.type and receiver.type.nullable:
            yield "unguarded:nullable"
        if made and made.member:
            whose = "own" if made.member.key else made.name
            yield f"unguarded:{whose}" if made.kind == CALL else "unguarded:field"


def _variable(use: Use, line: list[str]) -> str:
    """The name that stands alone before the dot, if one does."""
    member = use.at.text()
    for index in (index for index, token in enumerate(line[:200]) if token == member and index > 1):
        start = index - 2 - (line[index - 2] == "!!")
        stands_alone = start == 0 or (start > 0 and line[start - 1] not in (".", "?."))
        if line[index - 1] == "." and stands_alone and line[start].isidentifier() and line[start] not in KEYWORDS:
            return line[start]
    return ""


def _of_variable(use: Use, value: Value, name: str, earliest: Use, is_doubted: bool) -> Iterator[str]:
    member = use.at.text()
    if value.form == CLASS or name[0].isupper():
        yield f"use:{name}.{member}"
        return
    if declared := value.type_name.lstrip("?").rpartition(".")[2]:
        yield from () if "$" in declared else (f"type:{declared}", f"use:{declared}.{member}")
    origin = _origin(use, value, name)
    holder = origin if origin in ("field", "parameter") else "local"
    is_checked = value.null is not False and earliest.state.is_null(value) is False
    yield f"from:{origin}"
    yield f"null:{'checked' if is_checked else 'nullable' if is_doubted else 'plain'}:{holder}"
    yield f"{'first' if earliest is use else 'again'}:{holder}"


def _origin(use: Use, value: Value, name: str) -> str:
    made = value.origin
    if made is None:
        return "parameter" if value.form == PARAMETER and value.name else "local"
    if made.name == CONSTRUCTOR:
        return f"{made.title}()" if use.file.is_kotlin else "new"
    return "field" if made.at.text() == name and not made.explicit else f"{made.at.text()[:40]}()"


def _doubted_names(source: Source) -> set[str]:
    """Those that the file compares with null, sets to null, or reaches through with `?.`."""
    names: set[str] = set()
    for line in source.tokens:
        if "null" in line or "?." in line:
            rest = zip(line, line[1:], [*line[2:], ""], strict=False)
            names.update(name for name, sign, other in rest if sign == "?." or (sign in _TESTS and other == "null"))
    return names
