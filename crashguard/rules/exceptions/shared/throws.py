"""What one of the app's own `throw` statements stands for."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.findings.context import Context
from crashguard.rules.shared.failures import Failure
from crashguard.rules.shared.recent_tests import was_asked
from crashguard.rules.shared.throwers import ANY, OFFLINE, REFUSED, RUNTIME

OWN, NEWLY = "by the app's own `throw`", "where the function used to return"
_MAX_REPLACED = 3  # lines


def of_own_throw(context: Context, jump: Use) -> list[Failure]:
    thrown, program = jump.arguments[0], jump.file.program
    name = thrown.type_name
    if _is_told_of_a_failed_request(jump):
        return [Failure(name or RUNTIME, OFFLINE, True, ("throw",))]
    if thrown.form == PARAMETER or not program.is_a(name or "?", ANY):
        return []
    if _replaces_a_return(context, jump):
        # At a function's end, it stands for a case that cannot occur.
        return [Failure(name, NEWLY, jump.scope.kind not in ("catch", "function"), ("throw",))]
    if was_asked(jump, "isSuccessful") and any(scope.kind in ("if", "switch") for scope in jump.scope):
        return [Failure(name, REFUSED, True, ("throw",))]
    # The platform's unchecked exceptions mostly mark what cannot happen.
    if (name == ANY or program.is_a(name, RUNTIME)) and not program.home_of(name):
        return []
    return [Failure(name, OWN, False, ("throw",))]


def own_catch(tried: Scope, thrown: Value) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What the clause that throws takes, and what those before it do. Of several, its variable tells which it is."""
    if len(tried.catches) == 1:
        return tried.catches, ()
    named = (each.type_name for each in thrown.ingredients() if each.form == PARAMETER)
    place = next((tried.catches.index(name) for name in named if name in tried.catches), None)
    return ((), ()) if place is None else (tried.catches[place : place + 1], tried.catches[:place])


def _is_told_of_a_failed_request(jump: Use) -> bool:
    function = jump.scope.member
    if not function or function.name != "onFailure":
        return False
    return jump.file.program.is_a(function.owner, "retrofit2.Callback", "okhttp3.Callback")


def _replaces_a_return(context: Context, jump: Use) -> bool:
    file = next((each for each in context.change.code_files if each.path == jump.file.path), None)
    if not context.after or not file or jump.scope.kind == "switch":
        return False
    for hunk in file.hunks:
        if jump.line in hunk.new and len(hunk.old) <= _MAX_REPLACED:
            old = {token for line in hunk.old for token in file.before.tokens[line]}
            new = {token for line in hunk.new for token in file.after.tokens[line]}
            return "return" in old - new and "throw" not in old
    return False
