from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import EITHER, PARAMETER, Value
from crashguard.code.names.generics import UNBOXED
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared import compose
from crashguard.rules.shared.saved_types import fields, simple
from crashguard.symbols import Member

_TEXT = "java.lang.String"
_NUMBERS = ("int", "long")
_UNIQUE = ("distinct", "distinctBy", "toSet", "keys", "keySet", "groupBy", "associateBy")


class _Keyed(NamedTuple):
    call: Use
    key: Value
    given: tuple[Value, ...]  # the index and the element that the key is made from

    @property
    def kind(self) -> str:
        return UNBOXED.get(self.key.type_name, self.key.type_name)

    @property
    def is_index(self) -> bool:
        is_counted = self.call.name == "itemsIndexed" or self.call.arguments[0].type_name == "int"
        return is_counted and any(self.key.key == each.key for each in self.given[:1])

    @property
    def source(self) -> Use | None:
        """The read of the element's property that is the whole key."""
        made = self.key.origin
        is_of_element = made and made.receiver and any(made.receiver.key == each.key for each in self.given)
        return made if is_of_element and made and made.member and not made.arguments else None


def find(code: Code) -> Iterator[Claim]:
    earlier: list[_Keyed] = []
    for call in sorted(compose.calls(code, *compose.ITEMS, *compose.PAGERS), key=lambda use: use.order):
        key = call.argument("key")
        body = compose.lambda_of(call, key) if key and key.form == "function" else None
        if key and not key.null and (result := body.result if body else None if key.form == "function" else key):
            keyed = _Keyed(call, result, body.parameters if body else ())
            clashes = (_clash(each, keyed) for each in earlier if _are_together(each.call, call))
            claims = [claim for claim in (_alone(keyed), *clashes, _by_nature(keyed)) if claim]
            yield from sorted(claims, key=len)[:1]  # a warning before a hint
            earlier.append(keyed)


def _alone(keyed: _Keyed) -> Claim | None:
    call, key = keyed.call, keyed.key
    if key.constant is not None and (call.name not in ("item", "stickyHeader") or _is_repeated(call)):
        return call, f"Every item gets the key `{key.constant}`"
    if call.name in ("items", "itemsIndexed") and keyed.given and _is_from_outside(key):
        return call, "The key does not depend on the item"
    if keyed.is_index and _is_repeated(call):
        return call, "Each round of the loop keys its items by their indices, which start again"
    if (function := call.function) and _is_added_twice(call, function):
        if (key.constant is not None or keyed.is_index) and not call.tests:
            return call, f"`{function.name}` is added to one list twice, with the same keys"
        if keyed.source:
            return call, f"`{function.name}` is added to one list twice, and the parts may share a key", HINT
    fallbacks = key.operands[1:] if key.form == "?:" else ()
    if keyed.given and any(each.constant is not None for each in fallbacks):
        return call, "All items whose key is null share one constant", HINT
    source, program = keyed.source, call.file.program
    if source and (keyed.kind == "boolean" or (program.is_a(keyed.kind, "java.lang.Enum") and _has_identity(source))):
        return (
            call,
            f"The key `{source.name}` is a `{simple(keyed.kind)}`, which has too few values",
        )
    return None


def _is_from_outside(key: Value) -> bool:
    """Only a function's parameters have names, not a lambda's."""
    while key.origin and key.origin.kind == READ and key.origin.receiver:
        key = key.origin.receiver
    return key.form == PARAMETER and bool(key.name)


def _is_repeated(call: Use) -> bool:
    """Whether each round of a loop reaches it."""
    scope = call.scope
    return scope.kind == "loop" or scope.name in ("forEach", "forEachIndexed", "repeat")


def _is_added_twice(call: Use, function: Member) -> bool:
    is_part = function.receiver and function.receiver.name.startswith(compose.LAZY)
    callers = call.file.callers(function) if is_part else []
    return any(_are_together(first, second) for first, second in combinations(callers, 2))


def _list_of(call: Use) -> str:
    return call.receiver.key if call.receiver else ""


def _are_together(first: Use, second: Use) -> bool:
    if not _list_of(first) or _list_of(first) != _list_of(second):
        return False
    others = _branches(second)
    if any(place in others and others[place] is not scope for place, scope in _branches(first).items()):
        return False
    return not any(jump.scope in first.scope for jump in compose.returns_between(first, second))


def _branches(use: Use) -> dict[int, Scope]:
    return {scope.at.range().start.index: scope for scope in use.scope if scope.kind in ("if", "switch")}


def _clash(first: _Keyed, second: _Keyed) -> Claim | None:
    call = second.call
    is_sure = set(_branches(first.call)) <= set(_branches(call)) or not _branches(call)
    if first.key.constant is not None and first.key.constant == second.key.constant:
        detail = f"An earlier item of the same list has the key `{first.key.constant}` too"
        return (call, detail) if is_sure else (call, detail, HINT)
    if first.is_index and second.is_index:
        return call, "An earlier part of the same list is keyed by its indices too"
    one, other = first.source, second.source
    if not one or not other or not one.member or not other.member or first.kind != second.kind:
        return None
    if first.kind in _NUMBERS and one.member.owner != other.member.owner:
        owners = f"`{simple(one.member.owner)}.{one.name}` and `{simple(other.member.owner)}.{other.name}`"
        return call, f"One list is keyed by both {owners}, which are numbered apart"
    if first.kind in (*_NUMBERS, _TEXT) and not _are_parts(first.call, call):
        return call, f"An earlier part of the same list is keyed by `{one.name}` too, and may hold the same item", HINT
    return None


def _are_parts(first: Use, second: Use) -> bool:
    """Whether both lists are filtered from one."""
    made = [call.arguments[0].origin for call in (first, second)]
    sources = {use.receiver.key if use and use.receiver and use.name.startswith("filter") else None for use in made}
    return len(sources) == 1 and None not in sources


def _has_identity(source: Use) -> bool:
    """Whether the element's class starts with another number or string."""
    first = next(fields(source.file.program, source.member.owner), None) if source.member else None
    return bool(first and first.type and first.name != source.name and first.type.name in (*_NUMBERS, _TEXT))


def _is_shown(call: Use, source: Use) -> bool:
    """In this file, or in that of a composable which is handed the item."""
    body = compose.lambda_of(call, call.argument("itemContent"))
    takers = [use.member for item in (body.parameters if body else ()) for use in item.uses if use.kind == CALL]
    homes = filter(None, (call.file.program.file_of(each) for each in takers if each))
    files = [call.file, *(call.file.analysis.file(home.path) for home in homes)]
    reads = (use for file in files for use in file.uses_named(source.name) if use.member is source.member)
    return any(use.name == "Text" and compose.is_of_compose(use) for read in reads for use in read.result.uses)


def _by_nature(keyed: _Keyed) -> Claim | None:
    call, source = keyed.call, keyed.source
    listed = compose.unwrapped(call.arguments[0]) if keyed.given else None
    if not listed or any(each.origin and each.origin.name in _UNIQUE for each in listed.ingredients()):
        return None
    if source and source.name == "hashCode":
        return call, "The key is a hash code, which equal items share", HINT
    if source and source.member and source.member.key and keyed.kind == _TEXT:
        stored = list(fields(call.file.program, source.member.owner))
        identity = next((each for each in stored if compose.is_marked(each, "PrimaryKey")), None)
        identity = identity or (stored[0] if _has_identity(source) else None)
        if identity and identity.name != source.name and source.member in stored:
            if _is_shown(call, source):
                return call, f"The key is `{source.name}`, a text that is shown, though each item has `{identity.name}`"
            return call, f"The key is the text `{source.name}`, though each item has `{identity.name}`", HINT
    if listed.form == "+" and not keyed.is_index and keyed.key.form not in ("template", EITHER):
        return call, "Two lists are joined, and nothing removes the items that are in both", HINT
    if keyed.key.form == PARAMETER and not keyed.is_index and keyed.kind == _TEXT:
        return call, "Each string is its own key, and nothing removes those that repeat", HINT
    return None


RULE = Rule(
    name="duplicate-lazy-key",
    severity="warning",
    exception="IllegalArgumentException",
    about="Two items of a lazy list can get the same key: it is constant, two parts of the list are numbered apart, or "
    "it is a text that does not identify the item.",
    cure="Key each item by its id, with a prefix for each part of the list.",
    in_code=find,
)
