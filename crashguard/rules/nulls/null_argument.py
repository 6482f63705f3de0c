from collections.abc import Iterator

from crashguard.code.flow.use import CALL, WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.nulls.shared.null_beliefs import belief_in
from crashguard.rules.nulls.shared.null_results import FAILURE, MISS, why_null
from crashguard.rules.nulls.shared.null_suspects import name_of, suspects_in
from crashguard.rules.nulls.shared.passed_on import first_throw
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.branching import deciding
from crashguard.rules.shared.dereferences import NULL_POINTER, needed, roots
from crashguard.rules.shared.surroundings import running_scope
from crashguard.symbols import Member

_MAX_DEPTH = 1
_IN_BACKGROUND, _AFTERWARDS = "doInBackground", "onPostExecute"


def find(code: Code) -> Iterator[Claim]:
    for use in code.uses:
        if use.member and use.arguments and not use.rivals and use.kind in (CALL, WRITE):
            yield from _passed(code, use, use.member)
    yield from _from_background(code)


def _passed(code: Code, call: Use, callee: Member) -> Iterator[Claim]:
    for place, argument in enumerate(call.arguments):
        if argument.null is False:
            continue
        # In Kotlin, a local that starts as null may be assigned by a lambda.
        is_null = call.state.is_null(argument) and argument.form == "literal"
        if is_null and any(each is argument for each in needed(call)):
            if not code.is_kotlin and not _is_overloaded(code, callee) and not call.is_caught(NULL_POINTER):
                yield call, f"`{call.title}` is given null, which it does not accept", WARNING
        elif callee.key and place < len(call.parameters) and not call.parameters[place].variadic:
            source = None if is_null else _nullable_result(code, call, argument)
            inner = _first_need(code, callee, call.parameters[place].name, 0) if is_null or source else None
            if inner and call.is_null(argument) is not False and not call.is_caught(NULL_POINTER):
                where = f"`{inner.file.path.rpartition('/')[2]}:{inner.line + 1}`"
                if source:
                    yield call, f"{name_of(source)} can be null, and `{call.title}` uses it unchecked at {where}", HINT
                elif running_scope(call).member or not code.is_kotlin:
                    tier = WARNING if _always_runs(inner) and not _is_overloaded(code, callee) else HINT
                    yield call, f"`{call.title}` is given null, and uses it unchecked at {where}", tier


def _is_overloaded(code: Code, callee: Member) -> bool:
    """Null has no type, so another overload may be meant."""
    others = code.program.members(callee.owner, callee.name) if callee.key else ()
    return sum(len(each.parameters or ()) == len(callee.parameters or ()) for each in others) > 1


def _nullable_result(code: Code, call: Use, argument: Value) -> Value | None:
    if code.is_kotlin or any(each is argument for each in needed(call)):
        return None
    for root, _ in roots(argument, call.state):
        member = root.origin.member if root.origin else None
        reason = why_null(code, member) if member and member.parameters is not None else None
        is_miss = root.origin and reason and reason.kind == MISS and belief_in(code, root.origin).checks
        if is_miss or (reason and reason.kind == FAILURE):
            return root
    return None


@remembered
def _first_need(code: Code, callee: Member, name: str, depth: int) -> Use | None:
    """Where a function, or one that it hands the parameter to, throws if that is null."""
    function = body_of(code.flow.analysis, callee)
    given = next((each for each in function.scope.parameters if each.name == name), None) if function else None
    if not function or not given:
        return None
    for suspect in suspects_in(function):
        if suspect.value.key == given.key and not suspect.use.is_caught(NULL_POINTER):
            return suspect.use if not _is_conditional(suspect.use) else None
    for use in given.uses if depth < _MAX_DEPTH else ():
        if use.member and use.member.key and not use.rivals and use.state.is_null(given) is not False:
            takers = (p.name for p, argument in zip(use.parameters, use.arguments, strict=False) if argument is given)
            is_certain = _always_runs(use) and not _is_conditional(use)
            if is_certain and not use.is_caught(NULL_POINTER) and (taker := next(takers, None)):
                return _first_need(code, use.member, taker, depth + 1)
    return None


def _is_conditional(use: Use) -> bool:
    """Callers that pass null tend to pass what avoids that branch."""
    return any(scope.kind in ("if", "switch", "lambda", "object", "loop", "catch") for scope in use.scope)


def _always_runs(use: Use) -> bool:
    return next(use.conditions(), None) is None


def _from_background(code: Code) -> Iterator[Claim]:
    scopes = (scope for function in code.functions for scope in function.scopes)
    for scope in scopes:
        if scope.member and scope.member.name == _AFTERWARDS and len(scope.parameters) == 1:
            result, program = scope.parameters[0], code.program
            if not program.is_a(scope.owner, "android.os.AsyncTask"):
                continue
            returns = (use for use in code.flow.uses_named("return") if use.scope.owner == scope.owner)
            own = (use for use in returns if use.arguments and running_scope(use).name == _IN_BACKGROUND)
            nulls = [use for use in own if any(v.null for v, _ in roots(use.arguments[0], use.state))]
            null = max(nulls, key=lambda use: bool(use.scope.nearest("catch")), default=None)
            if null and (use := first_throw(result)):
                tier = WARNING if null.scope.nearest("catch") and not any(deciding(use)) else HINT
                yield use, f"doInBackground returns null on line `{null.line + 1}`, which is the result", tier


RULE = Rule(
    name="null-argument",
    severity="warning",
    exception="NullPointerException",
    about="Null, or a result that can be null, is handed to a function that does not accept it: a Kotlin function"
    " called from Java, or one that uses the parameter unchecked.",
    cure="Pass a value, or let the function handle null.",
    in_code=find,
)
