"""Where a number that may be -1 is used as an index."""

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.symbols import ARRAY

SEQUENCES = ("java.util.List", "java.lang.CharSequence", ARRAY)
_BY_INDEX = ("get", "set", "add", "remove", "removeAt", "elementAt", "charAt", "deleteCharAt", "take", "drop")
_BY_RANGE = ("substring", "subSequence", "subList")
ADAPTERS = ("android.widget.Adapter", "androidx.recyclerview.widget.RecyclerView.Adapter")


def indexings(position: Value) -> list[Use]:
    """The uses that throw if it is negative, and that no test of it or handler protects."""
    return [
        use
        for use in position.uses
        if _takes_index(use, position)
        and not use.state.dead
        and all(value.key != position.key for value in use.tested())
        and not use.is_caught("java.lang.IndexOutOfBoundsException", "java.lang.StringIndexOutOfBoundsException")
        and not use.is_caught("java.lang.ArrayIndexOutOfBoundsException")
    ]


def _takes_index(use: Use, position: Value) -> bool:
    keys = [argument.key for argument in use.arguments]
    if use.kind != CALL or not use.receiver or position.key not in keys:
        return False
    if use.name == "getItem":
        return use.file.program.is_a(use.receiver.type_name or "?", *ADAPTERS)
    is_first = keys[0] == position.key and (use.name != "add" or len(keys) == 2)
    is_element = use.name == "remove" and use.file.is_kotlin
    return (use.name in _BY_RANGE or (use.name in _BY_INDEX and is_first and not is_element)) and use.is_on(*SEQUENCES)
