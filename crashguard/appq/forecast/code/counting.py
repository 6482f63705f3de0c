"""The counts and smells that one node of a unit's code shows."""

from crashguard.appq.forecast.code.units import Smell, Unit
from crashguard.appq.forecast.smell_kinds import KINDS
from crashguard.code.syntax import tree as t
from crashguard.code.syntax.complexity import decisions

_ARITHMETIC = frozenset(("+", "-", "*", "/", "%", "<<", ">>", ">>>"))
_NUMBERS = frozenset(("int", "long", "float", "double"))
_PRINTS = frozenset(("println", "printStackTrace"))
_LOGGERS = frozenset(("log", "logger", "timber"))


def count(node: t.Node, unit: Unit) -> None:
    counts = unit.counts
    if not unit.is_class:
        counts["wmc"] += decisions(node)
    match node:
        case t.Call() if _logs(node):
            counts["log_statements"] += 1
        case t.Literal(at, value, kind) if kind in _NUMBERS and value not in (0, 1) and not unit.is_class:
            _flaw(unit, "magic_number", t.line_of(at))
        case t.Operation(_, operator, (_, _)) if operator in _ARITHMETIC:
            counts["math_operations"] += 1
        case t.Block(_, statements) if unit.file.language == "java":
            for statement in statements:
                if isinstance(statement, t.Choice) and _lacks_default(statement):
                    _flaw(unit, "missing_default", t.line_of(statement.at))
        case t.Assign(at, _, value) if value.at is not at:  # which it is for `++`
            counts["assignments"] += 1
        case t.Local(at, variable, value) if not variable.name.startswith("<"):
            counts["assignments"] += is_assigned(value)
            _declare(unit, variable, t.line_of(at))
        case t.Lambda(at, parameters):
            counts["lambdas"] += 1
            for parameter in parameters or ():
                check_name(unit, parameter.name, t.line_of(at))
        case t.Choice():
            _choice(node, unit)
        case t.Loop(at, condition=condition, variable=variable):
            _condition(unit, condition)
            if variable:
                _declare(unit, variable, t.line_of(at))
        case t.Try(catches=catches):
            for catch in catches:
                if isinstance(catch.body, t.Block) and not catch.body.statements:
                    _flaw(unit, "empty_catch_clause", t.line_of(catch.at))


def is_assigned(value: t.Node | None) -> bool:
    return value is not None and not (isinstance(value, t.Call) and value.form == "delegate")


def check_name(unit: Unit, name: str, row: int) -> None:
    if len(name) >= KINDS["long_identifier"].least:
        unit.file.smells.append(Smell("long_identifier", unit.file.path, row + 1, f"{name} in {unit.title}", len(name)))


def _declare(unit: Unit, variable: t.Variable, row: int) -> None:
    for part in variable.parts or (variable,):
        unit.counts["variables"] += 1
        check_name(unit, part.name, row)


def _flaw(unit: Unit, kind: str, row: int, amount: int = 1) -> None:
    unit.file.smells.append(unit.smell(kind, amount, row + 1))


def _logs(call: t.Call) -> bool:
    """By name, since an app's own logger has no type to know it by. `mLog` has a prefix of one letter."""
    receiver = call.receiver.name.lower() if isinstance(call.receiver, t.Name | t.Select) else ""
    return call.name in _PRINTS or receiver in _LOGGERS or receiver[1:] in _LOGGERS


def _condition(unit: Unit, condition: t.Node | None) -> None:
    terms = 1 + sum(decisions(n) for n in t.walk(condition) if isinstance(n, t.Operation) and n.operator != "?:")
    if condition and terms >= KINDS["complex_conditional"].least:
        _flaw(unit, "complex_conditional", min(t.line_of(node.at) for node in t.walk(condition)), terms)


def _choice(choice: t.Choice, unit: Unit) -> None:
    """The compiler makes a switch that yields a value cover every case, and a `when` over an enum or a sealed type."""
    if choice.form == "if":
        for branch in choice.branches:
            _condition(unit, branch.condition)
    elif unit.file.language == "kotlin" and _lacks_default(choice):
        tests = (node for branch in choice.branches for node in t.walk(branch.condition))
        if any(isinstance(node, t.Literal) and node.type not in ("", "boolean") for node in tests):
            _flaw(unit, "missing_default", t.line_of(choice.at))


def _lacks_default(choice: t.Choice) -> bool:
    return choice.subject is not None and all(branch.condition for branch in choice.branches)
