from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import FUNCTION, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.lessons import EMPTY, Lessons
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.bounds.shared.answers import why_too_few
from crashguard.rules.shared.accesses import CONTAINERS, GROWTH, accesses, done_to, is_handled
from crashguard.rules.shared.bounds import ZERO, Bounds, identity, is_asked, size_of, term
from crashguard.rules.shared.containers import name_of_foreign, source_of
from crashguard.rules.shared.shortness import is_unprotected
from crashguard.symbols import ARRAY

_SEARCHES = ("first", "last", "single", "firstNotNullOf")
_EXTREMES = ("max", "min", "maxBy", "minBy", "maxOf", "minOf", "maxWith", "minWith")
_ENDS = ("getFirst", "getLast", "removeFirst", "removeLast", "pop", "element")
_TAKERS = (*_SEARCHES, *_EXTREMES, *_ENDS, "reduce", "random")


def find(code: Code) -> Iterator[Claim]:
    seen = set[tuple[int, str]]()
    for use, container in sorted(takings(code), key=lambda pair: pair[0].order):
        key = id(use.function), identity(container)
        if key not in seen and (claim := _judge(code, use, container)):
            # The two arrays of a permission request are empty together.
            if claim[1] == HINT or (key[0], claim[0]) not in seen:
                yield use, *claim
            seen.update((key, (key[0], claim[0])))
    for call in code.calls("java.util.Optional", "get", "orElseThrow"):
        made = call.receiver.origin if call.receiver and not call.arguments else None
        is_search = made and made.name in ("findFirst", "findAny", "max", "min")
        if made and is_search and not is_asked(call, made.result.ingredients()) and not is_handled(call):
            yield call, f"`{made.name}` may find no element", HINT


def takings(code: Code) -> Iterator[tuple[Use, Value]]:
    """Each use that needs an element, with what it takes it from."""
    for access in accesses(code):
        if access.room and term(access.index) in ((ZERO, 0), (size_of(access.container), -1)):
            yield access.use, access.container
    for use in code.named(*_TAKERS, "next", "peek"):
        subject, member = use.receiver, use.member
        if use.kind != CALL or not subject or not member or member.key or (member.type and member.type.nullable):
            continue
        if use.name == "next":
            if (
                subject.origin
                and subject.origin.name == "iterator"
                and subject.origin.receiver
                and len(subject.uses) == 1
            ):
                yield use, subject.origin.receiver
        elif use.is_on("java.util.Collections"):
            yield from ((use, each) for each in use.arguments[:1])
        elif use.is_on(*(("java.util.Stack",) if use.name == "peek" else CONTAINERS)):
            yield use, subject


def _judge(code: Code, use: Use, container: Value) -> tuple[str, Severity] | None:
    if use.tests and Bounds(use).stated((size_of(container), 0), (ZERO, 0)) <= 0:
        is_stale = any(done_to(container, use, GROWTH)) or is_handled(use)
        return (
            None if is_stale else ("An element is taken where the test before it has shown that there is none", WARNING)
        )
    if use.name in _SEARCHES and any(each.form == FUNCTION for each in use.arguments):
        made = source_of(container).origin
        is_enum = made and made.name in ("values", "entries") and made.receiver and made.receiver.form == "class name"
        is_closed = is_enum and use.scope.nearest("lambda", "object")  # as when a menu gives back one of its labels
        is_open = not is_closed and is_unprotected(use, container)
        return (f"`{use.name}` throws if no element matches", HINT) if is_open else None
    if not is_unprotected(use, container):
        return None
    reason = why_too_few(code.context, use, container, 1)
    if not reason and container.type_name != ARRAY and (name := name_of_foreign(container)):
        reason = f"nothing shows that `{name}` has one", HINT
    return (f"This needs at least one element, and {reason[0]}", reason[1]) if reason else None


def _taught(code: Code, lessons: Lessons) -> Iterator[Claim]:
    seen = set()
    for use, container in takings(code):
        for lesson in lessons.about(EMPTY, source := source_of(container).origin):
            if source and (use.function, lesson) not in seen and is_unprotected(use, container):
                seen.add((use.function, lesson))
                yield lesson.claim(use, f"This needs at least one element, and `{source.name}` can be empty")


RULE = Rule(
    name="unchecked-first",
    severity="warning",
    exception="NoSuchElementException or IndexOutOfBoundsException",
    about="The first, last, only or greatest element is taken from a search, a list or a text that may have none.",
    cure="Use the OrNull form, or check that there is one.",
    in_code=find,
    taught=_taught,
)
