"""Where the app's own code runs a callback that it is handed."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.symbols import EXTENSION, FUNCTION, Member

_MAX_RUNS = 8


def runs(scope: Scope, method: Member | None) -> tuple[list[Use], list[Use]]:
    """Of a lambda, or one method of an object: in the function that takes it, and from a field that it is put in."""
    at_once, kept = [], []
    for call in scope.calls:
        if call.kind == CALL and call.member and call.member.key and call.parameters:
            found = call.file.analysis.runs_of(call, scope.value)
            at_once += found
            kept += [] if found else _from_field(call, call.member, scope)
    names = (method.name, *(["invoke"] if method.name == "run" else [])) if method else None
    at_once, kept = ([use for use in each if not names or use.name in names][:_MAX_RUNS] for each in (at_once, kept))
    return at_once, kept


def _from_field(call: Use, taker: Member, scope: Scope) -> list[Use]:
    program, key = call.file.program, scope.value.key if scope.value else ""
    home = program.file_of(taker)
    given = next((p for p, value in zip(call.parameters, call.arguments, strict=False) if value.key == key), None)
    if not home or not given or (taker.name != CONSTRUCTOR and len(call.arguments) > 1):
        return []
    is_function = given.type.name in (FUNCTION, EXTENSION)
    names = [given.name] if is_function else home.summary.members(taker.owner[len(home.prefix) :])
    members = (member for name in names for member in program.declared(taker.owner, name))
    fields = [each for each in members if each.parameters is None and each.type and each.type.name == given.type.name]
    reads = [
        use for field in fields[:1] for use in call.file.analysis.file(home.path).callers(field) if use.kind == READ
    ]
    return [use for read in reads for use in read.result.uses if use.kind == CALL and use.receiver is read.result]


def overridden(use: Use, function: Member) -> Member | None:
    """The topmost declaration, if it is not the function itself."""
    inherited = use.file.program.members(function.owner, function.name)
    count = len(function.parameters or ())
    found = [each for each in inherited if each.owner != function.owner and len(each.parameters or ()) == count]
    return found[-1] if found else None


def calls_of_base(use: Use, function: Member) -> list[Use]:
    """Where the file that declares one of the app's interfaces or base classes calls the method that this overrides."""
    base = overridden(use, function)
    home = base and use.file.program.file_of(base)
    if not base or not home:
        return []
    return [call for call in use.file.analysis.file(home.path).callers(base) if call.function is not function][
        :_MAX_RUNS
    ]
