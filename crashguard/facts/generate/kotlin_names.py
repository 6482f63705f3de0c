"""Kotlin's names for the types that the JVM has under others."""

from crashguard.symbols import PRIMITIVES

PRIMITIVE_ARRAYS = {f"kotlin.{name.title()}Array": name for name in sorted(PRIMITIVES)}
MAPPED = {
    **{f"kotlin.{name.title()}": name for name in sorted(PRIMITIVES)},
    **{
        f"kotlin.{name}": f"java.lang.{name}"
        for name in "CharSequence Cloneable Comparable Enum Number String Throwable".split()
    },
    **{
        f"kotlin.collections.{mutable}{name}": f"java.lang.{name}" if name == "Iterable" else f"java.util.{name}"
        for name in "Collection Iterable Iterator List ListIterator Map Set".split()
        for mutable in ("", "Mutable")
    },
    "kotlin.collections.Map.Entry": "java.util.Map.Entry",
    "kotlin.collections.MutableMap.MutableEntry": "java.util.Map.Entry",
    "kotlin.Annotation": "java.lang.annotation.Annotation",
    "kotlin.Any": "java.lang.Object",
    "kotlin.Unit": "void",
}

# The metadata refers to these by their place.
_NUMBERS = "Byte Double Float Int Long Short Boolean Char".split()
PREDEFINED = [
    *(f"kotlin.{name}" for name in ["Any", "Nothing", "Unit", "Throwable", "Number", *_NUMBERS]),
    *(f"kotlin.{name}" for name in "CharSequence String Comparable Enum Array".split()),
    *(f"kotlin.{name}Array" for name in _NUMBERS),
    "kotlin.Cloneable",
    "kotlin.Annotation",
    *(f"kotlin.collections.{m}{name}" for name in "Iterable Collection List Set Map".split() for m in ("", "Mutable")),
    "kotlin.collections.Map.Entry",
    "kotlin.collections.MutableMap.MutableEntry",
    *(f"kotlin.collections.{m}{name}" for name in ("Iterator", "ListIterator") for m in ("", "Mutable")),
]


def jvm_name(name: str) -> str:
    outer = name.removesuffix(".Companion")
    return MAPPED.get(outer, outer) + name[len(outer) :]
