from collections.abc import Iterator

from crashguard.code.flow.use import REFERENCE, WRITE, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import always_runs, clearings, entries, method_name, own_field
from crashguard.symbols import Member

_CREATION = ("<init>", "<block>", "onAttach", "onCreate")
_WITH_VIEW = (*_CREATION, "onCreateView", "onViewCreated", "onActivityCreated")
# What has run for certain before each. A fragment on the back stack is saved and destroyed without ever having a view.
_AFTER = {
    "onPause": (*_WITH_VIEW, "onStart", "onResume"),
    "onStop": (*_WITH_VIEW, "onStart"),
    "onDestroyView": _WITH_VIEW,
    "onSaveInstanceState": _CREATION,
    "onDestroy": _CREATION,
    "onDetach": _CREATION,
}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    reads = [use for use in code.uses if own_field(use) and method_name(use) in _AFTER]
    reads = [use for use in reads if use.is_in(ACTIVITY, "android.app.Service", *FRAGMENTS)]
    late = [read for read in reads if read.member and "lateinit" in read.member.modifiers]
    needs = [(read, read) for read in late if not _is_initialised(read)]
    seen = set()
    for read, use in [*needs, *dereferenced(code, [read for read in reads if read not in late])]:
        method = method_name(read)
        if read.member and (read.member.key, method) not in seen:
            seen.add((read.member.key, method))
            if _is_doubted(read, read.member) and not _is_set(read, read.member, _AFTER[method]):
                yield use, f"`{read.name}` may be unset in {method}"


def _is_initialised(read: Use) -> bool:
    asked = (guard.receiver.origin for guard, truth in read.guards() if truth and guard.receiver)
    if any(each and each.kind == REFERENCE for each in asked) or not read.result.uses:  # no uses: it was just assigned
        return True
    return read.is_caught("kotlin.UninitializedPropertyAccessException", "java.lang.RuntimeException")


def _is_doubted(read: Use, field: Member) -> bool:
    """Whether the class asks anywhere if the field is set."""
    uses = read.file.callers(field)
    if "lateinit" in field.modifiers:
        return any(use.kind == REFERENCE for use in uses)
    if any(each.safe for use in uses for each in use.result.uses):
        return True
    tests = (value for use in uses for condition in use.conditions() for value in condition.ingredients())
    pairs = (test.operands for test in tests if test.form in ("==", "!=") and any(o.null for o in test.operands))
    return any(value.origin and value.origin.member is field for pair in pairs for value in pair)


def _is_set(read: Use, field: Member, methods: tuple[str, ...]) -> bool:
    if any(method_name(each) != method_name(read) for each in clearings(read, field)):
        return False
    initial = read.file.analysis.result_of(field)
    if initial and initial.null is False:
        return True
    writes = (use for use in read.file.callers(field) if use.kind == WRITE and always_runs(use))
    return any(method_name(entry) in methods and always_runs(entry) for write in writes for entry in entries(write))


RULE = Rule(
    name="null-in-teardown",
    severity="warning",
    exception="NullPointerException or UninitializedPropertyAccessException",
    about="A teardown method uses a field that the class elsewhere treats as possibly unset.",
    cure="Check the field first.",
    in_code=find,
)
