from collections.abc import Iterator
from functools import cache

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import PARAMETER, RESOURCE, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import ERROR, WARNING, Claim, Rule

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
    *("parseInt", "nextInt", "round", "roundToInt", "getProgress", "getValue", "getAdapterPosition", "sumOf"),
    *("getBindingAdapterPosition", "getSelectedItemPosition", "getCurrentItem", "getWidth", "getHeight", "code"),
)
_COUNTING_CALLBACKS = ("onBindViewHolder", "onProgressChanged", "onDateSet", "onTimeSet", "onPageSelected")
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
                for value in call.arguments[place].defined.alternatives() if not any(call.labels[1:]) else ():
                    if (flaw := _flaw(call, value, loaded)) and not call.is_caught(f"{_RESOURCES}.NotFoundException"):
                        is_sure = value is call.arguments[place] and call.name != "setImageResource"
                        yield (
                            call,
                            f"{call.name} needs the id of a resource, and gets {flaw}",
                            ERROR if is_sure and value.form == RESOURCE else WARNING,
                        )
                        break


def _flaw(call: Use, value: Value, loaded: str) -> str:
    member = value.origin.member if value.origin else None
    if value.form == RESOURCE or (member and member.owner.startswith("android.R.")):
        kind = member.owner.rpartition(".")[2] if member else value.name.partition("/")[0]
        return "" if kind in _LOADS.get(loaded, loaded).split() else f"one of the type {kind}, which is no {loaded}"
    if member and not member.key and (member.owner == "android.graphics.Color" or member.name == "getColor"):
        return "" if member.name == "TRANSPARENT" else "a colour"
    if isinstance(value.constant, int):
        # Zero often stands for none, and is then tested or cleared.
        is_none = value.constant in (0, -1) and (loaded != "text" or value is not call.arguments[0])
        return "" if is_none or value.constant >= _FIRST_ID else "a plain number"
    return "a plain number" if _is_number(call, value, 0) else ""


def _is_number(call: Use, value: Value, depth: int) -> bool:
    if value.form in ("+", "-", "*", "/", "%"):  # ids that follow one another are sometimes counted through
        return value.form != "+" or (
            any(each.constant in range(100) for each in value.operands if isinstance(each.constant, int))
            and not any(each.defined.form == RESOURCE for each in value.operands)
        )
    if value.form == PARAMETER:
        scope = next((each for each in call.scope if any(p.key == value.key for p in each.parameters)), None)
        return bool(scope and scope.member and scope.name in _COUNTING_CALLBACKS)
    use = value.origin
    if not use or not (member := use.member):
        return False
    if not member.key:
        is_parsed = use.name == "toInt" and use.receiver and use.receiver.type_name != "long"
        is_field = use.name == "get" and use.is_on("java.util.Calendar")
        return bool(
            is_parsed
            or is_field
            or (use.name in _COUNTS and (use.name != "getValue" or use.is_on("android.view.View")))
        )
    home = call.file.program.file_of(member)
    if depth or not home or use.kind not in (CALL, READ):
        return False
    analysis = call.file.analysis
    if member.parameters is None and home is call.file.names:
        return any(_is_number(each, each.arguments[0], 1) for each in call.file.writes(member) if each.arguments)
    result = analysis.result_of(member) if home is call.file.names else None
    return result is not None and _is_number(use, result, 1)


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
