"""Whether a cast has been tested, and whether it can hold."""

from crashguard.code.flow.fates import throws_again
from crashguard.code.flow.use import Use
from crashguard.code.names.program import Program

CLASS_CAST = "java.lang.ClassCastException"
_TYPE_TESTS = ("getClass", "javaClass", "isInstance", "isAssignableFrom")


def simple(name: str) -> str:
    return name.rpartition(".")[2]


def cannot_be(program: Program, actual: str, target: str) -> bool:
    """Whether an object of exactly this class is known not to be a `target`."""
    if not actual or not target or program.is_a(actual, target):
        return False
    return program.is_known(actual) and program.find_class(target) is not None


def is_unchecked(cast: Use) -> bool:
    """No test of the value's type comes before it, and nothing handles its failure."""
    value = cast.receiver
    if value is None:
        return False
    for each in cast.tested():
        if each.form in ("is", "as?") and _timeless(each.operands[0].key) == _timeless(value.key):
            return False
        if each.origin and each.origin.name in _TYPE_TESTS:
            return False
    return not cast.is_caught(CLASS_CAST) or throws_again(cast.scope)


def _timeless(key: str) -> list[str]:
    """A listener has its own keys, but an object keeps its class."""
    return key.split("@")[::2]
