"""The local state behind the text fields of Compose.

The flow forgets a variable that a lambda assigns to, so this asks the tree.
"""

from crashguard.code.flow.use import Use
from crashguard.code.syntax import tree as t

TEXT_FIELDS = ("TextField", "OutlinedTextField", "BasicTextField")


def calls_on_typed_state(call: Use) -> list[str]:
    """If its receiver is whatever the user types into a field, the names of all the calls on that variable."""
    if not any(each.name == "Composable" for scope in call.scope if scope.member for each in scope.member.annotations):
        return []
    definition = call.file.program.definition(call.function) if call.function else None
    nodes = (
        [each for each in t.walk(definition.body) if isinstance(each, t.Call)] if definition and definition.body else []
    )
    own = next((each for each in nodes if each.at is call.at), None)
    name = _variable(own.receiver) if own else ""
    if not name or not any(_keeps_all(each, name) for each in nodes if each.name in TEXT_FIELDS):
        return []
    return [each.name for each in nodes if _variable(each.receiver) == name]


def _variable(node: t.Node | None) -> str:
    while (isinstance(node, t.Select) and node.name == "value") or (isinstance(node, t.Call) and node.name == "trim"):
        node = node.receiver
    return node.name if isinstance(node, t.Name) else ""


def _keeps_all(field: t.Call, name: str) -> bool:
    """Whether its listener only stores the new text."""
    for listener in field.arguments:
        body = listener.body if isinstance(listener, t.Lambda) else None
        for step in body.statements if isinstance(body, t.Block) else [body]:
            if isinstance(step, t.Assign) and _variable(step.target) == name and isinstance(step.value, t.Name):
                return True
    return False
