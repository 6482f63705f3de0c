"""A variable that was given null, and may still hold it."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, FORCE
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.nulls.shared.null_checks import is_guarded_since
from crashguard.rules.nulls.shared.null_results import is_ordinary_failure, may_not_open
from crashguard.rules.nulls.shared.null_suspects import Suspect
from crashguard.rules.shared.surroundings import running_scope


def left_null(code: Code, suspect: Suspect) -> tuple[str, Severity] | None:
    function, use, value, _, way = suspect
    kinds = {each.kind for each in function.scopes[function.scopes.index(function.scope) + 1 :] if not each.inline}
    is_shared = "function" in kinds or running_scope(use) is not function.scope or (way and "lambda" in kinds)
    if use.file.is_kotlin and is_shared:
        return None  # its lambdas and objects can assign to a local, at a time that is not known
    if way is None:
        if any(part.key == value.key for condition in use.conditions() for part in condition.operands):
            return None
        is_unreachable = use.kind == FORCE and use.scope.kind == "switch"  # as in `else -> null!!`
        return "The value is always null here", HINT if is_unreachable else WARNING
    if is_guarded_since(use, way):
        return None
    left = {scope for each in value.alternatives() if each.origin for scope in each.origin.scope}.difference(use.scope)
    if (handler := use.scope.nearest("catch")) or any(scope.catches for scope in left):
        is_swallowed = bool(left) and all(_may_fail(code, scope, suspect) for scope in left)
        if handler:
            earlier = function.scopes[: function.scopes.index(handler)]
            tries = [each for each in earlier if each.kind == "try" and each.parent is handler.parent]
            opened = (each for each in function.uses if may_not_open(each))
            is_swallowed = any(tried in each.scope for each in opened for tried in tries[-1:])
        return "The variable is still null if the `try` that assigns it fails", WARNING if is_swallowed else HINT
    if any(scope.kind == "loop" for scope in left):
        return "The variable is still null if the loop does not assign it", HINT
    if any(scope.kind == "switch" for scope in left):
        return "The variable is null if no case assigns it", HINT
    return "The value is null on one of the ways that lead here", HINT


def _may_fail(code: Code, tried: Scope, suspect: Suspect) -> bool:
    """Code that only builds JSON must catch the same exception, which is then never thrown."""
    value = suspect.value
    made = (each.origin for each in value.alternatives() if each.origin and each.origin.arguments)
    is_parsed = any(use.name == CONSTRUCTOR and use.is_on("org.json.JSONObject", "org.json.JSONArray") for use in made)
    last = max((each.origin.order for each in value.alternatives() if each.origin), default=0)
    calls = (use for use in suspect.function.uses if use.kind == CALL and use.order <= last and tried in use.scope)
    if "java.lang.Exception" in tried.catches:
        return is_parsed or any(use.member and "suspend" in use.member.modifiers for use in calls)
    return is_parsed or is_ordinary_failure(code, tried)
