"""The class that a call with a reified type asks for."""

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import LITERAL
from crashguard.code.syntax import tree as t


def class_asked_for(call: Use) -> str:
    """By a class literal, a type argument, or the declared type of what takes the result. Empty if unknown."""
    if literal := next((value.name for value in call.arguments if value.form == LITERAL), ""):
        return literal
    member = next((scope.member for scope in call.scope if scope.member), None)
    definition = member and call.file.program.definition(member)
    if not member or not definition:
        return ""
    for node in t.walk(definition.body):
        if isinstance(node, t.Local) and node.variable.type and _makes(node.value, call):
            return call.file.names.qualify(node.variable.type, call.scope.owner).name
        if isinstance(node, t.Call) and node.at is call.at and node.type_arguments:
            return call.file.names.qualify(node.type_arguments[0], call.scope.owner).name
    defaults = [node for node in t.walk(definition.body) if isinstance(node, t.Choice) and node.form == "default"]
    for parameter, default in zip([p for p in member.parameters or () if p.optional], defaults, strict=False):
        if _makes(default.branches[0].body, call):
            return parameter.type.name
    return member.type.name if member.type and member.parameters is None and _makes(definition.body, call) else ""


def _makes(node: t.Node | None, call: Use) -> bool:
    """Whether its value is the call's, as it is or through `by`, `!!` or an assertion."""
    if isinstance(node, t.Operation) and node.operator in ("!!", "?:"):
        return _makes(node.operands[0], call)
    if not isinstance(node, t.Call):
        return False
    if node.name in ("checkNotNull", "requireNotNull") and node.arguments:
        return _makes(node.arguments[0], call)
    return node.at is call.at or (node.form == "delegate" and _makes(node.receiver, call))
