"""What a fragment can do only while it is attached."""

from crashguard.code.flow.moments import HOST, OWNER
from crashguard.code.flow.use import CALL, Use
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.back_stack import weighed
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.dereferences import NULL_POINTER, dereferenced
from crashguard.rules.shared.lateness import SLOW, SOON, Wait, off_main_thread
from crashguard.rules.shared.lifecycle import ATTACHED, FRAGMENTS, ILLEGAL_STATE
from crashguard.rules.shared.surroundings import is_guarded
from crashguard.rules.shared.waits import Waits

_THROWING = (
    *("requireActivity", "requireContext", "getString", "getText", "getResources", "startActivity", "requireHost"),
    *("getParentFragmentManager", "getChildFragmentManager", "requireFragmentManager", "requireParentFragment"),
    *("startActivityForResult", "requestPermissions", "findNavController", "getLayoutInflater", "setFragmentResult"),
    *("getLoaderManager", "dismissAllowingStateLoss"),
)
_NULLABLE = ("getActivity", "getContext", "getFragmentManager")
_STOPS = ("cancel", "dispose", "clear", "unsubscribe", "interrupt", "removeCallbacks", "removeCallbacksAndMessages")
_MAX_HELPER_LINES = 15


@remembered
def late_needs(code: Code) -> list[tuple[Use, str, Wait]]:
    """For each callback the first call that needs the host, as the use at which it throws."""
    hosts = [call for call in code.calls(FRAGMENTS, *_NULLABLE) if _is_kept(call)]
    needs = [(call, call) for call in code.calls(FRAGMENTS, *_THROWING) if _is_kept(call) and not _is_own(call)]
    needs += dereferenced(code, hosts)
    needs += [(call, use) for call in hosts for use in call.result.uses if _needs_value(use, call)]
    if any(code.program.is_a(name, *FRAGMENTS) for name in code.classes):
        needs += [(use, use) for use in code.uses if use.is_on_this and _is_own(use) and _is_elsewhere(use)]
    waits, found = Waits(code, OWNER, ATTACHED, ILLEGAL_STATE), {}
    for call, use in sorted(needs, key=lambda need: need[1].order):
        if not (wait := waits.before(call)) or (wait.scope, use.function) in found:
            continue
        if call is not use and is_guarded(use, ATTACHED):
            continue
        if call is use and _is_own(call) and not (wait.grade >= SOON and _helper_needs_host(call)):
            continue
        wait = off_main_thread(use, wait)
        if wait.grade == SLOW and ((not call.is_on_this and _calls_off_work(call)) or _makes_do_with_null(use, call)):
            wait = wait.at_most(SOON)
        detail = f"`{call.name}()` is used {wait.text}, so the fragment may be detached"
        found[wait.scope, use.function] = use, detail, weighed(code, use, wait) if wait.until == HOST else wait
    return list(found.values())


def _calls_off_work(use: Use) -> bool:
    """In a class that holds a fragment, this may be in any method, which the fragment calls as it ends."""
    return any(use.file.uses_named(name) for name in _STOPS)


def _makes_do_with_null(use: Use, host: Use) -> bool:
    """Whether the app's function tests the host, or only keeps it."""
    if host.result not in use.arguments or not use.member or not use.member.key:
        return False
    given = next((p for p, value in zip(use.parameters, use.arguments, strict=False) if value is host.result), None)
    definition = use.file.program.definition(use.member)
    if not given or given.type.nullable is False:
        return given is None
    if not definition or not definition.body or use.name == t.CONSTRUCTOR:
        return True
    tests = (
        node for node in t.walk(definition.body) if isinstance(node, t.Operation) and node.operator in ("==", "!=")
    )
    return any(isinstance(each, t.Name) and each.name == given.name for test in tests for each in test.operands)


def _is_kept(call: Use) -> bool:
    """Whether the fragment is this one, or one that this object holds."""
    source = call.receiver.origin if call.receiver else None
    return call.is_on_this or bool(source and source.kind == "read" and source.is_on_this and not call.safe)


def _is_own(use: Use) -> bool:
    return bool(use.member and use.member.key)


def _is_elsewhere(use: Use) -> bool:
    member = use.member
    if not member or (use.kind != CALL and "computed" not in member.modifiers) or not use.is_on(*FRAGMENTS):
        return bool(member and member.receiver and member.receiver.name in FRAGMENTS)
    return use.file.program.file_of(member) is not use.file.names


def _helper_needs_host(call: Use) -> bool:
    """Whether a short function of a base class, or an extension, asks for the host before it tests anything."""
    definition = call.file.program.definition(call.member) if call.member else None
    body = (
        body_of(call.file.analysis, call.member) if definition and len(definition.lines) <= _MAX_HELPER_LINES else None
    )
    asking = (use for use in (body.uses if body else ()) if use.name in _THROWING and use.is_on(*FRAGMENTS))
    return any(use.file is not call.file and not use.tests and use.scope.member and not use.safe for use in asking)


def _needs_value(use: Use, host: Use) -> bool:
    """Whether it is cast to a type that excludes null, or given to a function that takes none."""
    if use.kind == "cast":
        is_refused = bool(use.result.type and use.result.type.nullable is False)
    else:
        given = zip(use.parameters, use.arguments, strict=False)
        takers = [parameter.type for parameter, value in given if value.key == host.result.key]
        is_refused = use.kind == CALL and any(each.name.startswith("android") and not each.nullable for each in takers)
    return is_refused and use.is_null(host.result) is not False and not use.is_caught(NULL_POINTER)
