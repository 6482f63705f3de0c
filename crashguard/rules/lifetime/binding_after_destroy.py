from collections.abc import Iterator

from crashguard.code.flow.moments import VIEW
from crashguard.code.flow.use import Use
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.back_stack import may_outlive_view, weighed
from crashguard.rules.shared.branching import asks_own_state
from crashguard.rules.shared.dereferences import NULL_POINTER, dereferenced
from crashguard.rules.shared.lateness import first_claims, off_main_thread
from crashguard.rules.shared.lifecycle import ATTACHED, FRAGMENTS, goes_with_view
from crashguard.rules.shared.surroundings import clearings, entries, is_guarded, method_name, neighbours, own_field
from crashguard.rules.shared.waits import Waits
from crashguard.symbols import Member

_BINDINGS = ("androidx.viewbinding.ViewBinding", "androidx.databinding.ViewDataBinding")
_FORCING = ("!!", "requireNotNull", "checkNotNull", "requireNonNull")
_MAX_ACCESSOR_LINES = 6
_AFTERWARDS = ("onDestroy", "onDetach", "onSaveInstanceState")


def find(code: Code) -> Iterator[Claim]:
    if not any(code.program.is_a(name, *FRAGMENTS) for name in code.classes):
        return
    waits: dict[str, Waits] = {}
    late = []
    seen: set[object] = set()
    for read, use, holder in sorted(_needs(code), key=lambda need: need[1].order):
        answers = {**ATTACHED, holder: True}
        if use.function not in seen and (early := _in_teardown(code, read, use, holder, answers)):
            seen.add(use.function)
            yield early
        if wait := waits.setdefault(holder, Waits(code, VIEW, answers, NULL_POINTER)).before(read):
            detail = f"`{read.name}` is used {wait.text}, so the view may be destroyed"
            late.append((use, detail, off_main_thread(use, weighed(code, use, wait))))
    yield from first_claims(late)


def _needs(code: Code) -> Iterator[tuple[Use, Use, str]]:
    """Each read of something that goes with the view, the use at which it throws, and the name of what holds it."""
    own = [use for use in code.uses if use.is_on_this and use.member and use.member.key and not use.arguments]
    holders: dict[Member, str] = {}
    fields = list(code.calls(FRAGMENTS, "getView"))
    for use in own:
        if (member := use.member) and use.is_in(*FRAGMENTS):
            if member not in holders:
                holders[member] = _insists_on(code, use, member)
            if holders[member]:
                yield use, use, holders[member]
            elif own_field(use) and _is_cleared(use, member):
                fields.append(use)
    # An accessor is judged where it is called.
    fields = [use for use in fields if use.is_on_this and not (use.function and _forced_field(code, use.function))]
    yield from ((read, use, read.name) for read, use in dereferenced(code, fields))
    calls = code.calls(FRAGMENTS, "requireView", "getViewLifecycleOwner")
    yield from ((call, call, "getView") for call in calls if call.is_on_this)


def _in_teardown(code: Code, read: Use, use: Use, holder: str, answers: dict[str, bool]) -> Claim | None:
    for entry in entries(read):
        name = method_name(entry)
        if name == "onDestroyView" and holder != read.name and entry.is_in(*FRAGMENTS):
            fields = (each for each in entry.file.program.members(entry.scope.owner, holder) if each.parameters is None)
            writes = (write for field in fields for write in clearings(entry, field) if write.scope.member)
            if any(write.function is entry.function and write.order < entry.order for write in writes):
                return use, f"`{read.name}` is used after `onDestroyView` has set `{holder}` to null"
        is_inherited = read.member is not None and read.file.program.file_of(read.member) not in (None, read.file.names)
        if is_inherited and holder != read.name and name in ("onDestroyView", "onCreate") and not any(read.tested()):
            if name == "onCreate":
                return use, f"`{read.name}` is used in `onCreate`, before the fragment has a view"
            if _follows_clearing_super(entry, read):
                return use, f"`{read.name}` is used after `onDestroyView` has set `{holder}` to null"
        if (
            name in _AFTERWARDS
            and read.name != "getView"
            and not is_guarded(use, answers)
            and not use.is_caught(NULL_POINTER)
        ):
            is_sure = entry is read or not any(read.conditions())
            if name == "onSaveInstanceState":  # only a fragment that has been left behind is saved without its view
                is_sure = not any(map(asks_own_state, (entry, read))) and bool(
                    may_outlive_view(code, entry.scope.owner)
                )
            severity = WARNING if is_sure else HINT
            return use, f"`{read.name}` is used in `{name}`, which can follow the end of the view", severity
    return None


def _follows_clearing_super(entry: Use, read: Use) -> bool:
    supers = (use for use in neighbours(entry) if use.name == "onDestroyView" and use.order < entry.order)
    return any(use.member and use.member.key for use in supers) and not read.is_caught(NULL_POINTER)


def _is_cleared(use: Use, field: Member) -> bool:
    if any(annotation.name == "BindView" for annotation in field.annotations):
        return any(method_name(call) == "onDestroyView" for call in use.file.uses_named("unbind"))
    if use.result.null is False or "final" in field.modifiers or not (home := use.file.program.file_of(field)):
        return False
    if home is use.file.names:
        return goes_with_view(use, field)
    if not use.file.program.is_a(use.result.type_name or "?", *_BINDINGS):
        return False
    writes = use.file.analysis.file(home.path).writes(field)
    return any(write.arguments[0].null and method_name(write) == "onDestroyView" for write in writes)


def _insists_on(code: Code, use: Use, member: Member) -> str:
    """For an accessor that throws once the view is gone, the name of what holds the binding."""
    is_binding = code.program.is_a(use.result.type_name or "?", *_BINDINGS)
    if code.program.file_of(member) is not code.flow.names and use.result.type and not is_binding:
        return ""
    definition = code.program.definition(member)
    body = definition.body if definition else None
    if isinstance(body, t.Call) and body.form == "delegate":
        names = (code.flow.names.find_class(n.name, member.owner) for n in t.walk(body) if isinstance(n, t.Name))
        is_binding = is_binding or any(code.program.is_a(name, *_BINDINGS) for name in names if name)
        is_lazy = isinstance(body.receiver, t.Call) and body.receiver.name == "lazy"
        return member.name if is_binding and not is_lazy else ""
    return _forced_field(code, member)


def _forced_field(code: Code, member: Member) -> str:
    if member.parameters or (member.parameters is None and "computed" not in member.modifiers):
        return ""
    definition = code.program.definition(member)
    result = (
        code.flow.analysis.result_of(member) if definition and len(definition.lines) <= _MAX_ACCESSOR_LINES else None
    )
    read = result.origin if result else None
    if read and (field := own_field(read)) and goes_with_view(read, field):
        is_forced = any(each.name in _FORCING or each.kind == "cast" for each in read.result.uses)
        return field.name if is_forced else ""
    return ""


RULE = Rule(
    name="binding-after-destroy",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="A fragment sets its view binding to null when the view goes, and uses it in a callback that can run later.",
    cure="Return early if the binding is null, or tie the work to viewLifecycleOwner.",
    in_code=find,
)
