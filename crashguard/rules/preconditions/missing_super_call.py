from collections.abc import Iterator
from itertools import takewhile

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import CALL, REFERENCE, Use
from crashguard.code.flow.value import FUNCTION, Value
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.symbols import Member

_BUNDLE = ("android.os.Bundle",)
_Overrides = dict[str, tuple[str, ...]]  # by name, the types that its one parameter may have; none if it has none
_BOTH: _Overrides = {"onCreate": _BUNDLE, "onStart": (), "onResume": (), "onPause": (), "onStop": (), "onDestroy": ()}
_OF_ACTIVITY: _Overrides = _BOTH | {
    "onRestart": (),
    "onPostCreate": _BUNDLE,
    "onPostResume": (),
    "onConfigurationChanged": ("android.content.res.Configuration",),
}
_OF_FRAGMENT: _Overrides = _BOTH | {
    "onAttach": ("android.content.Context", "android.app.Activity"),
    "onDetach": (),
    "onDestroyView": (),
    "onActivityCreated": _BUNDLE,
    "onViewStateRestored": _BUNDLE,
}
_CHECKED = {ACTIVITY: _OF_ACTIVITY} | dict.fromkeys(FRAGMENTS, _OF_FRAGMENT)
# They all set one flag, so any of them satisfies the check.
_MARKING = {*_OF_ACTIVITY, *_OF_FRAGMENT, "onLowMemory", "onTrimMemory", "onInflate"}
_OF_VIEW = {  # the calls that do instead
    "onMeasure": ("setMeasuredDimension",),
    "onSaveInstanceState": ("onRestoreInstanceState",),
    "onRestoreInstanceState": ("onSaveInstanceState",),
}
_ENDING = ("throw", "exit", "exitProcess", "killProcess", "TODO", "error")
_MAX_DEPTH = 3


def find(code: Code) -> Iterator[Claim]:
    for function in code.functions:
        member = function.scope.member
        if member and "override" in member.modifiers and member.name not in _MARKING:
            yield from _other_overrides(code, function, member)
        if not member or member.name not in _MARKING or not _is_checked(code, member):
            continue
        definition = code.program.definition(member)
        if not definition or not definition.body:
            continue
        if any(
            lines.start < definition.lines.stop and definition.lines.start < lines.stop
            for lines in code.flow.syntax.unread
        ):
            continue
        name = f"`{member.owner.rpartition('.')[2]}`.{member.name}"
        calls = [use for use in function.uses if use.name in _ENDING or _marks(code, use, 0)]
        skip = _way_past(function, calls)
        if skip and any(map(_may_take_over, skip.tested())):
            continue
        if not calls:
            yield line_of(definition.name_at), f"{name} does not call super.{member.name}"
        elif skip:
            yield skip, f"{name} can return without calling super.{member.name}", WARNING


def _other_overrides(code: Code, function: Function, member: Member) -> Iterator[Claim]:
    if any(use.name in (member.name, *_ENDING) for use in function.uses):
        return
    program, name = code.program, f"`{member.owner.rpartition('.')[2]}.{member.name}`"
    if not (definition := program.definition(member)) or not definition.body or code.flow.syntax.unread:
        return
    line, inherited = line_of(definition.name_at), program.members(member.owner, member.name)[1:]
    if member.name in _OF_VIEW and program.is_a(member.owner, "android.view.View"):
        helpers = (use for use in function.uses if use.kind == CALL and (not use.member or use.member.key))
        may_delegate = any(use.is_on_this or _may_take_over(use.result) for use in helpers)
        if not may_delegate and not any(use.name in _OF_VIEW[member.name] for use in function.uses):
            yield line, f"{name} does not call its super method, and View checks for what that does", WARNING
    elif any(each.key and each.owner != member.owner and _asks_for_super(each) for each in inherited):
        yield line, f"{name} leaves out a super method that is marked @CallSuper, and may set something up", HINT


def _asks_for_super(member: Member) -> bool:
    return any(annotation.name == "CallSuper" for annotation in member.annotations)


def _way_past(function: Function, calls: list[Use]) -> Use | None:
    """A return before the first of the calls, or the only one if it is in a branch."""
    for use in takewhile(lambda use: use not in calls, function.uses):
        if use.name == "return" and not use.state.dead and use.scope.nearest("function", "lambda") is function.scope:
            return use
    if len(calls) == 1 and calls[0].name not in _ENDING and calls[0].scope.kind == "if":
        return calls[0] if calls[0].scope.nearest("function", "lambda") is function.scope else None
    return None


def _may_take_over(condition: Value) -> bool:
    """A helper that is handed the screen may make the call for it, or end the process."""
    call = condition.origin
    if not call or call.kind != CALL or (call.member and not call.member.key):
        return False
    return bool(call.arguments) and any(value.form in ("this", FUNCTION) for value in call.inputs)


def _is_checked(code: Code, member: Member) -> bool:
    overrides = next((each for base, each in _CHECKED.items() if code.program.is_a(member.owner, base)), {})
    if member.name not in overrides or member.parameters is None or member.receiver:
        return False
    given = [parameter.type.name for parameter in member.parameters]
    if given not in ([[name] for name in overrides[member.name]] or [[]]):
        return False
    return member.name != "onConfigurationChanged" or _handles_changes(code, member.owner)


def _handles_changes(code: Code, owner: str) -> bool:
    """Otherwise Android makes the activity anew, and does not tell it of the change."""
    context = code.context
    for path, parsed in context.manifests:
        for element in parsed:
            if element.tag == "activity" and element.attributes.get("android:configChanges"):
                name = context.component_class(path, element.attributes.get("android:name", ""))
                if code.program.is_a(name, owner):
                    return True
    return False


def _marks(code: Code, use: Use, depth: int) -> bool:
    """Whether the call may reach one of the platform's lifecycle methods."""
    member = use.member
    if use.kind not in (CALL, REFERENCE) or not use.is_on_this or not use.receiver:
        return False
    if use.name in _MARKING and (use.receiver.name == "super" or not member or not member.key):
        return True
    function = body_of(code.flow.analysis, member) if depth < _MAX_DEPTH else None
    return function is not None and any(_marks(code, inner, depth + 1) for inner in function.uses)


RULE = Rule(
    name="missing-super-call",
    severity="error",
    exception="SuperNotCalledException",
    about="An activity or fragment overrides a lifecycle method and does not call its super method. Android "
    "checks that it did.",
    cure="Call the super method.",
    in_code=find,
    throws_later=True,
    source="android.app.Activity.performStart, performResume, performPause and performStop; ActivityThread for the "
    "rest; android.app.Fragment's perform methods",
)
