from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, FORCE, JUMP, READ, Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.nulls.shared.null_checks import Check, checks_around, is_guarded_since
from crashguard.rules.nulls.shared.null_locals import left_null
from crashguard.rules.nulls.shared.null_results import DECLARED, why_null
from crashguard.rules.nulls.shared.null_suspects import Suspect, name_of, suspects
from crashguard.rules.nulls.shared.passed_on import is_anyones
from crashguard.rules.nulls.shared.platform_results import null_when
from crashguard.rules.nulls.shared.promises import is_supplied
from crashguard.rules.nulls.shared.unsure_keys import unsure_key
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.branching import branches
from crashguard.rules.shared.null_tests import checked_by
from crashguard.rules.shared.surroundings import neighbours, own_field, running_scope

_ENDING = ("exit", "killProcess", "fail")


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for suspect in suspects(code):
        place = (running_scope(suspect.use), suspect.value.key)
        if place not in seen and (found := _judge(code, suspect)) and suspect.throws():
            seen.add(place)
            yield suspect.use, *found


def _judge(code: Code, suspect: Suspect) -> tuple[str, Severity] | None:
    _, use, value, root, way = suspect
    if root.null:
        return left_null(code, suspect) if way or use.receiver is value else None
    if root.form == "as?":
        return ("The result of `as?` is forced, and is null for another type", HINT) if use.kind == FORCE else None
    checks = checks_around(code, suspect) if not way else []
    if not checks and root.form == PARAMETER and root.type and root.type.nullable and _is_open_to_null(use):
        return f"{name_of(root)} is declared nullable, and is used unchecked", HINT
    if not checks or (root.origin and root.origin.member and "lateinit" in root.origin.member.modifiers):
        return None
    earlier = [check for check in checks if check.following.order <= use.order]
    if len(earlier) > 1 and any(_leaves(check, use) for check in earlier):
        return None  # a needless check has made the flow forget
    if earlier:
        return _after_check(code, suspect, earlier[-1])
    if running_scope(checks[0].following) is running_scope(use) and use.scope in checks[0].following.scope:
        tier = WARNING if _is_in_check(use, checks[0]) else HINT
        return f"{name_of(root)} is used before line `{checks[0].line + 1}` checks it for null", tier
    return None


def _leaves(check: Check, use: Use) -> bool:
    """Whether null has left the function there."""
    branch = check.following.scope
    if branch.value is not check.condition or check.condition.form not in ("==", "||"):
        return False
    is_before = any(scope is branch.parent for scope in use.scope)
    return is_before and any(each.kind == JUMP and each.scope is branch for each in neighbours(use))


def _is_in_check(use: Use, check: Check) -> bool:
    """As in `text.isEmpty() || text == null`."""
    wholes = (each for each in (*check.following.arguments, *check.following.conditions()) if each.form in ("&&", "||"))
    return not use.file.is_kotlin and any(
        any(part.origin is use for part in whole.ingredients())
        and any(v.key == check.value.key for v in checked_by(whole))
        for whole in wholes
    )


def _is_open_to_null(use: Use) -> bool:
    """In Kotlin, an override takes its types from elsewhere, and a private function knows its callers."""
    member = running_scope(use).member
    return not use.file.is_kotlin or bool(member and member.modifiers.isdisjoint(("override", "private")))


def _after_check(code: Code, suspect: Suspect, check: Check) -> tuple[str, Severity] | None:
    use, root, name = suspect.use, suspect.root, name_of(suspect.root)
    if check.value.origin is not root.origin and _may_be_set(suspect, check):
        return None
    if use.state.is_null(root):
        return f"{name} is null here, as the check on line `{check.line + 1}` has shown", WARNING
    is_guarded = is_guarded_since(use, check.before, check.condition)
    if not is_guarded and (branch := _null_branch(suspect, root)):
        if _may_end(code, suspect, branch):
            return None
        is_field = root.origin and root.origin.kind == READ and root.origin.member and root.origin.member.key
        tier = WARNING if is_field or _is_meant(code, suspect) else HINT
        return f"The branch of line `{line_of(branch.at) + 1}` finds {name} null, and the code then goes on", tier
    if is_guarded and check.condition.form in ("&&", "||") and check.condition is not use.scope.value:
        return None  # the other half of that condition may have been tested again
    detail = f"{name} is checked for null on line `{check.line + 1}`"
    is_lookup = root.origin and root.origin.member and root.origin.member.key  # its key is mostly one that exists
    if (
        suspect.value.key == root.key
        and not is_lookup
        and _is_meant(code, suspect)
        and _lets_null_through(suspect, check)
    ):
        return f"{detail}, and nothing keeps a null from coming here", WARNING
    if check.following.safe and check.condition is check.value and not _is_meant(code, suspect):
        return None  # as in `arguments?.getString(key)!!`
    return f"{detail}, and that check does not cover this use", HINT


def _is_meant(code: Code, suspect: Suspect) -> bool:
    """Whether null really comes. Most checks are made out of habit, or are a `?.` that Kotlin demands."""
    root, source = suspect.root, suspect.root.origin
    if source is None:
        return is_anyones(root, suspect.use)
    if source.member and source.member.key:
        reason = why_null(code, source.member) if source.kind == CALL else None
        return reason is not None and reason.kind != DECLARED
    if source.name.endswith("Extra"):
        return not is_supplied(code, source)
    return (row := null_when(source)) is not None and (row[1] == WARNING or bool(unsure_key(code, source)))


def _lets_null_through(suspect: Suspect, check: Check) -> bool:
    """No condition on something else stands between the check and the use."""
    use = suspect.use
    if running_scope(use) is not running_scope(check.following):
        return False
    around = [scope for scope in branches(use) if scope not in check.following.scope]
    jumps = (each for each in suspect.function.uses if each.kind == JUMP and check.following.order <= each.order)
    if around or any(jump.order < use.order for jump in jumps):
        return False
    return all(scope in use.scope or scope.value is check.condition for scope in branches(check.following))


def _may_be_set(suspect: Suspect, check: Check) -> bool:
    """A field or a getter that is read again may have been given a value where it was found null."""
    root = suspect.root
    holder = root.origin.receiver if root.origin else None
    is_own_field = bool(root.origin and own_field(root.origin))
    for call in suspect.calls_since(check.following.order - 1):
        if call.result.key != root.key and call.state.is_null(root):
            if call.member and call.member.key and (call.is_on_this or not is_own_field):
                return True
            inputs = call.arguments if is_own_field and call.member else call.inputs
            if holder and not call.is_on("android.widget.Toast") and any(each.key == holder.key for each in inputs):
                return True
    return False


def _null_branch(suspect: Suspect, value: Value) -> Scope | None:
    """An earlier `if (x == null)` that does something and is left at its end."""
    around = list(suspect.use.scope)
    for scope in suspect.function.scopes:
        condition = scope.value
        if scope.kind == "if" and condition and scope.parent in around and scope not in around:
            tests = condition.operands if condition.form == "||" else (condition,)
            checked = [each.key for test in tests if test.form == "==" for each in checked_by(test)]
            if value.key in checked and len(checked) == len(tests):
                inside = [use for use in suspect.function.uses if scope in use.scope]
                if inside and inside[-1].order < suspect.use.order and all(use.kind != JUMP for use in inside):
                    return scope
    return None


def _may_end(code: Code, suspect: Suspect, branch: Scope) -> bool:
    for use in suspect.function.uses:
        if use.kind == CALL and branch in use.scope:
            callee = body_of(code.flow.analysis, use.member)
            if use.name in _ENDING or (callee and any(each.name == "throw" for each in callee.uses[-1:])):
                return True
    return False


RULE = Rule(
    name="wrong-null-check",
    severity="warning",
    exception="NullPointerException",
    about="A function's own code shows that a value can be null where it is used: the check is inverted, falls through,"
    " comes too late or covers other lines, or one path leaves a variable null.",
    cure="Leave the function where the value is null, or move the use under the check.",
    in_code=find,
)
