from collections.abc import Iterator
from functools import cache

from crashguard.code.flow.use import WRITE, Use
from crashguard.code.flow.value import PARAMETER, RESOURCE, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import ERROR, WARNING, Claim, Rule
from crashguard.symbols import Member

_RESOURCES, _CONTEXT = "android.content.res.Resources", "android.content.Context"
_FRAGMENTS = "androidx.fragment.app.Fragment android.app.Fragment"
_DIALOGS = "android.app.AlertDialog.Builder androidx.appcompat.app.AlertDialog.Builder"
_COMPAT = "androidx.core.content.ContextCompat androidx.core.content.res.ResourcesCompat"
_COMPOSE = "androidx.compose.ui.res"
# Owners, methods, the place of the id among the arguments, and what is loaded.
_TAKERS = (
    (f"{_RESOURCES} {_CONTEXT} {_FRAGMENTS} {_COMPOSE}", "getString getText stringResource", 0, "text"),
    ("android.widget.TextView android.widget.Toast", "setText setHint", 0, "text"),
    ("android.widget.Toast com.google.android.material.snackbar.Snackbar", "makeText make", 1, "text"),
    (f"{_DIALOGS} android.app.Activity android.app.Dialog android.view.MenuItem", "setTitle setMessage", 0, "text"),
    (_DIALOGS, "setPositiveButton setNegativeButton setNeutralButton", 0, "text"),
    (f"{_RESOURCES} {_COMPOSE}", "getQuantityString getQuantityText pluralStringResource", 0, "plurals"),
    (f"{_RESOURCES} {_COMPOSE}", "getStringArray getIntArray getTextArray stringArrayResource", 0, "array"),
    (f"{_RESOURCES} {_CONTEXT} {_COMPOSE}", "getColor getColorStateList colorResource", 0, "colour"),
    (_COMPAT, "getColor getColorStateList", 1, "colour"),
    (f"{_RESOURCES} {_CONTEXT}", "getDrawable", 0, "drawable"),
    (f"{_COMPAT} androidx.appcompat.content.res.AppCompatResources", "getDrawable", 1, "drawable"),
    ("android.view.View", "setBackgroundResource setImageResource", 0, "drawable"),
    (_COMPOSE, "painterResource", 0, "picture"),
    (
        f"{_RESOURCES} {_COMPOSE}",
        "getDimension getDimensionPixelSize getDimensionPixelOffset dimensionResource",
        0,
        "dimension",
    ),
    ("android.app.Activity android.app.Dialog android.view.LayoutInflater", "setContentView inflate", 0, "layout"),
    ("android.view.View", "inflate", 1, "layout"),
    ("android.view.MenuInflater", "inflate", 0, "menu"),
    ("android.view.animation.AnimationUtils", "loadAnimation", 1, "animation"),
)
_LOADS = {  # the types that load without an exception, though perhaps as nonsense
    "text": "string id drawable mipmap layout color dimen integer bool raw xml menu anim font",
    "colour": "color drawable integer bool id",
    "drawable": "drawable mipmap color raw",
    "picture": "drawable mipmap raw",
    "dimension": "dimen",
    "layout": "layout xml",
    "menu": "menu xml",
    "animation": "anim animator xml",
}
_COUNTS = (
    *("size", "length", "count", "getCount", "getItemCount", "getChildCount", "indexOf", "lastIndex", "ordinal", "sum"),
    *("parseInt", "nextInt", "round", "roundToInt", "getProgress", "getAdapterPosition", "sumOf"),
    *("getBindingAdapterPosition", "getSelectedItemPosition", "getCurrentItem", "getWidth", "getHeight", "code"),
)
_COUNTING_CALLBACKS = ("onBindViewHolder", "onProgressChanged", "onDateSet", "onTimeSet", "onPageSelected")
_STORED = ("Entity", "ColumnInfo", "SerializedName", "SerialName", "Json", "JsonClass", "JsonProperty")
_MAX_DEPTH = 2
_FIRST_ID = 0x01000000


@cache
def _takers() -> dict[str, list[tuple[list[str], int, str]]]:
    found: dict[str, list[tuple[list[str], int, str]]] = {}
    for owners, names, place, loaded in _TAKERS:
        for name in names.split():
            found.setdefault(name, []).append((owners.split(), place, loaded))
    return found


def find(code: Code) -> Iterator[Claim]:
    for call in code.named(*_takers()):
        for owners, place, loaded in _takers()[call.name] if call.member and not call.member.key else ():
            if place < len(call.arguments) and call.arguments[place].type_name == "int" and call.is_on(*owners):
                yield from _claims(call, call.arguments[place].defined.alternatives(), loaded)


def _claims(call: Use, values: list[Value], loaded: str) -> Iterator[Claim]:
    for value in values if not any(call.labels[1:]) else ():
        flaw = _flaw(call, value.defined, loaded, len(values) == 1)
        if flaw and not call.is_caught(f"{_RESOURCES}.NotFoundException"):
            # Android's own ImageView only logs it, and AppCompat's throws.
            is_sure = len(values) == 1 and value.form == RESOURCE and call.name != "setImageResource"
            yield call, f"{call.name} needs the id of a resource, and gets {flaw}", ERROR if is_sure else WARNING
            return


def _flaw(call: Use, value: Value, loaded: str, is_alone: bool) -> str:
    member = value.origin.member if value.origin else None
    if value.form == RESOURCE or (member and member.owner.startswith("android.R.")):
        kind = member.owner.rpartition(".")[2] if member else value.name.partition("/")[0]
        return "" if kind in _LOADS.get(loaded, loaded).split() else f"one of the type {kind}, which is no {loaded}"
    if member and not member.key and (member.owner == "android.graphics.Color" or member.name == "getColor"):
        return "" if member.name == "TRANSPARENT" else "a colour"
    if isinstance(value.constant, int):
        is_none = value.constant in (0, -1) and (loaded != "text" or not is_alone)  # which is then tested, or clears
        return "" if is_none or value.constant >= _FIRST_ID else "a plain number"
    return "a plain number" if _is_number(call, value, _MAX_DEPTH) else ""


def _is_number(call: Use, value: Value, depth: int) -> bool:
    if value.constant is not None:
        return False  # what a field holds until it is given an id
    if value.form in ("+", "-", "*", "/", "%"):  # ids that follow one another are sometimes counted through
        has_step = any(isinstance(each.constant, int) and each.constant < _FIRST_ID for each in value.operands)
        is_sum = has_step or all(_is_number(call, each, depth) for each in value.operands)
        return (value.form != "+" or is_sum) and not any(each.defined.form == RESOURCE for each in value.operands)
    if value.form == PARAMETER:
        scope = next((each for each in call.scope if any(p.key == value.key for p in each.parameters)), None)
        return bool(scope and scope.member and scope.name in _COUNTING_CALLBACKS)
    if not (use := value.origin) or not use.member:
        return False
    if use.member.key:
        return depth > 0 and _holds_number(use, use.member, depth - 1)
    if use.name == "toInt":
        return use.receiver is not None and use.receiver.type_name != "long"
    return use.name in _COUNTS or (
        use.name in ("get", "getValue") and use.is_on("java.util.Calendar", "android.view.View")
    )


def _holds_number(use: Use, member: Member, depth: int) -> bool:
    """Ids change from build to build, so none is stored or sent."""
    program, analysis = use.file.program, use.file.analysis
    if not (home := program.file_of(member)):
        return False
    if member.parameters is None:
        owner = program.find_class(member.owner)
        marks = {each.name for each in (*member.annotations, *(owner.annotations if owner else ()))}
        writes = (each for each in analysis.file(home.path).uses_named(member.name) if each.kind == WRITE)
        if any(mark.endswith("Res") for mark in marks):
            return False
        if not marks.isdisjoint(_STORED) or any(_is_number(each, v, depth) for each in writes for v in each.arguments):
            return True
    result = analysis.result_of(member)
    return result is not None and _is_number(use, result, depth)


RULE = Rule(
    name="wrong-resource-id",
    severity="error",
    exception="Resources.NotFoundException",
    about="A method that loads a resource is given a plain number, a colour, or the id of a type that it cannot load, "
    "as in `setText(count)` or `getColor(R.attr.accent)`. They are all ints, so it compiles.",
    cure="Pass an id of the right type, or turn the number into text.",
    in_code=find,
    source="android.content.res.Resources.getText, getColor, getDimension and getStringArray; "
    "ResourcesImpl.loadDrawable and loadXmlResourceParser",
)
