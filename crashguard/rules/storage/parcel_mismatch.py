from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import PARAMETER
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule

_PARCEL = "android.os.Parcel"
# What is laid out alike, by the rest of the name after `write`, `read` or `create`.
_LAYOUTS = (
    "Int Byte Boolean Float",
    "Long Double",
    "String",
    "Parcelable",
    "Serializable",
    "Value",
    "Bundle",
    "StringList StringArray StringArrayList",
    "TypedList TypedArray TypedArrayList",
    "List ArrayList Array",
    "Map HashMap",
    "TypedObject",
    "IntArray BooleanArray FloatArray CharArray",
    "LongArray DoubleArray",
    "ByteArray",
    "ParcelableArray ParcelableList",
)
_LOADING = (
    *("readParcelable", "readParcelableArray", "readParcelableList", "readValue", "readList", "readArrayList"),
    *("readArray", "readSparseArray", "readHashMap", "readMap", "readBundle"),
)


class _Steps(NamedTuple):
    """What a function does with its parcel, for as long as it does the same each time."""

    calls: list[Use]
    is_whole: bool


def find(code: Code) -> Iterator[Claim]:
    written: dict[Use, Use] = {}
    for name, tree in code.classes.items():
        writes = any(each.member.name == "writeToParcel" for each in tree.definitions)
        if writes and (pair := _both_ways(code, name)):
            written |= dict(zip(pair[1].calls, pair[0].calls, strict=False))
            yield from _compared(*pair)
    for read in code.calls(_PARCEL, *_LOADING):
        loaders = (a for p, a in zip(read.parameters, read.arguments, strict=False) if p.type.name.endswith("Loader"))
        if any(each.null for each in loaders):
            yield from _without_loader(code, read, written.get(read))


def _both_ways(code: Code, name: str) -> tuple[_Steps, _Steps] | None:
    own, by_function = name[len(code.flow.names.prefix) :], dict[int, list[Use]]()
    for index, (owner, definition) in enumerate(code.flow.syntax.all_definitions):
        is_part = owner in (own, f"{own}.Companion", f"{own}.CREATOR")
        parameters = definition.member.parameters
        if is_part and (definition.member.name == "CREATOR" or any("Parcel" in p.type.name for p in parameters or ())):
            for use in filter(_touches_parcel, code.flow.function(index).uses):
                by_function.setdefault(id(use.scope.nearest("function")), []).append(use)
    groups = list(by_function.values())
    writers = [uses for uses in groups if uses[0].function and uses[0].function.name == "writeToParcel"]
    readers = [uses for uses in groups if any(_layout(use) and use.name[0] != "w" for use in uses)]
    return (_steps(writers[0]), _steps(readers[0])) if len(writers) == len(readers) == 1 else None


def _touches_parcel(use: Use) -> bool:
    is_to_super = use.receiver and use.receiver.name == "super" and use.name in (CONSTRUCTOR, "writeToParcel")
    has_parcel = any(each.type_name == _PARCEL and each.form == PARAMETER for each in use.inputs)
    return has_parcel and use.kind == CALL and not is_to_super and use.name not in ("apply", "run", "with", "let")


def _layout(use: Use) -> str:
    rest = use.name.removeprefix("write").removeprefix("read").removeprefix("create")
    is_platforms = use.is_on(_PARCEL, "androidx.core.os.ParcelCompat") and not (use.member and use.member.key)
    return next((each for each in _LAYOUTS if rest in each.split()), "") if is_platforms and rest != use.name else ""


def _steps(uses: list[Use]) -> _Steps:
    for place, use in enumerate(uses):
        around = [scope for scope in use.scope if scope.kind in ("if", "switch", "loop", "catch", "lambda")]
        is_always = all(scope.name in ("apply", "run", "with") for scope in around)
        if not _layout(use) or not is_always or _is_in_conditional(use, uses[place - 1] if place else None):
            return _Steps(uses[:place], False)
    return _Steps(uses, True)


def _is_in_conditional(use: Use, previous: Use | None) -> bool:
    """A branch of `a ? b : c`, or what follows an early return, has no scope, and yet knows something more."""
    condition = next(use.conditions(), None)
    if condition is None or (previous and previous.tests is use.tests):
        return False
    parts = condition.ingredients()
    return any(use.truth(each) is not None or (each.operands and use.is_null(each.operands[0])) for each in parts) or (
        any(use.state.is_null(each) is False and each.null is None for each in condition.operands)
    )


def _compared(writes: _Steps, reads: _Steps) -> Iterator[Claim]:
    for write, read in zip(writes.calls, reads.calls, strict=False):
        if _layout(write) != _layout(read):
            yield read, f"`{read.name}` reads what `{write.name}` wrote on line `{write.line + 1}`"
            return
    count = min(len(writes.calls), len(reads.calls))
    if writes.is_whole and (unwritten := reads.calls[count:]):
        is_harmless = all(_layout(each) in _LAYOUTS[:2] for each in unwritten)  # at the end of a parcel it gives 0
        yield (
            unwritten[0],
            f"`{unwritten[0].name}` reads more than writeToParcel writes",
            HINT if is_harmless else WARNING,
        )
    elif reads.is_whole and (unread := writes.calls[count:]):
        yield unread[0], f"Nothing reads what `{unread[0].name}` writes, so whatever follows in the parcel is misread"


def _without_loader(code: Code, read: Use, write: Use | None) -> Iterator[Claim]:
    known = write.arguments[0].type if write and write.arguments else None
    names = [each.name for each in (known, *known.arguments)] if known else []
    if own := next((name for name in names if code.program.home_of(name)), ""):
        yield read, f"`{read.name}` is given no class loader, and so cannot find `{own.rpartition('.')[2]}`"
    elif not names and read.name != "readBundle":
        yield read, f"`{read.name}` is given no class loader, and so finds none of the app's classes", HINT


RULE = Rule(
    name="parcel-mismatch",
    severity="warning",
    exception="BadParcelableException",
    about="A Parcelable is not read as it was written: the order, the types or the number of values differ, or one of "
    "the app's classes is read without a class loader.",
    cure="Read exactly what writeToParcel writes, with the class's loader, or use @Parcelize.",
    in_code=find,
)
