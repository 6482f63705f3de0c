"""The flow of one version of an app, and what one function needs to know about another."""

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import SDK_INT
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.names.program import Files, Program
from crashguard.code.syntax import tree as t
from crashguard.symbols import Member, Type

_MAX_DEPTH = 8  # definitions that are being worked out for one another
_MAX_SHARED_DEPTH = 3  # deeper, a function may lack types that it has when it is asked for itself
_MAX_HELPER_LINES = 12
_BOOLEAN = Type("boolean")


class Analysis:
    def __init__(self, files: Files, preferred: str = "") -> None:
        self.program = Program(files, preferred)
        self._files: dict[str, FileFlow] = {}
        self._results: dict[int, Value | None] = {}
        self._expanded: dict[str, Value | None] = {}
        self._runs: dict[int, Function | None] = {}
        self._depth = 0

    @property
    def file_count(self) -> int:
        return len(self._files)

    def has(self, path: str) -> bool:
        return path in self._files

    def file(self, path: str) -> FileFlow:
        if path not in self._files:
            is_own = self.program.adopt(path)  # not so if another flavour has the same class
            self._files[path] = FileFlow(self, path) if is_own else Analysis(self.program.files, path).file(path)
        return self._files[path]

    def _run(self, member: Member, given: tuple[Value, ...] = (), this: Value | None = None) -> Function | None:
        home, definition = self.program.file_of(member), self.program.definition(member)
        if not home or not definition or not definition.body or self._depth >= _MAX_DEPTH:
            return None
        if (file := self.file(home.path)).analysis is not self:
            return None
        place = None if given or this else self.program.place_of(member)
        self._depth += 1
        try:
            if place is not None and (self._depth <= _MAX_SHARED_DEPTH or place in file.functions):
                return file.function(place)
            written = self.program.as_declared(member)
            if written.receiver and not member.receiver:  # Java passes an extension's receiver as an argument
                this, given = next(iter(given), None), given[1:]
            return file.walker(definition).run(written, definition, given, this)
        finally:
            self._depth -= 1

    def remember(self, member: Member, result: Value) -> None:
        self._results[member.key] = result

    def result_of(self, member: Member) -> Value | None:
        """What one of the app's functions returns, or what one of its fields starts as."""
        if member.key not in self._results:
            self._results[member.key] = None  # for a definition that needs itself
            function = self._run(member)
            self._results[member.key] = function and function.result
        return self._results[member.key]

    def type_of(self, member: Member) -> Type | None:
        """Where Kotlin leaves it to inference."""
        result = self.result_of(member) if member.key and member.name != t.CONSTRUCTOR else None
        if result is None or result.type is None or result.null:
            return None
        return result.type._replace(nullable=False if result.null is False else None)

    def expand(self, condition: Value) -> Value | None:
        """What a call of a short helper, such as `isAlive()` or `hasOreo()`, comes to."""
        use = condition.origin
        if use is None or (member := use.member) is None or condition.type_name not in ("boolean", "int"):
            return None
        home = self.program.file_of(member)
        if home is None:
            return _checked_version(member) if member.annotations else None
        if not (home.summary.asks_version or (home is use.file.names and condition.type_name == "boolean")):
            return None
        if condition.key not in self._expanded:
            self._expanded[condition.key] = None
            is_fixed = member.parameters is not None or not member.modifiers.isdisjoint(("final", "computed"))
            definition = self.program.definition(member) if is_fixed else None
            if definition and len(definition.lines) <= _MAX_HELPER_LINES:
                this = use.receiver if use.receiver and use.receiver.form != "class name" else None
                counts = [(value.uses, len(value.uses)) for value in use.inputs]
                function = self._run(member, use.arguments if not use.labels else (), this)
                for uses, count in counts:  # what the helper does with them is no part of the caller
                    del uses[count:]
                self._expanded[condition.key] = function and _as_condition(function)
        return self._expanded[condition.key]

    def runs_of(self, call: Use, given: Value | None) -> list[Use]:
        """Where one of the app's own functions runs the lambda that a call gives it, or hands it on."""
        member = call.member
        if not member or not member.key or not given or not member.parameters:
            return []
        if member.key not in self._runs:
            self._runs[member.key] = None
            self._runs[member.key] = self._run(member)
        function = self._runs[member.key]
        taker = next(
            p for p, argument in zip(call.parameters, call.arguments, strict=True) if argument.key == given.key
        )
        parameter = (
            next((each for each in function.scope.parameters if each.name == taker.name), None) if function else None
        )
        return [_handed_on(use, parameter) for use in parameter.uses if use.kind == "call"] if parameter else []


def _handed_on(use: Use, parameter: Value) -> Use:
    """A lambda that is passed to `post` runs as if it were called within a lambda that is."""
    if use.receiver and use.receiver.key == parameter.key:
        return use
    scope = Scope("lambda", use.at, use.scope, parameter)
    inner = Use(use.file, scope, use.state, use.tests, use.kind, use.at, "invoke", None, parameter, ())
    inner.result = Value()
    return inner


def _as_condition(function: Function) -> Value | None:
    """`if (a) return true; return false` is true where one of its `true`s is reached."""
    result = function.result
    if result.form not in ("either", "literal"):
        return result
    returns = [use for use in function.uses if use.name == "return" and use.arguments]
    passing = [use.state for use in returns if use.arguments[0].constant is not False]
    if not passing or not (level := min(state.lowest for state in passing)):
        return None
    return Value(_BOOLEAN, form="&&", operands=(_at_least(level), Value()))


def _checked_version(member: Member) -> Value | None:
    for annotation in member.annotations:
        level = dict(annotation.arguments).get("api") if annotation.name == "ChecksSdkIntAtLeast" else None
        if isinstance(level, int):
            return _at_least(level)
    return None


def _at_least(level: int) -> Value:
    return Value(_BOOLEAN, form=">=", operands=(Value(key=SDK_INT), Value(form="literal", null=False, constant=level)))
