"""State that a handler assigns to has no one value in the flow, so here it is followed by its name."""

from crashguard.code.flow.use import Use
from crashguard.code.syntax import tree as t
from crashguard.rules.shared.compose import function_of
from crashguard.symbols import Type

_ASSERTS = ("requireNotNull", "checkNotNull")
_NEEDS_ONE = ("first", "last", "single", "get", "getValue")
_MAX_ALIASES = 4


class Names:
    """Of the code within one node. A local that only copies a name stands for that."""

    def __init__(self, root: t.Node | None) -> None:
        self.nodes = list(t.walk(root))
        self._locals = {node.variable.name: node.value for node in self.nodes if isinstance(node, t.Local)}

    @classmethod
    def around(cls, use: Use) -> Names:
        function = function_of(use)
        member = function.scope.member if function else None
        definition = use.file.program.definition(member) if member else None
        return cls(definition.body if definition else None)

    def call_of(self, use: Use) -> t.Call | None:
        return next((each for each in self.nodes if isinstance(each, t.Call) and each.at is use.at), None)

    def state_from(self, made: Use) -> str:
        """The path by which the code reads the value of the state that this call gives."""
        for name, given in self._locals.items():
            if isinstance(given, t.Call) and given.at is made.at:
                return f"{name}.value"
            is_read = isinstance(given, t.Select) and given.name == "value"
            is_read = is_read or (isinstance(given, t.Call) and given.form == "delegate")
            if is_read and isinstance(given, t.Call | t.Select) and given.receiver and given.receiver.at is made.at:
                return name
        return ""

    def declared_for(self, made: Use) -> Type | None:
        """The type that is written on the local which is delegated to this call."""
        for node in self.nodes:
            if isinstance(node, t.Local) and node.variable.type and isinstance(node.value, t.Call):
                delegate = node.value.receiver if node.value.form == "delegate" else None
                if delegate and delegate.at is made.at:
                    return made.file.names.qualify(node.variable.type, made.scope.owner)
        return None

    def is_state(self, path: str) -> bool:
        given = self._locals.get(path.partition(".")[0])
        return path.endswith(".value") or (isinstance(given, t.Call) and given.form == "delegate")

    def path(self, node: t.Node | None, depth: int = 0) -> str:
        """Such as `state.user`; empty for any other expression."""
        if isinstance(node, t.Select):
            return (outer := self.path(node.receiver, depth)) and f"{outer}.{node.name}"
        if not isinstance(node, t.Name):
            return ""
        return (depth < _MAX_ALIASES and self.path(self._locals.get(node.name), depth + 1)) or node.name

    def tested(self, condition: t.Node | None) -> set[str]:
        """What it compares with null, tests for its class, or asks for being empty."""
        found = set()
        for node in t.walk(self._locals.get(self.path(condition)) or condition):
            if isinstance(node, t.Operation) and any(isinstance(e, t.Literal) and not e.type for e in node.operands):
                found |= set(map(self.path, node.operands))
            elif isinstance(node, t.Cast) and node.operator == "is":
                found.add(self.path(node.value))
            elif isinstance(node, t.Call) and node.name in ("isNotEmpty", "isEmpty", "isNullOrEmpty"):
                found.add(self.path(node.receiver))
        return found - {""}

    def tested_by(self, choice: t.Choice) -> set[str]:
        subject = {self.path(choice.subject.value)} if choice.subject else set()
        return subject | {path for branch in choice.branches for path in self.tested(branch.condition)}

    def relied_on(self, node: t.Node) -> str:
        """What has to be there, or be of one class, for the node not to throw."""
        if isinstance(node, t.Operation) and node.operator == "!!":
            return self.path(node.operands[0])
        if isinstance(node, t.Cast) and node.operator == "as":
            return self.path(node.value)
        if not isinstance(node, t.Call):
            return ""
        if node.name in _ASSERTS and node.arguments:
            return self.path(node.arguments[0])
        is_fixed = all(isinstance(each, t.Literal) for each in node.arguments)
        return self.path(node.receiver) if is_fixed and node.name in _NEEDS_ONE else ""
