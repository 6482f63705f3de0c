from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import Jump, walk
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule

_COLLECTION, _MAP = "java.util.Collection", "java.util.Map"
_CHANGES = ("add", "addAll", "remove", "removeAt", "removeAll", "removeIf", "retainAll", "clear")
_VIEWS = ("keySet", "values", "entrySet", "keys", "entries", "withIndex", "asSequence", "stream")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for change in code.calls((_COLLECTION, _MAP), *_CHANGES):
        loop = _loop_over_receiver(change)
        if not loop or not change.receiver or _is_concurrent(change.receiver) or _leaves(code, change, loop):
            continue
        if not change.is_caught("java.util.ConcurrentModificationException"):
            yield change, f"`{change.name}` changes a collection while it is being iterated"


def _loop_over_receiver(change: Use) -> Scope | None:
    key = change.receiver.key if change.receiver else ""
    for scope in change.scope:
        each = next((call for call in scope.calls if call.name in ("forEach", "forEachIndexed")), None)
        if scope.member or (scope.kind == "lambda" and not scope.inline and not each):
            return None
        key = key.replace(scope.epoch, scope.parent.epoch) if scope.parent else key
        iterated = each.receiver if each else scope.value if scope.kind == "loop" else None
        while iterated and iterated.key != key and iterated.origin and iterated.origin.name in _VIEWS:
            iterated = iterated.origin.receiver
        if iterated and iterated.key == key:
            return scope
    return None


def _is_concurrent(collection: Value) -> bool:
    """Also where it is declared as a plain list or map."""
    values, read = [collection], collection.origin
    if read and read.member and read.member.key:
        writes = [use.arguments[0] for use in read.file.uses_named(read.name) if use.kind == WRITE]
        values += filter(None, [read.file.analysis.result_of(read.member), *writes])
    made = [part.origin.result if part.origin else part for value in values for part in value.ingredients()]
    return any(value.type_name.startswith(("java.util.concurrent.", "androidx.compose.")) for value in made)


def _leaves(code: Code, change: Use, loop: Scope) -> bool:
    """Whether the loop surely ends before it takes another element."""
    around = [scope for scope in change.scope if loop in scope]
    jumps = [use for use in code.named("break", "return", "throw") if use.order > change.order and use.scope in around]
    if loop.kind == "loop":
        return bool(jumps)
    definition = code.program.definition(change.function) if change.function else None
    nodes = walk(definition.body) if definition and code.is_kotlin else ()
    own = [node.at for node in nodes if isinstance(node, Jump) and node.label == loop.name]
    return any(jump.name == "throw" or (code.is_kotlin and all(jump.at is not at for at in own)) for jump in jumps)


RULE = Rule(
    name="modified-while-iterating",
    severity="warning",
    exception="ConcurrentModificationException",
    about="A collection is changed inside a loop over that collection.",
    cure="Loop over a copy, or use removeIf or an iterator.",
    in_code=find,
)
