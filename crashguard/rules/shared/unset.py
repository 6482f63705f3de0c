"""What to say about a field that may be unset, how loudly, and under which rule."""

from collections.abc import Iterator

from crashguard.code.flow.use import REFERENCE
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.findings.rule import HINT, WARNING, Claim, Severity
from crashguard.rules.shared import initialisation as why
from crashguard.rules.shared import stages
from crashguard.rules.shared.fields import INJECTED, LATE, manner_of
from crashguard.rules.shared.initialisation import Gap, gaps
from crashguard.rules.shared.life import LISTENER
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS

IN_USE, IN_TEARDOWN, ON_RECREATION = "in use", "in teardown", "on recreation"
_Verdict = tuple[Gap, str, Severity]


def claims(code: Code, kind: str) -> Iterator[Claim]:
    return ((gap.use, detail, severity) for gap, detail, severity in _verdicts(code) if _kind(code, gap) == kind)


@remembered
def _verdicts(code: Code) -> list[_Verdict]:
    """A method gets one for each cause, since its first throw hides the rest, and a field at most two hints."""
    found: dict[tuple[object, ...], _Verdict] = {}
    hinted: list[int] = []
    for gap in sorted(gaps(code), key=lambda gap: (bool(gap.read.wait), gap.read.position)):
        key = (gap.field.owner, gap.read.title, gap.cause, gap.write.title if gap.write else gap.field.key)
        if (
            key not in found
            and (severity := _severity(code, gap))
            and (severity == WARNING or hinted.count(gap.field.key) < 2)
        ):
            found[key] = gap, f"`{gap.field.name}` is needed in {gap.read.title}, but {_cause(code, gap)}", severity
            hinted.append(gap.field.key)
    return list(found.values())


def _kind(code: Code, gap: Gap) -> str:
    is_fragment = code.program.is_a(gap.owner, *FRAGMENTS)
    if gap.cause == why.FIRST_START or (gap.cause == why.FROM_OUTSIDE and is_fragment):
        return ON_RECREATION
    return IN_TEARDOWN if not gap.read.wait and gap.read.stage.rank >= stages.ENDING else IN_USE


def _cause(code: Code, gap: Gap) -> str:
    if gap.write is None:
        return "nothing sets it"
    writer = gap.write.title
    if gap.cause == why.TOO_LATE and manner_of(code, gap.field) == INJECTED:
        return "it is not injected yet"
    if gap.cause == why.FROM_OUTSIDE and _kind(code, gap) == ON_RECREATION:
        return f"only {writer} sets it, which does not run when Android recreates the fragment"
    return {
        why.TOO_LATE: "it is only set further down"
        if writer == gap.read.title
        else f"it is only set later, in {writer}",
        why.AWAITED: f"it is set in the callback {writer}, which may not have come yet",
        why.FROM_OUTSIDE: f"only a call of {writer} sets it",
        why.ON_EVENT: f"only {writer} sets it, which need not have run",
        why.SKIPPED_STAGE: f"it is set in {writer}, which need not have run by then",
        why.FINISHED: f"{writer} can finish without setting it",
        why.FIRST_START: "it is only set when there is no saved state",
        why.ONE_PATH: f"{writer} sets it on one path only",
    }[gap.cause]


def _severity(code: Code, gap: Gap) -> Severity | None:
    read, cause, is_a = gap.read, gap.cause, code.program.is_a
    owner, rank = gap.owner, stages.IN_USE if read.wait else read.stage.rank
    is_starting, is_ending = rank < stages.IN_USE, rank >= stages.ENDING
    is_component, is_fragment = is_a(owner, *stages.COMPONENTS), is_a(owner, *FRAGMENTS)
    if cause == why.NEVER:
        is_reached = read.stage != stages.EVENT or read.wait == LISTENER or is_component
        return WARNING if is_reached else HINT if manner_of(code, gap.field) == LATE else None
    if cause in (why.TOO_LATE, why.FIRST_START):
        return WARNING if gap.is_plain or rank <= stages.BUILT or cause == why.FIRST_START else HINT
    if cause == why.FINISHED:
        return (WARNING if gap.is_plain else HINT) if read.stage.name == "onDestroy" and not read.wait else None
    if cause == why.SKIPPED_STAGE:
        is_viewless = is_fragment and read.stage.after == stages.CREATED and read.stage.name != "onHiddenChanged"
        if is_viewless and not _can_be_stacked(code, owner):
            return None
        return WARNING if is_viewless and gap.is_plain else HINT
    if cause == why.AWAITED:
        is_sure = (is_starting and rank <= stages.RESUMED) or (is_ending and _is_doubted(gap))
        return WARNING if is_sure and gap.is_plain else HINT
    if cause == why.FROM_OUTSIDE and is_fragment:
        is_retained = "etainInstance" in code.context.app.source(code.path).text
        is_sure = not read.wait and read.stage.is_regular and gap.is_plain and not is_retained
        return WARNING if is_sure and gap.write and gap.write.path else HINT
    if cause == why.ONE_PATH:
        if is_ending or (is_starting and manner_of(code, gap.field) == LATE):
            return WARNING if gap.is_plain and (_is_doubted(gap) or gap.varies_by_user) else HINT
        return WARNING if is_starting and gap.varies_by_user and gap.is_plain else HINT
    if is_ending:
        return (
            WARNING
            if gap.is_plain and (_is_doubted(gap) or (cause == why.ON_EVENT and is_a(owner, ACTIVITY, *FRAGMENTS)))
            else HINT
        )
    return HINT


def _can_be_stacked(code: Code, owner: str) -> bool:
    """A dialog is not kept on the back stack without its view."""
    return not code.program.is_a(owner, "androidx.fragment.app.DialogFragment", "android.app.DialogFragment")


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
