"""What to say about a field that may be unset, how loudly, and under which rule."""

from collections.abc import Iterator

from crashguard.code.flow.use import READ, REFERENCE
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.findings.rule import HINT, WARNING, Claim, Severity
from crashguard.rules.initialisation.shared import initialisation as why
from crashguard.rules.initialisation.shared.initialisation import Gap, gaps
from crashguard.rules.initialisation.shared.ways_around import FINISHED, FIRST_START, ONE_PATH
from crashguard.rules.shared import stages
from crashguard.rules.shared.back_stack import may_outlive_view
from crashguard.rules.shared.fields import (
    INJECTED,
    LATE,
    is_new,
    is_only_called_on_new,
    manner_of,
    may_be_set_unnamed,
    naming,
)
from crashguard.rules.shared.life import AT_ONCE, LISTENER
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import neighbours

IN_USE, IN_TEARDOWN, ON_RECREATION = "in use", "in teardown", "on recreation"
_DIALOGS = ("androidx.fragment.app.DialogFragment", "android.app.DialogFragment")  # never kept without their view
_CLOSING = ("onDismiss", "onCancel")
_FOR_RESULT = ("launch", "startActivityForResult", "startIntentSenderForResult")
_OF_ITEMS = ("onItemClick", "onItemLongClick", "onItemSelected", "onListItemClick", "onContextItemSelected")
_Verdict = tuple[Gap, str, Severity]


def claims(code: Code, kind: str) -> Iterator[Claim]:
    return ((gap.use, detail, severity) for gap, detail, severity in _verdicts(code) if _kind(code, gap) == kind)


@remembered
def _verdicts(code: Code) -> list[_Verdict]:
    """A method gets one for each cause, since its first throw hides the rest, and a field at most two hints."""
    found: dict[tuple[object, ...], _Verdict] = {}
    hinted: list[int] = []
    lost: set[int] = set()
    for gap in sorted(gaps(code), key=lambda gap: (bool(gap.read.wait), gap.read.position)):
        key = (gap.field.owner, gap.read.title, gap.cause, gap.write.title if gap.write else gap.field.key)
        if (
            key not in found
            and (severity := _severity(code, gap))
            and (severity == WARNING or hinted.count(gap.field.key) < 2)
        ):
            if severity == WARNING and _kind(code, gap) == ON_RECREATION:  # one cure serves all of a field's uses
                severity = HINT if gap.field.key in lost else WARNING
                lost.add(gap.field.key)
            found[key] = gap, f"`{gap.field.name}` is needed in {gap.read.title}, but {_cause(code, gap)}", severity
            hinted.append(gap.field.key)
    return list(found.values())


def _kind(code: Code, gap: Gap) -> str:
    is_fragment = code.program.is_a(gap.owner, *FRAGMENTS)
    if gap.cause == FIRST_START or _is_lost_while_away(code, gap) or (gap.cause == why.FROM_OUTSIDE and is_fragment):
        return ON_RECREATION
    return IN_TEARDOWN if not gap.read.wait and gap.read.stage.rank >= stages.ENDING else IN_USE


def _is_lost_while_away(code: Code, gap: Gap) -> bool:
    """Whether it is set as another activity is started, and needed for the result."""
    is_result = gap.read.callback == "registerForActivityResult" or gap.read.stage.name == "onActivityResult"
    if gap.cause != why.ON_EVENT or not is_result or not gap.write or not gap.write.path:
        return False
    return any(use.name in _FOR_RESULT and use.member and not use.member.key for use in neighbours(gap.write.path[-1]))


def _cause(code: Code, gap: Gap) -> str:
    if gap.write is None:
        return "nothing sets it"
    writer = gap.write.title
    if gap.cause == why.TOO_LATE and manner_of(code, gap.field) == INJECTED:
        return "it is not injected yet"
    if gap.cause == why.FROM_OUTSIDE and _kind(code, gap) == ON_RECREATION:
        return f"only {writer} sets it, which does not run when Android recreates the fragment"
    if _is_lost_while_away(code, gap):
        return f"only {writer} sets it, and Android may recreate the screen before the result comes"
    return {
        why.TOO_LATE: "it is only set further down"
        if writer == gap.read.title
        else f"it is only set later, in {writer}",
        why.AWAITED: f"it is set in the callback {writer}, which may not have come yet",
        why.FROM_OUTSIDE: f"only a call of {writer} sets it",
        why.ON_EVENT: f"only {writer} sets it, which need not have run",
        why.SKIPPED_STAGE: f"it is set in {writer}, which need not have run by then",
        FINISHED: f"{writer} can finish without setting it",
        FIRST_START: "it is only set when there is no saved state",
        ONE_PATH: f"{writer} sets it on one path only",
    }[gap.cause]


def _severity(code: Code, gap: Gap) -> Severity | None:
    if not _is_worth_saying(code, gap):
        return None
    if _is_lost_while_away(code, gap):
        return WARNING
    is_certain = gap.cause in (why.NEVER, FIRST_START)
    is_certain |= gap.cause == why.FROM_OUTSIDE and code.program.is_a(gap.owner, *_DIALOGS)
    return WARNING if (is_certain or gap.is_plain) and _is_likely(code, gap) else HINT


def _rank(gap: Gap) -> int:
    return stages.IN_USE if gap.read.wait else gap.read.stage.rank


def _is_viewless(code: Code, gap: Gap) -> bool:
    return code.program.is_a(gap.owner, *FRAGMENTS) and gap.read.stage.after == stages.CREATED


def _is_worth_saying(code: Code, gap: Gap) -> bool:
    read, is_a = gap.read, code.program.is_a
    if read.stage == stages.CONSTRUCTION and code.is_kotlin and _means_parameter(code, gap):
        return False
    if read.stage == stages.CONSTRUCTION and gap.cause == why.TOO_LATE and _follows_delegation(gap):
        return False
    if gap.cause == why.NEVER:
        is_plausible = _is_likely(code, gap) or manner_of(code, gap.field) == LATE
        return is_plausible and not may_be_set_unnamed(code, gap.field)
    if gap.cause == FINISHED:
        return read.stage.name == "onDestroy" and not read.wait
    if gap.cause == why.SKIPPED_STAGE:
        return not (_is_viewless(code, gap) and is_a(gap.owner, *_DIALOGS))
    if gap.cause == why.FROM_OUTSIDE and is_a(gap.owner, *FRAGMENTS):  # a host that finds it again sets it again
        return not read.wait or is_a(gap.owner, *_DIALOGS) or _is_set_by_maker(code, gap)
    if gap.cause == why.FROM_OUTSIDE:  # a class with a method to set it up mostly has callers that use it
        return (is_a(gap.owner, *stages.COMPONENTS) and read.wait in (AT_ONCE, LISTENER)) or _is_doubted(gap)
    if gap.cause == ONE_PATH and gap.write and gap.write.stage != stages.CONSTRUCTION and _rank(gap) == stages.IN_USE:
        return gap.varies_by_user or _is_doubted(gap)  # the other path mostly leaves no way to get here
    if gap.cause == why.AWAITED:  # a list has no items until its data has come
        return (read.callback or read.stage.name) not in _OF_ITEMS
    return True


def _follows_delegation(gap: Gap) -> bool:
    """After `this(...)`, another constructor has run whole, wherever it stands."""
    earlier = (use for first in gap.read.path[:1] for use in neighbours(first) if use.order < first.order)
    return any(use.member and (use.member.name, use.member.owner) == (CONSTRUCTOR, gap.owner) for use in earlier)


def _means_parameter(code: Code, gap: Gap) -> bool:
    """In an initialiser, a parameter of the primary constructor hides the property that has its name."""
    constructors = (each for each in code.program.declared(gap.owner, CONSTRUCTOR) if "primary" in each.modifiers)
    names = {parameter.name for each in constructors for parameter in each.parameters or ()}
    return any(use.kind == READ and use.name in names for use in gap.read.path[:1])


def _is_likely(code: Code, gap: Gap) -> bool:
    read, cause, rank, is_a = gap.read, gap.cause, _rank(gap), code.program.is_a
    is_ending = rank >= stages.ENDING
    if cause == why.NEVER:
        return read.stage != stages.EVENT or read.wait == LISTENER or is_a(gap.owner, *stages.COMPONENTS)
    if cause == why.SKIPPED_STAGE:
        return _is_viewless(code, gap) and is_ending and bool(may_outlive_view(code, gap.owner))
    if cause == why.TOO_LATE and rank > stages.BUILT and _has_setter_for_others(code, gap):
        return False
    if cause == why.AWAITED:
        return rank <= stages.RESUMED or (is_ending and _is_doubted(gap))
    if cause == why.FROM_OUTSIDE and is_a(gap.owner, *FRAGMENTS):
        is_retained = "etainInstance" in code.context.app.source(code.path).text
        is_reached = read.wait == LISTENER or (not read.wait and (read.stage.is_regular or read.stage.name in _CLOSING))
        is_reached |= is_a(gap.owner, *_DIALOGS) and read.stage.name == "onCreateDialog"  # a library's listener
        return is_reached and not is_retained and _is_set_by_maker(code, gap)
    if cause == ONE_PATH:
        return (rank != stages.IN_USE and gap.varies_by_user) or (is_ending and _is_doubted(gap))
    if cause in (why.ON_EVENT, why.FROM_OUTSIDE):
        return is_ending and (_is_doubted(gap) or (cause == why.ON_EVENT and is_a(gap.owner, ACTIVITY, *FRAGMENTS)))
    return True


def _has_setter_for_others(code: Code, gap: Gap) -> bool:
    setter = gap.write.path[-1].function if gap.write and len(gap.write.path) > 1 else None
    if not setter or not setter.parameters or not setter.modifiers.isdisjoint(("private", "protected", "override")):
        return False
    return any(setter.name in code.context.app.source(path).text for path in naming(code, gap.owner))


def _is_set_by_maker(code: Code, gap: Gap) -> bool:
    """And so not by a host that finds the fragment again, or by a subclass."""
    first = gap.write.path[0] if gap.write else None
    if first is None or not first.is_on_this:
        return first is not None and is_new(first.receiver)
    return first.function is not None and is_only_called_on_new(code, first.function)


def _is_doubted(gap: Gap) -> bool:
    """Whether the class asks anywhere if the field is set."""
    field = gap.field
    uses = gap.use.file.callers(field)
    if "lateinit" in field.modifiers:
        return any(use.kind == REFERENCE for use in uses)
    if any(each.safe for use in uses for each in use.result.uses):
        return True
    tests = (value for use in uses for condition in use.conditions() for value in condition.ingredients())
    pairs = (test.operands for test in tests if test.form in ("==", "!=") and any(o.null for o in test.operands))
    return any(value.origin and value.origin.member is field for pair in pairs for value in pair)
