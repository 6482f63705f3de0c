"""Whether code may run only on some devices, or in some orientations."""

from crashguard.code.flow.use import Use
from crashguard.code.syntax import tree as t


def may_depend_on_configuration(use: Use, through_callers: bool = True) -> bool:
    """Any condition around it may be a test of the configuration, and so may an early return."""
    if use.versions.start > 1 or use.scope.nearest("if", "switch", "try", "catch"):
        return True
    member = use.function
    definition = use.file.program.definition(member) if member else None
    if not member or not definition:
        return False
    choices = (node for node in t.walk(definition.body) if isinstance(node, t.Choice))
    earlier = (node for choice in choices if t.line_of(choice.at) <= use.line for node in t.walk(choice))
    if any(isinstance(node, t.Jump) and node.kind == "return" for node in earlier):
        return True
    callers = use.file.callers(member) if through_callers and "override" not in member.modifiers else []
    return bool(callers) and all(may_depend_on_configuration(caller, through_callers=False) for caller in callers)
