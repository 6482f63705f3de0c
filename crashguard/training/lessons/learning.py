"""What one crash fix teaches: the guards that it adds, each traced to the symbol whose value it guards."""

from collections import Counter
from collections.abc import Callable, Iterator

from crashguard.code.flow.use import CALL, READ, REFERENCE, Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code, select
from crashguard.findings.context import Context
from crashguard.findings.lessons import EMPTY, NULL, UNSET, Lesson, key_of, symbol_of
from crashguard.rules.bounds.unchecked_first import takings
from crashguard.rules.nulls.shared.null_checks import checks_in
from crashguard.rules.shared.containers import source_of
from crashguard.rules.shared.life import class_of, life_of
from crashguard.rules.shared.lifecycle import ATTACHED, FRAGMENTS
from crashguard.rules.shared.shortness import is_unprotected
from crashguard.rules.shared.surroundings import own_field
from crashguard.source.app import Apps
from crashguard.source.change import Change
from crashguard.training.lessons.catches import newly_caught, outer_name

_MAX_GUARDED = 3  # a fix that guards more is guessing, and most of what it would teach is false
_GUARDING = frozenset(
    "if when while ? ?. ?: && || catch runCatching orEmpty firstOrNull lastOrNull singleOrNull getOrNull".split()
)
_HOLDERS = (
    *("java.lang.Iterable", "java.util.Iterator", "java.lang.ref.Reference", "kotlin.collections", "kotlin.sequences"),
    *("androidx.lifecycle.LiveData", "kotlinx.coroutines.flow", "kotlinx.coroutines.flow.StateFlow"),
    *("androidx.compose.runtime.State", "java.util.concurrent.atomic.AtomicReference"),
)
type _Fact = tuple[str, Lesson]  # in the function of this name


def lessons_of(apps: Apps, fix: Change) -> set[Lesson]:
    apps.of(fix)
    context, guarded, thrown = Context(apps, fix, None), dict[Lesson, list[Lesson]](), set[Lesson]()
    for file in fix.code_files:
        is_guarding = any(not _GUARDING.isdisjoint(file.after.tokens[line]) for line in file.added)
        if is_guarding and (chosen := select(context, file)):
            before, after = Code(context.earlier, file.old_path, chosen), Code(context, file.path, chosen)
            guarded |= {lessons[0]: lessons for lessons in _guarded(before, after)}
            thrown.update(newly_caught(before, after, fix.revision.message or ""))
    found = {each for lessons in guarded.values() for each in lessons} if len(guarded) <= _MAX_GUARDED else set()
    return found | (thrown if len(thrown) <= _MAX_GUARDED else set())


def _guarded(before: Code, after: Code) -> Iterator[list[Lesson]]:
    """For each value that the function had already used, and now tests."""
    used, tests = _first_uses(before, NULL), _count(after, _tested, NULL) - _count(before, _tested, NULL)
    # Where `a.b.c` becomes `a?.b?.c`, the second `?.` follows from the first, and says nothing of `b`.
    chained = _count(after, _safe, NULL) - _count(before, _safe, NULL)
    for fact in (tests.keys() - chained.keys()) & used.keys():
        read, null = used[fact], fact[1]
        field = own_field(read)
        if field and "lateinit" in field.modifiers:
            yield [null._replace(kind=UNSET, callback=_callback_of(before, read) or fact[0])]
        else:
            callback = field and "final" not in field.modifiers and _callback_of(before, read)
            yield [null, *([null._replace(kind=UNSET, callback=callback)] if callback else [])]
    was, now = (_count(code, _taken_from, EMPTY) for code in (before, after))
    yield from ([lesson] for _, lesson in (was - now).keys() & _first_uses(after, EMPTY).keys())


def _fact(use: Use, kind: str) -> _Fact | None:
    if not (symbol := symbol_of(use)) or symbol.name == CONSTRUCTOR:
        return None
    member, lesson = use.member, Lesson(kind, str(symbol))
    is_own = bool(member and member.key)
    if not is_own and use.name in ATTACHED and use.is_on(*FRAGMENTS):
        return None  # the rules know when a fragment has no host
    key, result = "" if is_own else key_of(use), member.type if member else None
    is_variable = result and "." not in result.name and not use.file.program.find_class(result.name)
    is_generic = is_variable and (use.arguments or use.is_on(*_HOLDERS))
    if is_own or (kind == NULL and not is_generic):
        return outer_name(use), lesson._replace(key=key)
    # What a map, a holder or a search gives depends on which one it is, or on what it is asked for.
    holder = use.receiver and use.receiver.origin
    on = symbol_of(holder) if holder and holder.member and holder.member.key else None
    return (outer_name(use), lesson._replace(on=str(on or ""), key=key)) if on or (key and kind == NULL) else None


def _count(code: Code, uses: Callable[[Code], Iterator[Use]], kind: str) -> Counter[_Fact]:
    return Counter(filter(None, (_fact(use, kind) for use in uses(code))))


def _first_uses(code: Code, kind: str) -> dict[_Fact, Use]:
    uses = (use for use in reversed(code.uses) if use.kind in (CALL, READ))
    return {fact: use for use in uses if (fact := _fact(use, kind))}


def _tested(code: Code) -> Iterator[Use]:
    for function in code.functions:
        for checks in checks_in(code, function).values():
            yield from (source for check in checks if (source := check.value.origin))
    for use in code.uses:
        if use.kind == REFERENCE and use.member and "lateinit" in use.member.modifiers:
            yield use


def _safe(code: Code) -> Iterator[Use]:
    return (use for use in code.uses if use.safe)


def _taken_from(code: Code) -> Iterator[Use]:
    for use, container in takings(code):
        if (source := source_of(container).origin) and is_unprotected(use, container):
            yield source


def _callback_of(code: Code, read: Use) -> str:
    """The only one that leads to it."""
    moments = life_of(code, class_of(read)).moments(read)
    names = {moment.callback or moment.stage.name for moment in moments}
    return name if len(names) == 1 and (name := names.pop()).isidentifier() else ""
