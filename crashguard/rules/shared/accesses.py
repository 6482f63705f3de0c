"""The uses that take an index into a list, an array or a text, and throw if it lies outside."""

from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.bounds import identity
from crashguard.rules.shared.surroundings import neighbours
from crashguard.symbols import ARRAY

TEXT, LIST = "java.lang.CharSequence", "java.util.List"
SEQUENCES = (LIST, TEXT, ARRAY)
CONTAINERS = ("java.lang.Iterable", "kotlin.sequences.Sequence", ARRAY, TEXT)
ADAPTERS = ("android.widget.Adapter", "androidx.recyclerview.widget.RecyclerView.Adapter")
GROWTH = ("add", "addAll", "addFirst", "addLast", "push", "offer", "append", "insert", "put", "putAll", "plusAssign")
SHRINKAGE = ("remove", "removeAt", "removeAll", "removeIf", "retainAll", "clear", "removeFirst", "removeLast")
_SPARSE = ("android.util.SparseArray", "android.util.SparseIntArray", "android.util.SparseBooleanArray")
_ELEMENTS = {
    **dict.fromkeys(("get", "set", "remove", "removeAt", "elementAt", "charAt", "codePointAt"), SEQUENCES),
    **dict.fromkeys(("deleteCharAt", "setCharAt"), (TEXT,)),
    **dict.fromkeys(("keyAt", "valueAt"), _SPARSE),
    "getItem": (*ADAPTERS, "android.view.Menu"),
}
_BOUNDARIES = ("substring", "subSequence", "subList", "add", "addAll", "insert", "delete", "setSpan")
_OUT_OF_BOUNDS = tuple(f"java.lang.{kind}IndexOutOfBoundsException" for kind in ("", "String", "Array"))


class Access:
    """The index must be at least `room` below the size: 1 for an element, 0 for the end of a range."""

    def __init__(self, use: Use, container: Value, index: Value, room: int) -> None:
        self.use, self.container, self.index, self.room = use, container, index, room


def accesses_of(use: Use) -> list[Access]:
    container, arguments, name = use.receiver, use.arguments, use.name
    if use.kind != CALL or not container or not arguments or use.state.dead:
        return []
    if name in _ELEMENTS:
        is_element = name == "remove" and (use.file.is_kotlin or arguments[0].type_name != "int")
        is_own_item = name == "getItem" and bool(use.member and use.member.key)
        fits = not is_element and not is_own_item and use.is_on(*_ELEMENTS[name])
        return [Access(use, container, arguments[0], 1)] if fits else []
    if name not in _BOUNDARIES or (name in ("add", "addAll") and len(arguments) != 2):
        return []
    ends = arguments[1:3] if name == "setSpan" else arguments[:1] if name[0] in "aid" else arguments
    numbers = [each for each in ends if each.type_name in ("int", "java.lang.Integer", "")]
    return [Access(use, container, each, 0) for each in numbers] if numbers and use.is_on(*SEQUENCES) else []


@remembered
def accesses(code: Code) -> list[Access]:
    uses = sorted(code.named(*_ELEMENTS, *_BOUNDARIES), key=lambda use: use.order)
    return [access for use in uses for access in accesses_of(use)]


def is_handled(use: Use) -> bool:
    return use.is_caught(*_OUT_OF_BOUNDS, "java.util.NoSuchElementException")


def done_to(container: Value, use: Use, names: tuple[str, ...]) -> Iterator[Use]:
    """The calls of these names on the container, in the function around the use."""
    key = identity(container)
    return (each for each in neighbours(use) if each.name in names and each.receiver and identity(each.receiver) == key)


def nodes_around(use: Use) -> Iterator[t.Node]:
    """All of the outermost function around it."""
    for _, _, definition in use.file.syntax.touched_by([range(use.line, use.line + 1)]):
        yield from t.walk(definition.body)
