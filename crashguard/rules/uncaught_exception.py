from collections.abc import Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, JUMP, Use
from crashguard.code.syntax.tree import CONSTRUCTOR, lines_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared.escapes import is_worth_following, thrown_by
from crashguard.rules.shared.failures import Failure, failures_of
from crashguard.rules.shared.fates import CRASHES, LEAVES, MAY_CRASH, Fate, fate_of
from crashguard.rules.shared.new_throwers import changed_words, new_throwers
from crashguard.rules.shared.throwers import ANY, OFFLINE, REFUSED, RUNTIME, TAKEN

_RECASTING = ("catch", "runCatching", "launch", "async", "LaunchedEffect", "CoroutineExceptionHandler")
_HINT_DEPTH = 3
_MAX_TRY_LINES = 8


def find(code: Code) -> Iterator[Claim]:
    chosen = {function.scope.member.key for function in code.functions if function.scope.member}
    words = changed_words(code.context.latest)
    for function in code.functions:
        claims: dict[int, tuple[Use, str, Severity]] = {}
        for use, failure in _failures(code, function, chosen, words):
            fate = fate_of(use, failure.exception)
            if tier := _tier(use, failure, fate):
                known = claims.get(id(fate.place))
                if known is None or (known[2], tier) == (HINT, WARNING):
                    claims[id(fate.place)] = use, f"{failure}, and {_ending(fate)}", tier
        yield from claims.values()
    yield from _against_habit(code)


def _against_habit(code: Code) -> Iterator[Claim]:
    """The file's own belief: a call that it mostly wraps in a short try."""
    tokens = code.context.app.source(code.path).tokens
    ends = [row for row, line in enumerate(tokens) if "catch" in line]
    starts = ((row, end) for end in ends for row in range(max(0, end - _MAX_TRY_LINES), end) if "try" in tokens[row])
    tried = {token for row, end in starts for line in tokens[row:end] for token in line}
    tried.update(token for end in ends if "try" in tokens[end] for token in tokens[end])
    seen = set()
    for use in code.named(*sorted(tried)):
        member = use.member
        if use.kind != CALL or not member or not member.key or member.key in seen:
            continue
        if member.parameters is None or use.name == CONSTRUCTOR or any(scope.catches for scope in use.scope):
            continue
        seen.add(member.key)
        calls = [each for each in code.flow.uses_named(use.name) if each.member and each.member.key == member.key]
        tries = [each for each in calls if _is_deliberate(code, each.scope)]
        if 2 * len(tries) >= len(calls) > 1 and not use.is_caught(*(catches := tries[0].scope.catches)):
            caught = catches[0].rpartition(".")[2]
            yield use, f"`{use.name}` is guarded against `{caught}` on line `{tries[0].line + 1}`, and not here", HINT


def _is_deliberate(code: Code, scope: Scope) -> bool:
    """A long try is a safety net, and Java demands one for a checked exception."""
    if not scope.catches or len(lines_of(scope.at)) > _MAX_TRY_LINES:
        return False
    return code.is_kotlin or any(each == ANY or code.program.is_a(each, RUNTIME) for each in scope.catches)


def _failures(code: Code, function: Function, chosen: set[int], words: set[str]) -> Iterator[tuple[Use, Failure]]:
    is_recast = function.scope.name in words or not words.isdisjoint(_RECASTING)
    for use in function.uses:
        if use.state.dead or not (use.kind == CALL or (use.kind == JUMP and use.name == "throw")):
            continue
        found = failures_of(use) if use.kind == CALL else []
        is_new = is_recast or use.name in words or use.name == "invoke"
        if not found and (use.kind == JUMP or (is_new and is_worth_following(code.context, use))):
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


def _tier(use: Use, failure: Failure, fate: Fate) -> Severity | None:
    if failure.when == TAKEN:  # any test may be for such a row
        return WARNING if fate.outcome == CRASHES and not use.tests else None
    if fate.outcome >= MAY_CRASH:
        return WARNING if fate.outcome == CRASHES and failure.is_common else HINT
    if fate.outcome != LEAVES or not (function := fate.place and fate.place.member):
        return None
    passes_on = function.throws or any(each.name == "Throws" for each in function.annotations)
    is_expected = failure.when in (OFFLINE, REFUSED) or "suspend" in function.modifiers
    return None if passes_on or (is_expected and not fate.missed) else HINT


def _ending(fate: Fate) -> str:
    place = f"`{fate.place.name if fate.place else ''}`"
    if fate.too_early:
        return f"the try around {place} has ended by then"
    if fate.missed:
        return f"only `{', '.join(name.rpartition('.')[2] for name in fate.missed)}` is caught before it leaves {place}"
    return f"nothing catches it in {place}"


RULE = Rule(
    name="uncaught-exception",
    severity="warning",
    exception="an exception that ends the app",
    about="A call fails in ordinary use, as a request does without a network, and nothing catches that on the way up "
    "to the coroutine, thread, listener or lifecycle method. Kotlin does not enforce checked exceptions.",
    cure="Catch it inside the coroutine or callback, and tell the user.",
    in_code=find,
    breaks=new_throwers,
)
