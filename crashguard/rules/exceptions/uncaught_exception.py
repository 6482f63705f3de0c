from collections.abc import Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.fates import CAUGHT, CRASHES, LEAVES, MAY_CRASH, Fate, fate_of
from crashguard.code.flow.use import CALL, JUMP, Use
from crashguard.code.flow.value import CLASS
from crashguard.findings.changed_code import Code
from crashguard.findings.handlers import outcome_in_app
from crashguard.findings.lessons import THROWS, Lessons
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.exceptions.shared.escapes import is_worth_following, thrown_by
from crashguard.rules.exceptions.shared.interceptors import is_intercepted
from crashguard.rules.exceptions.shared.new_throwers import may_fare_otherwise, new_throwers
from crashguard.rules.exceptions.shared.throws import NEWLY
from crashguard.rules.shared.failures import Failure, failures_of
from crashguard.rules.shared.throwers import ANY, NO_COUNTRY, OFFLINE, ORDINARY, REFUSED, RUNTIME, TAKEN

_HINT_DEPTH = 3


def find(code: Code) -> Iterator[Claim]:
    chosen = {function.scope.member.key for function in code.functions if function.scope.member}
    for function in code.functions:
        claims: dict[int, tuple[Use, str, Severity]] = {}
        for use, failure in _failures(code, function, chosen):
            fate = fate_of(use, failure.exception)
            if (tier := _tier(code, use, failure, fate)) and not is_intercepted(code.context, failure):
                known = claims.get(id(fate.place))
                if known is None or (known[2], tier) == (HINT, WARNING):
                    claims[id(fate.place)] = use, f"{failure}, and {_ending(fate)}", tier
        yield from claims.values()


def _failures(code: Code, function: Function, chosen: set[int]) -> Iterator[tuple[Use, Failure]]:
    for use in function.uses:
        if use.state.dead or not (use.kind == CALL or (use.kind == JUMP and use.name == "throw")):
            continue
        found = failures_of(use) if use.kind == CALL else []
        is_followed = not found and may_fare_otherwise(code, use) and is_worth_following(code.context, use)
        if is_followed or use.kind == JUMP:
            # A function that is read anyway has the claim on its own line.
            member = use.member
            is_read = member and member.key in chosen and "abstract" not in member.modifiers
            outcome = LEAVES if is_read else fate_of(use, RUNTIME if code.is_kotlin else "java.lang.Error").outcome
            if outcome >= MAY_CRASH:  # a hint is worth only a shallow search
                found = thrown_by(code.context, use, function.uses, 0 if outcome == CRASHES else _HINT_DEPTH)
        for failure in found:
            if code.is_kotlin or not _is_enforced(use, failure):
                yield use, failure


def _is_enforced(use: Use, failure: Failure) -> bool:
    """Java's compiler has made the author think of it."""
    program = use.file.program
    home = program.file_of(use.member) if use.member else None
    is_checked = program.is_a(failure.exception, ANY) and not program.is_a(failure.exception, RUNTIME)
    return is_checked and not (home and home.is_kotlin)


def _tier(code: Code, use: Use, failure: Failure, fate: Fate) -> Severity | None:
    if failure.when == TAKEN:  # any test may be for such a row
        return WARNING if fate.outcome == CRASHES and not use.tests else None
    # A `throw` in place of a `return` mostly marks a case that its author knows cannot occur.
    is_likely = failure.when != NEWLY and (failure.is_common or failure.when in ORDINARY)
    if fate.outcome >= MAY_CRASH:
        return WARNING if is_likely and _is_fatal(code, fate.outcome) else HINT
    if fate.outcome != LEAVES or not (function := fate.place and fate.place.member):
        return None
    is_expected = failure.when in (OFFLINE, REFUSED) or "suspend" in function.modifiers
    if function.throws or (is_expected and not fate.missed):
        return None
    if not is_likely:
        return HINT
    outcome = outcome_in_app(code.context, use, failure.exception)
    is_unexpected = outcome == LEAVES and failure.when == NO_COUNTRY  # so no caller further up is ready for it
    return None if outcome == CAUGHT else WARNING if is_unexpected or _is_fatal(code, outcome) else HINT


def _is_fatal(code: Code, outcome: int) -> bool:
    """A scope that is handed in has no handler if the app has none."""
    return outcome == CRASHES or (outcome == MAY_CRASH and not code.context.app.users(["CoroutineExceptionHandler"]))


def _ending(fate: Fate) -> str:
    place = f"`{fate.place.name if fate.place else ''}`"
    if fate.too_early:
        return f"the try around {place} has ended by then"
    if fate.missed:
        return f"only `{', '.join(name.rpartition('.')[2] for name in fate.missed)}` is caught before it leaves {place}"
    return f"nothing catches it in {place}"


def _taught(code: Code, lessons: Lessons) -> Iterator[Claim]:
    seen = set()
    for use in code.uses:
        for lesson in lessons.about(THROWS, use) if use.kind == CALL and use.function is not use.member else ():
            exception, fate = lesson.exception, fate_of(use, lesson.exception)
            is_vague = exception == ANY  # so any catch may be the right one
            if (fate.place, lesson) in seen or (is_vague and fate.missed) or _is_constant(use):
                continue
            if not code.is_kotlin and not is_vague and _is_enforced(use, Failure(exception, "", False)):
                continue
            if (outcome := outcome_in_app(code.context, use, exception)) != CAUGHT:
                seen.add((fate.place, lesson))
                is_sure = _is_fatal(code, outcome) or (outcome == LEAVES and not (use.function and use.function.throws))
                detail = f"`{use.title}` can throw `{exception.rpartition('.')[2]}`"
                yield lesson.claim(use, detail, WARNING if is_sure else HINT)


def _is_constant(call: Use) -> bool:
    """As `Integer.parseInt("1")` is."""
    is_librarys = call.receiver and call.receiver.form == CLASS and not (call.member and call.member.key)
    return bool(is_librarys and call.arguments) and all(each.constant is not None for each in call.arguments)


RULE = Rule(
    name="uncaught-exception",
    severity="warning",
    exception="an exception that ends the app",
    about="A call fails in ordinary use, as a request does without a network, and nothing catches that on the way up "
    "to the coroutine, thread, listener or lifecycle method. Kotlin does not enforce checked exceptions.",
    cure="Catch it inside the coroutine or callback, and tell the user.",
    in_code=find,
    taught=_taught,
    breaks=new_throwers,
)
