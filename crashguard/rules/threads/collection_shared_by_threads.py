from collections.abc import Iterator

from crashguard.code.flow.moments import BACKGROUND
from crashguard.code.flow.use import ITERATE, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.surroundings import entries, neighbours, own_field
from crashguard.symbols import Member

_PLAIN = ("java.util.ArrayList", "java.util.LinkedList", "java.util.HashMap", "java.util.HashSet", "java.util.TreeMap")
_MAKERS = ("mutableListOf", "mutableSetOf", "mutableMapOf", "arrayListOf", "hashMapOf", "hashSetOf")
_WALKS = ("for", "forEach", "forEachIndexed", "map", "filter", "any", "find", "firstOrNull", "sumOf", "joinToString")
_CHANGES = ("add", "addAll", "remove", "removeAt", "removeAll", "clear", "put", "putAll")
_VIEWS = ("values", "keys", "entries", "keySet", "entrySet")


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for walk in code.named(*_WALKS):
        read = walk.receiver.origin if walk.receiver and (walk.arguments or walk.kind == ITERATE) else None
        if read and read.name in _VIEWS and read.receiver:
            read = read.receiver.origin
        field = own_field(read) if read else None
        if not field or field in seen or code.program.file_of(field) is not code.flow.names:
            continue
        if (
            not _is_plain(code, field)
            or _is_locked(walk)
            or walk.is_caught("java.util.ConcurrentModificationException")
        ):
            continue
        changes = (use for each in code.flow.callers(field) for use in each.result.uses if use.name in _CHANGES)
        for change in changes:
            if change.function is not walk.function and (BACKGROUND in change.threads) != (BACKGROUND in walk.threads):
                other = change.function.name if change.function else ""
                if not other.startswith("<") and ((walk.threads and change.threads) or BACKGROUND in walk.threads):
                    seen.add(field)
                    yield walk, f"`{field.name}` is walked with no lock, and `{other}` changes it on another thread"
                    break


def _is_plain(code: Code, field: Member) -> bool:
    start = code.flow.analysis.result_of(field)
    made = start.origin if start else None
    return bool(made and (made.name in _MAKERS or (made.name == "<init>" and made.is_on(*_PLAIN))))


def _is_locked(use: Use) -> bool:
    """Whether a function on the way to it takes any lock."""
    return any(entry.is_locked or any(each.name == "lock" for each in neighbours(entry)) for entry in entries(use))


RULE = Rule(
    name="collection-shared-by-threads",
    severity="hint",
    exception="ConcurrentModificationException",
    about="One thread walks a plain list, set or map that another thread changes.",
    cure="Use a concurrent collection, walk a copy, or keep it to one thread.",
    in_code=find,
)
