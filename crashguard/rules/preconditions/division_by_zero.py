from collections.abc import Iterator

from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.preconditions.shared.zeroes import is_whole, why_zero
from crashguard.rules.shared.bounds import identity, measured
from crashguard.rules.shared.containers import outside_source

_ARITHMETIC = "java.lang.ArithmeticException"


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for use in sorted(code.named("/", "%"), key=lambda use: use.order):
        divisor = use.arguments[1]
        key = id(use.function), identity(divisor)
        if not all(map(is_whole, use.arguments)) or key in seen:
            continue
        if (reason := why_zero(use, divisor)) and not use.is_caught(_ARITHMETIC):
            seen.add(key)
            yield use, f"A whole number is divided, and {reason[0]}", reason[1]
    for call in code.calls("java.math.BigDecimal", "divide"):
        if len(call.arguments) == 1 and not _is_fixed(call.arguments[0]) and not call.is_caught(_ARITHMETIC):
            is_any_number = any(
                measured(part) or outside_source(call, part) for part in call.arguments[0].ingredients()
            )
            said = "BigDecimal.divide is given no rounding, and a quotient such as 1/3 has no end"
            yield call, said, WARNING if is_any_number else HINT


def _is_fixed(decimal: Value) -> bool:
    made = decimal.defined.origin
    if made and made.name in (CONSTRUCTOR, "valueOf", "toBigDecimal") and made.inputs:
        return made.inputs[-1].constant is not None or _is_fixed(made.inputs[-1])
    return made is not None and made.name in ("ONE", "TEN", "pow", "movePointRight", "scaleByPowerOfTen")


RULE = Rule(
    name="division-by-zero",
    severity="warning",
    exception="ArithmeticException",
    about="A whole number is divided by a size, a view's width or an input that can be 0, or a BigDecimal is divided "
    "without rounding.",
    cure="Check the divisor first, and give a BigDecimal a scale and a rounding mode.",
    in_code=find,
)
