"""Where an exception goes in the whole app. It searches the app, so ask it last."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from crashguard.code.flow.fates import CAUGHT, LEAVES, Fate, fate_in_function, function_left, own_callers
from crashguard.code.flow.use import CALL, REFERENCE, Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import users_of
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import HINT, Fault, Rule
from crashguard.symbols import Member

_PACKAGES = ("java.lang", "java.util", "android.content", "android.database", "android.database.sqlite", "android.os")
_MAX_SEARCHES = 4
_MAX_CALLS = 30


def lowered_if_handled(context: Context, rule: Rule, use: Use, fault: Fault) -> Fault:
    """The last step for every rule's findings. A mistake whose exception is swallowed is still worth a hint."""
    if not context.after or rule.throws_later or (fault.severity or rule.severity) == HINT:
        return fault
    handler = handler_of(context, use, rule.exception)
    return fault._replace(detail=f"{fault.detail}, though {handler} takes it", severity=HINT) if handler else fault


def handler_of(context: Context, use: Use, expected: str) -> str:
    """What takes, on every way to the use, one of the exceptions that a text such as `Rule.exception` names."""
    program = use.file.program
    names = re.findall(r"[A-Z]\w+(?:Exception|Error)\b", expected)
    known = (next((q for p in _PACKAGES if program.find_class(q := f"{p}.{name}")), "") for name in names)
    for exception in dict.fromkeys(each or "java.lang.RuntimeException" for each in known):
        is_fatal = program.is_a(exception, "java.lang.LinkageError", "java.lang.VirtualMachineError")  # to RxJava
        handler = ""
        for fate in _ends(context, use, exception):
            if (fate.in_rx and is_fatal) or not _is_taken(context, fate):
                break
            handler = "a handler further up" if fate.outcome == CAUGHT else "the app's RxJavaPlugins handler"
        else:
            return handler
    return ""


def outcome_in_app(context: Context, use: Use, exception: str) -> int:
    """The gravest on the ways through its callers."""
    gravest = CAUGHT
    for fate in _ends(context, use, exception):
        if fate.outcome > LEAVES:
            return fate.outcome
        gravest = max(gravest, CAUGHT if _is_taken(context, fate) else fate.outcome)
    return gravest


def _is_taken(context: Context, fate: Fate) -> bool:
    return fate.outcome == CAUGHT or (fate.in_rx and swallows_rx_errors(context))


def _ends(context: Context, use: Use, exception: str) -> Iterator[Fate]:
    """The nearest come first, and other files last. There are none if its functions only call each other."""
    calls = deque[tuple[Use, Fate | None]]([(use, None)])
    left = deque[tuple[Use, Fate, Member, bool]]()  # the functions that it has left, and whether their file calls them
    seen, searches, budget = set[int](), _MAX_SEARCHES, _MAX_CALLS
    while calls or left:
        if calls:
            call, after = calls.popleft()
            fate = fate_in_function(call, exception, after)
            if not (member := function_left(call, fate)) or (budget := budget - 1) < 0:
                yield fate
            elif id(member) not in seen:
                seen.add(id(member))
                near = list(islice(own_callers(call, fate), _MAX_CALLS))
                calls.extend((each, fate) for each in near)
                left.append((call, fate, member, bool(near)))
            continue
        call, fate, member, is_called = left.popleft()
        is_open = "private" not in member.modifiers and member.owner not in call.file.program.local_classes
        if is_open and (searches := searches - 1) < 0:
            yield fate
            continue
        far = list(islice(far_calls(context, call, member), _MAX_CALLS)) if is_open else []
        calls.extend((each, fate) for each in far)
        if not far and not is_called:
            yield fate


def far_calls(context: Context, use: Use, member: Member) -> Iterator[Use]:
    """Of one of the functions in the use's file, from other files."""
    is_constructor = member.name == CONSTRUCTOR
    for code, _ in users_of(context, member.owner.rpartition(".")[2] if is_constructor else member.name):
        for call in code.named(member.name) if code.path != use.file.path else ():
            if call.kind in (CALL, REFERENCE) and (called := call.member) and called.key:
                is_inherited = not is_constructor and code.program.is_a(member.owner, called.owner)
                is_alike = len(called.parameters or ()) == len(member.parameters or ()) or member.receiver
                if is_alike and (called.owner == member.owner or is_inherited):
                    yield call


@remembered
def swallows_rx_errors(context: Context) -> bool:
    """Whether the app gives RxJava a global handler that does not hand the error on."""
    files = map(context.app.flow, context.app.users(["RxJavaPlugins"]))
    for call in chain.from_iterable(file.uses_named("setErrorHandler") for file in files):
        inside = (use for use in call.scope.neighbours if any(call in scope.calls for scope in use.scope))
        hands_on = call.file.uses_named("uncaughtException") or any(use.name == "throw" for use in inside)
        if call.arguments and not call.arguments[0].null and not hands_on:
            return True
    return False
