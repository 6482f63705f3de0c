from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import ERROR, HINT, WARNING, Claim, Rule
from crashguard.rules.shared import compose

_POSITIVE = ("weight", "aspectRatio")
_PADDINGS = ("padding", "absolutePadding")
_ANIMATED = ("animateFloatAsState", "animateDpAsState")
_CELLS = "androidx.compose.foundation.lazy.grid.GridCells"


def find(code: Code) -> Iterator[Claim]:
    cells = (use for use in code.named("<init>") if use.result.type_name.startswith(_CELLS)) if code.is_kotlin else ()
    for call in (*compose.calls(code, *_POSITIVE, *_PADDINGS), *cells):
        is_padding = call.name in _PADDINGS
        claims = (_claim(call, each, is_padding) for each in (call.arguments if is_padding else call.arguments[:1]))
        if claim := next(filter(None, claims), None):
            yield claim


def _claim(call: Use, given: Value, may_be_zero: bool) -> Claim | None:
    need = f"`{call.title}` takes no value {'below zero' if may_be_zero else 'of zero or less'}"
    animation = _animation(given)
    value = animation.arguments[0] if animation else given
    options = value.defined.alternatives()
    bad = [n for n in map(_number, options) if n is not None and (n < 0 or (n == 0 and not may_be_zero))]
    if bad and len(options) == 1 and not animation:
        return call, f"{need}, and is given `{bad[0]:g}`", ERROR
    if call.tests and _is_tested(call, given, value):
        return None
    if bad:
        return call, f"{need}, and may be given `{bad[0]:g}`", WARNING
    if animation and may_be_zero and 0 in map(_number, options) and _bounces(animation):
        return call, f"{need}, and a bouncing spring overshoots its target of zero", WARNING
    value = _without_unit(value)
    if value.form == "-" and len(value.operands) == 2 and None in map(_number, value.operands):
        if call.name == "weight" and _number(value.operands[0]) == 1 and _is_bare_share(value.operands[1]):
            return call, f"{need}, and is given the rest of a share, which is zero once that is whole", WARNING
        return call, f"{need}, and is given a difference that nothing limits", HINT
    is_computed = value.form == "/" or (value.origin and value.origin.name == "toFloat")
    if is_computed and not may_be_zero and _number(next(iter(value.operands), Value())) is None:
        return call, f"{need}, and is given a computed one that nothing limits", HINT
    return None


def _is_bare_share(value: Value) -> bool:
    return value.form == "/" and _number(value.operands[0]) is None


def _is_tested(call: Use, given: Value, value: Value) -> bool:
    parts = {each.key for whole in (given, value) for each in whole.ingredients() if each.form != "literal"}
    compared = (each for each in call.tested() if each.form in ("<", ">", "<=", ">=", "==", "!="))
    is_compared = any(operand.key in parts for each in compared for operand in each.operands)
    return is_compared or (call.scope.nearest("if", "switch") is not None and value.form == "either")


def _animation(value: Value) -> Use | None:
    read = value.origin
    state = value.operands[0] if value.form == "by" else read.receiver if read and read.name == "value" else None
    made = state.origin if state else None
    return made if made and made.name in _ANIMATED and made.arguments else None


def _bounces(animation: Use) -> bool:
    parts = (each.origin for argument in animation.arguments for each in argument.ingredients())
    return any(use and use.name.startswith("DampingRatio") and use.name != "DampingRatioNoBouncy" for use in parts)


def _without_unit(value: Value) -> Value:
    made = value.origin
    return made.receiver if made and made.name == "dp" and made.receiver else value


def _number(value: Value) -> float | None:
    value = _without_unit(value.defined)
    if value.form == "-" and len(value.operands) == 1:
        return None if (inner := _number(value.operands[0])) is None else -inner
    number = value.constant
    return number if isinstance(number, int | float) and not isinstance(number, bool) else None


RULE = Rule(
    name="invalid-modifier-value",
    severity="error",
    exception="IllegalArgumentException",
    about="Compose is given a negative padding, or a weight, an aspect ratio or a number of columns that is not above "
    "zero.",
    cure="Limit the value with coerceAtLeast, or use an offset in place of a negative padding.",
    in_code=find,
    source="androidx.compose.foundation.layout.PaddingElement, AspectRatioElement and RowScopeInstance.weight",
)
