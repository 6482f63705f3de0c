from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import NULL_POINTER, dereferenced
from crashguard.rules.shared.lifecycle import ATTACHED, FRAGMENTS, goes_with_view, late_callback
from crashguard.rules.shared.surroundings import is_guarded, neighbours, own_field
from crashguard.symbols import Member

_BINDINGS = ("androidx.viewbinding.ViewBinding", "androidx.databinding.ViewDataBinding")
_FORCING = ("!!", "requireNotNull", "checkNotNull", "requireNonNull")
_PAUSING = ("repeatOnLifecycle", "flowWithLifecycle", "whenStarted", "whenResumed")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    if not any(code.program.is_a(name, *FRAGMENTS) for name in code.classes):
        return
    own = [use for use in code.uses if use.is_on_this and use.member and use.member.key and not use.arguments]
    late = {use: scope for use in own if use.is_in(*FRAGMENTS) and (scope := late_callback(use) or _resumed(use))}
    fields = [use for use in late if (field := own_field(use)) and goes_with_view(use, field)]
    # An accessor is judged where it is called.
    fields = [use for use in fields if not (use.function and _forced_field(code, use.function))]
    needs = [(read, use, read.name) for read, use in dereferenced(code, fields)]
    needs += [(use, use, name) for use in late if use.member and (name := _insists_on(code, use, use.member))]
    seen = set()
    for read, use, name in sorted(needs, key=lambda need: need[1].order):
        if late[read] not in seen and not is_guarded(use, {**ATTACHED, name: True}):
            seen.add(late[read])
            if not use.is_caught(NULL_POINTER):
                yield use, f"`{read.name}` is used in `{late[read].name}`, when the view may be destroyed"


def _insists_on(code: Code, use: Use, member: Member) -> str:
    """For an accessor that throws once the view is gone, the name of what holds the binding."""
    definition = code.program.definition(member)
    body = definition.body if definition else None
    if isinstance(body, t.Call) and body.form == "delegate":
        names = (code.flow.names.find_class(n.name, member.owner) for n in t.walk(body) if isinstance(n, t.Name))
        is_binding = any(code.program.is_a(name, *_BINDINGS) for name in [use.result.type_name, *names] if name)
        is_lazy = isinstance(body.receiver, t.Call) and body.receiver.name == "lazy"
        return member.name if is_binding and not is_lazy else ""
    return _forced_field(code, member)


def _forced_field(code: Code, member: Member) -> str:
    if member.parameters is None and "computed" not in member.modifiers:
        return ""
    result = code.flow.analysis.result_of(member)
    read = result.origin if result else None
    if read and (field := own_field(read)) and goes_with_view(read, field):
        is_forced = any(each.name in _FORCING for each in read.result.uses)
        return field.name if is_forced else ""
    return ""


def _resumed(use: Use) -> Scope | None:
    """The coroutine of the fragment's own scope, which outlives its view, if it has been suspended before the use."""
    for scope in use.scope:
        for call in scope.calls:
            source = call.receiver.origin if call.name == "launch" and call.receiver else None
            if source and source.name == "lifecycleScope" and source.is_on_this:
                earlier = [each for each in neighbours(use) if each.order < use.order and scope in each.scope]
                waits = any(each.member and "suspend" in each.member.modifiers for each in earlier)
                return scope if waits and not any(each.name in _PAUSING for each in earlier) else None
    return None


RULE = Rule(
    name="binding-after-destroy",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="A fragment sets its view binding to null when the view goes, and uses it in a callback that can run later.",
    cure="Return early if the binding is null, or tie the work to viewLifecycleOwner.",
    in_code=find,
)
