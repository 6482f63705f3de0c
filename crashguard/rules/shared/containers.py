"""Where a list, an array or a text comes from."""

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.rules.shared import outside_text
from crashguard.rules.shared.accesses import CONTAINERS, TEXT
from crashguard.rules.shared.bounds import whole_number
from crashguard.rules.shared.recent_tests import was_asked

KEEPS_SIZE = (
    *("map", "mapIndexed", "sorted", "sortedBy", "sortedByDescending", "sortedDescending", "sortedWith", "reversed"),
    *("toList", "toMutableList", "toTypedArray", "toArray", "toSet", "distinct", "shuffled", "asSequence", "asList"),
    *("toString", "trim", "toLowerCase", "toUpperCase", "lowercase", "uppercase", "toCharArray", "orEmpty", "stream"),
)
_MAKERS = ("listOf", "mutableListOf", "arrayListOf", "arrayOf", "intArrayOf", "setOf", "mutableSetOf", "emptyList")
_FILES = ("java.io.File", "androidx.documentfile.provider.DocumentFile")
_FOREIGN = (outside_text.TYPED, outside_text.LINK, outside_text.CLIPBOARD, outside_text.SCRIPTED)
BUILDERS = ("java.lang.StringBuilder", "java.lang.StringBuffer")
_MAX_CHAIN = 12


def is_listed(table: dict[str, str], use: Use) -> bool:
    return any(
        use.name in names and use.name in names.split() and use.is_on(*owners.split())
        for owners, names in table.items()
    )


def _made_from(value: Value) -> Value | None:
    """What has the same size."""
    use = value.origin
    if value.form == "?:":
        return value.operands[0]
    if not use or (use.member and use.member.key):
        return None
    if use.name in (CONSTRUCTOR, "asList") and len(use.arguments) == 1:
        given = use.arguments[0]
        return given if use.file.program.is_a(given.type_name or "?", *CONTAINERS) and given.form != "literal" else None
    is_printed = use.name == "toString" and use.receiver and use.receiver.type and not use.is_on(TEXT)
    return use.receiver if use.name in KEEPS_SIZE and not is_printed else None


def lineage(container: Value) -> list[Value]:
    """Itself, and the collections and texts that it was made from."""
    found = [container]
    while len(found) < _MAX_CHAIN:
        use = found[-1].origin
        is_derived = use and use.receiver and use.is_on(*CONTAINERS, "java.util.Map") and use.name != "get"
        if (earlier := _made_from(found[-1]) or (use.receiver if use and is_derived else None)) is None:
            break
        found.append(earlier)
    return found


def source_of(container: Value) -> Value:
    for _ in range(_MAX_CHAIN):
        container = _made_from(container) or container
    return container


def outside_source(use: Use, text: Value) -> str:
    """The call or callback through which the user, a file's name or another app gave the text."""
    text = source_of(text)
    if text.origin and text.origin.name == "getName":
        makers = (part.origin for part in text.ingredients() if part.origin)
        is_chosen = any(each.name == "listFiles" and each.arguments for each in makers)  # by a filter
        return "getName" if text.origin.is_on(*_FILES) and not is_chosen else ""
    is_text = text.form not in ("+", "template") and use.file.program.is_a(text.type_name or "?", TEXT)
    trail = outside_text.trail_of(text, use) if is_text else None
    if not trail or trail.kind not in _FOREIGN or any(each.form in ("+", "template") for each in trail.values):
        return ""
    if trail.kind == outside_text.LINK and was_asked(
        use, "getAuthority", "match"
    ):  # which settles the form of the rest
        return ""
    first = trail.values[-1]
    return first.origin.name if first.origin else first.name or "it"


def is_new_and_empty(value: Value) -> bool:
    made = value.origin
    if not made or not made.member or made.member.key or made.kind != CALL:
        return False
    is_made = made.name in _MAKERS or (made.name == CONSTRUCTOR and made.is_on("java.util.Collection", *BUILDERS))
    return is_made and not made.arguments


def written_size(container: Value) -> int | None:
    """Of an array or a list that is made with all its elements."""
    value = container.defined
    if value.form == "array":
        return len(value.operands)
    made = value.origin
    if made and made.name == CONSTRUCTOR and value.type_name == "kotlin.Array" and made.arguments:
        return whole_number(made.arguments[0])
    is_spelt_out = made and made.name in ("listOf", "arrayOf", "intArrayOf") and made.member and not made.member.key
    return len(made.arguments) if made and is_spelt_out and all(each.form != "*" for each in made.arguments) else None


def name_of_foreign(container: Value) -> str:
    """Of a list or a text whose size is settled outside the function: by a caller, a field or another function."""
    value = source_of(container)
    made = value.origin
    if made is None or written_size(value) is not None or value.constant is not None:
        return value.name if value.form == PARAMETER else ""
    if made.name in ("getValue", "value") and made.receiver and made.receiver.origin:  # LiveData and StateFlow
        return made.receiver.origin.name
    is_platforms_text = made.name.startswith("get") and made.name != "get" and value.type_name == "java.lang.String"
    is_own = made.member and made.member.key and made.name not in (CONSTRUCTOR, "values", "entries")
    return made.name if is_own or is_platforms_text else ""
