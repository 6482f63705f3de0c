"""Which values a Bundle, a Parcel or Java's serialisation refuses. Each answer names the class that is to blame."""

from collections.abc import Iterator

from crashguard.code.flow.value import Value
from crashguard.code.names.generics import BOXES
from crashguard.code.names.program import Program
from crashguard.symbols import ARRAY, EXTENSION, FUNCTION, Member, Type

SERIALIZABLE, PARCELABLE = "java.io.Serializable", "android.os.Parcelable"
_OTHERS = (
    *("java.lang.CharSequence", "android.os.IBinder", "android.util.SparseArray", "android.util.SparseBooleanArray"),
    *("android.util.Size", "android.util.SizeF"),
)
_UNPACKED = ("java.util.List", "java.util.Map", ARRAY)  # a Parcel writes their elements one by one
_HOLDERS = ("java.util.Collection", "java.util.Map", ARRAY, "kotlin.Pair", "kotlin.Triple")
_NEVER = (
    *("android.content.Context", "android.view.View", "android.graphics.drawable.Drawable", "android.net.Uri"),
    *("androidx.fragment.app.Fragment", "androidx.compose.ui.graphics.painter.Painter", "android.database.Cursor"),
)
_OWN_WAY = ("writeObject", "writeReplace", "writeExternal")
_MAX_DEPTH = 3


def simple(name: str) -> str:
    return name.rpartition(".")[2]


def _is_never(program: Program, name: str, *supertypes: str) -> bool:
    """Whether no instance is to be expected that is one of these."""
    known = program.find_class(name) if name not in BOXES and name not in (ARRAY, "java.lang.Object") else None
    if not known or program.is_a(name, *supertypes) or not program.is_known(name) or name == "kotlin.Nothing":
        return False
    ancestors = filter(None, map(program.find_class, program.ancestors(name)))
    if any("expect" in each.modifiers for each in ancestors):
        return False
    if "sealed" in known.modifiers and (declared := program.class_tree(name)):
        home, classes = declared[0], program.files.syntax(declared[0].path).all_classes
        kinds = [home.prefix + each for each in classes if program.is_a(home.prefix + each, name)]
        return len(kinds) > 1 and not any(program.is_a(each, *supertypes) for each in kinds)
    is_concrete = known.kind in ("class", "object") and known.modifiers.isdisjoint(("abstract", "sealed", "open"))
    return is_concrete or program.is_a(name, *_NEVER)


def refused_at_once(program: Program, known: Type | None) -> str:
    """By a check of its class alone."""
    return simple(known.name) if known and _is_never(program, known.name, SERIALIZABLE, PARCELABLE, *_OTHERS) else ""


def refused_when_written(program: Program, known: Type | None, depth: int = 0) -> str:
    """For what it holds, when the Bundle goes to another process."""
    if not known or depth > _MAX_DEPTH:
        return ""
    if program.is_a(known.name, *_UNPACKED):
        parts = (refused_at_once(program, e) or refused_when_written(program, e, depth + 1) for e in known.arguments)
        return next(filter(None, parts), "") if not program.home_of(known.name) else ""
    return "" if program.is_a(known.name, PARCELABLE) else _not_serialisable_within(program, known, depth)


def _not_serialisable_within(program: Program, known: Type, depth: int) -> str:
    if program.is_a(known.name, *_HOLDERS) and not program.home_of(known.name):
        return next(filter(None, (not_serialisable(program, each, depth + 1) for each in known.arguments)), "")
    faults = (f"{simple(field.owner)}.{field.name}" for field in bad_fields(program, known.name, depth))
    return outer_instance(program, known.name) or next(faults, "")


def not_serialisable(program: Program, known: Type | None, depth: int = 0) -> str:
    if not known or depth > _MAX_DEPTH or known.name in (FUNCTION, EXTENSION):
        return ""
    if _is_never(program, known.name, SERIALIZABLE):
        return simple(known.name)
    return _not_serialisable_within(program, known, depth)


def _is_written_by_field(program: Program, name: str) -> bool:
    if not program.is_a(name, SERIALIZABLE) or program.is_a(name, "java.lang.Enum"):
        return False
    return not any(member.key for way in _OWN_WAY for member in program.members(name, way))


def bad_fields(program: Program, name: str, depth: int = 0) -> Iterator[Member]:
    """Those that keep one of the app's Serializable classes from being written."""
    for owner in program.ancestors(name) if _is_written_by_field(program, name) else ():
        for field in fields(program, owner) if program.is_a(owner, SERIALIZABLE) else ():
            if "delegated" not in field.modifiers and not_serialisable(program, field.type, depth + 1):
                yield field


def fields(program: Program, owner: str) -> Iterator[Member]:
    """Those of one of the app's classes that each instance stores, less the transient ones."""
    home = program.home_of(owner)
    for name in home.summary.members(owner[len(home.prefix) :]) if home else ():
        for member in program.declared(owner, name):
            is_stored = member.modifiers.isdisjoint(("static", "transient", "computed", "abstract", "const"))
            is_marked = any(each.name.endswith("Transient") for each in member.annotations)
            known = program.find_class(owner)
            if member.parameters is None and is_stored and not is_marked and known and known.kind != "interface":
                yield member


def outer_instance(program: Program, name: str) -> str:
    """The class around an inner one, which is written with it and cannot be."""
    known, home, outer = program.find_class(name), program.home_of(name), name.rpartition(".")[0]
    around = program.find_class(outer) if home and len(outer) > len(home.prefix) else None
    if not known or not home or not around or known.kind != "class" or not _is_written_by_field(program, name):
        return ""
    is_inner = "inner" in known.modifiers if home.is_kotlin else "static" not in known.modifiers
    is_refused = is_inner and around.kind == "class" and _is_never(program, outer, SERIALIZABLE)
    return f"{simple(outer)}.this" if is_refused else ""


def types_of(value: Value) -> list[Type]:
    """Of each branch, where they differ."""
    return [known for each in value.alternatives() if not each.null and (known := _before_cast(each).type)]


def _before_cast(value: Value) -> Value:
    casts = (use.receiver for use in value.uses if use.name == "as" and use.result.type_name == value.type_name)
    return (next(casts, None) if value.type_name in (SERIALIZABLE, PARCELABLE) else None) or value
