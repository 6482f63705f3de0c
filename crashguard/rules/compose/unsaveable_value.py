from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import ERROR, WARNING, Claim, Rule
from crashguard.rules.compose.shared.named_state import Names
from crashguard.rules.shared import compose
from crashguard.rules.shared.library_versions import compose_minor
from crashguard.rules.shared.saved_types import fields, refused_at_once, refused_when_written, simple, types_of
from crashguard.rules.shared.weakened import classes_losing
from crashguard.symbols import FUNCTION, Type

_HANDLE = "androidx.lifecycle.SavedStateHandle"
_SAVER = "androidx.compose.runtime.saveable.Saver"
_STATE = "androidx.compose.runtime.State"
_STATE_LIST = "androidx.compose.runtime.snapshots.SnapshotStateList"
_NOT_WORK_DATA = ("java.util.Collection", "java.util.Map", "android.os.Parcelable", "java.lang.Enum", "java.util.Date")


def find(code: Code) -> Iterator[Claim]:
    program = code.program
    for call in compose.calls(code, "rememberSaveable"):
        if not {"saver", "stateSaver"} & set(call.labels) and call.arguments:
            yield from _remembered(code, call)
    for call in compose.calls(code, *compose.ITEMS, *compose.PAGERS):
        key = call.argument("key")
        key = compose.result_of(call, key) if key and key.form == "function" else key
        yield from _checked(program, call, key, "The key of a lazy item", is_sure=True)
    for call in code.calls(_HANDLE, "set", "getStateFlow", "getMutableStateFlow", "getLiveData"):
        if len(call.arguments) == 2 and not call.is_caught("java.lang.IllegalArgumentException"):
            yield from _checked(program, call, call.arguments[1], "A value for a SavedStateHandle")
    for call in code.calls("androidx.core.os", "bundleOf"):
        for value in _values(call):
            yield from _checked(program, call, value, "A value for bundleOf")
    for call in code.calls("android.os.Parcel", "writeValue", "writeList", "writeMap"):
        yield from _checked(program, call, next(iter(call.arguments), None), "A value for a Parcel")
    if "RawValue" in code.context.app.source(code.path).text:
        yield from _raw_values(code)
    for call in code.calls("androidx.work", "workDataOf"):
        for known in (each for value in _values(call) for each in types_of(value)):
            if program.is_a(known.name, *_NOT_WORK_DATA) or refused_at_once(program, known):
                yield (
                    call,
                    f"Work data holds only primitives, strings and their arrays, not `{simple(known.name)}`",
                    WARNING,
                )


def _raw_values(code: Code) -> Iterator[Claim]:
    """Only that annotation lets such a property compile, unless a parceler is named."""
    if "Parceler" in (text := code.context.app.source(code.path).text) or "WriteWith" in text:
        return
    for name, tree in code.classes.items():
        if compose.is_marked(tree.symbol, "Parcelize"):
            given = {p.name for each in code.program.constructors(name) for p in each.parameters or ()}
            lines = {each.member.name: line_of(each.name_at) for each in tree.definitions}
            for field in fields(code.program, name):
                culprit = refused_at_once(code.program, field.type) or refused_when_written(code.program, field.type)
                if culprit and field.name in given and not compose.is_marked(field, "IgnoredOnParcel"):
                    detail = f"@RawValue leaves `{field.name}` to a Parcel, which cannot write `{culprit}`"
                    yield lines[field.name], detail, WARNING


def _values(call: Use) -> list[Value]:
    pairs = (each.origin for each in call.arguments if each.type_name == "kotlin.Pair")
    return [pair.arguments[-1] for pair in pairs if pair and pair.name in ("to", "<init>") and pair.arguments]


def _remembered(code: Code, call: Use) -> Iterator[Claim]:
    program, value = code.program, compose.result_of(call, call.arguments[-1])
    if any(program.is_a(each.type_name or "?", _SAVER) for each in call.arguments[:-1]):
        yield call, "A Saver is given to rememberSaveable without its name, so it counts as an input", WARNING
    elif value and value.type and (state := program.seen_as(value.type, _STATE)) and state.arguments:
        made = value.origin
        first = made.arguments[0] if made and made.name == "mutableStateOf" and made.arguments else None
        if first and any(refused_at_once(program, each) for each in types_of(first)):
            yield from _checked(program, call, first, "The state in rememberSaveable", is_sure=first.null is False)
        elif made and made.name == "mutableStateOf":
            held = Names.around(call).declared_for(call) or state.arguments[0]
            yield from _checked(program, call, Value(held), "The state in rememberSaveable")
    elif value and value.type_name == _STATE_LIST and 0 < compose_minor(code.context) < 9:
        yield call, "A state list is given to rememberSaveable, and is Parcelable only from Compose 1.9", WARNING
    elif value:
        yield from _checked(program, call, value, "The value in rememberSaveable", is_sure=value.null is False)


def _checked(program: Program, call: Use, value: Value | None, what: str, is_sure: bool = False) -> Iterator[Claim]:
    for known in types_of(value) if value else ():
        if name := refused_at_once(program, known) or _function(call, known):
            detail = f"{what} is a `{name}`, which is neither Parcelable nor Serializable"
            yield call, detail, ERROR if is_sure and _is_final(call, known) else WARNING
            return
        if name := refused_when_written(program, known):
            yield call, f"{what} holds `{name}`, which cannot be written when the state is saved", WARNING
            return


def _function(call: Use, known: Type) -> str:
    return "lambda" if known.name == FUNCTION and call.name == "rememberSaveable" else ""


def _is_final(call: Use, known: Type) -> bool:
    """So that no subclass can be at hand that is Parcelable."""
    program = call.file.program
    home, declared = program.home_of(known.name), program.find_class(known.name)
    is_closed = declared and home and home.is_kotlin and "sealed" not in declared.modifiers
    return bool(declared and ("final" in declared.modifiers or is_closed))


RULE = Rule(
    name="unsaveable-value",
    severity="error",
    exception="IllegalArgumentException",
    about="A value that a Bundle cannot hold is given to rememberSaveable without a saver, or to a SavedStateHandle, "
    "bundleOf, workDataOf or a Parcel, or is the key of a lazy item.",
    cure="Make its class Parcelable, give a Saver, or keep only an id.",
    in_code=find,
    breaks=lambda context: classes_losing(context, "Parcelable", "Serializable"),
    source="androidx.compose.runtime.saveable.SaveableHolder and SaveableStateHolderImpl, by canBeSavedToBundle",
)
