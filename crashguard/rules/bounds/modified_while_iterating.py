from collections.abc import Iterator

from crashguard.code.flow.use import CALL, WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.bounds.shared.loops import leaves, loops_around
from crashguard.rules.shared.bounds import identity
from crashguard.rules.shared.surroundings import neighbours, own_field

_COLLECTIONS = ("java.util.Collection", "java.util.Map")
_CHANGES = ("add", "addAll", "remove", "removeAt", "removeAll", "removeIf", "retainAll", "clear")
_VIEWS = (
    *("keySet", "values", "entrySet", "keys", "entries", "withIndex", "asSequence", "stream"),
    *("headSet", "tailSet", "subList"),
)
_MODIFIED = "java.util.ConcurrentModificationException"
_MAX_DEPTH = 2


def find(code: Code) -> Iterator[Claim]:
    for change in code.calls(_COLLECTIONS, *_CHANGES):
        if change.receiver and _is_disturbed(change, change.receiver):
            yield change, f"`{change.name}` changes a collection while it is being iterated"
    for loop in code.named("for", "forEach"):
        collection = _behind_views(loop.receiver) if loop.receiver else None
        if (
            collection
            and collection.origin
            and own_field(collection.origin)
            and loop.receiver
            and code.program.is_a(collection.type_name or "?", *_COLLECTIONS)
        ):
            yield from _of_field(loop, collection.origin)


def _behind_views(iterated: Value) -> Value:
    while iterated.origin and iterated.origin.name in _VIEWS and iterated.origin.receiver:
        iterated = iterated.origin.receiver
    return iterated


def _is_disturbed(use: Use, collection: Value) -> bool:
    loop = next((scope for scope, each in loops_around(use) if _is_iterated(collection, each)), None)
    return (
        loop is not None and not _is_concurrent(collection) and not leaves(use, loop) and not use.is_caught(_MODIFIED)
    )


def _is_iterated(collection: Value, iterated: Value) -> bool:
    """Two calls with arguments share a key, but each may have made a new collection."""
    made = collection.origin
    is_fresh = made and made.kind == CALL and made.arguments and made.member and made.member.key
    return any(
        each.origin is made if is_fresh else identity(each) == identity(collection)
        for each in (iterated, _behind_views(iterated))
    )


def _of_field(loop: Use, read: Use) -> Iterator[Claim]:
    """The changes that the file's other functions make."""
    field = read.member
    if not field or read.file.program.file_of(field) is not read.file.names:
        return
    within = [use for use in neighbours(loop) if use.order > loop.order and use.is_on_this and use.member]
    for write in (use for use in within if use.kind == WRITE and use.member is field and "final" in field.modifiers):
        if _is_disturbed(write, read.result):
            yield write, f"`{write.arguments[0].form}=` changes a collection while it is being iterated"
    if not any(use.kind == CALL and use.member and use.member.key and any(loops_around(use)) for use in within):
        return
    reads = [each.result for each in read.file.callers(field) if each.is_on_this]
    changes = [use for value in reads for use in value.uses if use.name in _CHANGES and use.receiver is value]
    for change in changes:
        for call in _calls_leading_to(change):
            if call.function is loop.function and call.order > loop.order and _is_disturbed(call, read.result):
                is_sure = not change.scope.nearest("if", "switch") or change.name.startswith("remove")
                yield (
                    call,
                    f"`{call.name}` calls `{change.name}` on the collection that is being iterated",
                    WARNING if is_sure else HINT,
                )
                return


def _calls_leading_to(use: Use, depth: int = 0) -> Iterator[Use]:
    function = use.function
    is_at_once = all(scope.inline for scope in use.scope if scope.kind in ("lambda", "object"))
    for call in use.file.callers(function) if function and is_at_once and depth < _MAX_DEPTH else ():
        if call.kind == CALL and call.is_on_this:
            yield call
            yield from _calls_leading_to(call, depth + 1)


def _is_concurrent(collection: Value) -> bool:
    """Also where it is declared as a plain list or map."""
    values, read = [collection], collection.origin
    if read and read.member and read.member.key:
        writes = [use.arguments[0] for use in read.file.uses_named(read.name) if use.kind == WRITE]
        values += filter(None, [read.file.analysis.result_of(read.member), *writes])
    made = [part.origin.result if part.origin else part for value in values for part in value.ingredients()]
    return any(value.type_name.startswith(("java.util.concurrent.", "androidx.compose.")) for value in made)


RULE = Rule(
    name="modified-while-iterating",
    severity="warning",
    exception="ConcurrentModificationException",
    about="A collection is changed inside a loop over that collection, also by a method that the loop calls.",
    cure="Loop over a copy, or use removeIf or an iterator.",
    in_code=find,
)
