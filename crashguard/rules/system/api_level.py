from collections.abc import Iterator

from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import CLASS, LITERAL, PARAMETER, Value
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR, Name, Select, walk
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, WARNING, Claim, Fault, Rule
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.system.shared import older_devices
from crashguard.rules.system.shared.api_needs import IN_LIBRARIES, class_level, is_supplied, marked_level, need
from crashguard.symbols import Class, Member

_ERRORS = ("java.lang.NoSuchMethodError", "java.lang.NoClassDefFoundError", "java.lang.NoSuchFieldError")
_ALWAYS_CALLED = ("onCreate", "onStart", "onResume", "onPause", "onStop", "onCreateView", "onViewCreated")
_MAX_CALLERS = 2
_MAX_NAMED = 5


def find(code: Code) -> Iterator[Claim]:
    hinted, told = set(), list[tuple[Use, int]]()
    for use, name, level in _too_new(code):
        if not (lowest := code.context.level(code.path, "minSdk")):
            continue
        if any(needed >= level and _stands_for(earlier, use) for earlier, needed in told):
            continue
        told += [] if _is_suppressed(use) else [(use, level)]
        detail = f"{name} needs API level {level}, and minSdk is `{lowest}`"
        if level <= use.state.lowest:
            severity = HINT if _is_internal(code, use.scope.owner) else WARNING
            yield use, f"{detail}, as Android calls this method whatever its annotation says", severity
        elif not _is_suppressed(use):
            yield use, detail, HINT if _is_only_said(code, use) or _is_optional(use) else WARNING
        elif use.function not in hinted:
            hinted.add(use.function)
            yield use, f"{detail}; Lint is told to ignore it, and the file checks no version", HINT


def _stands_for(earlier: Use, use: Use) -> bool:
    """Whether it would throw first, or is the other half of a pair."""
    if earlier.function is not use.function:
        return False
    is_pair = earlier.name in IN_LIBRARIES and use.name in IN_LIBRARIES
    return is_pair or (earlier.scope in use.scope and earlier.state.highest >= use.state.highest)


def _is_internal(code: Code, owner: str) -> bool:
    """A screen that only the app opens, perhaps only on newer devices."""
    if code.program.is_a(owner, *FRAGMENTS):
        return True
    entries = (each for _, each in code.context.components("activity") if owner.endswith(each.name or "?"))
    return any(each.attributes.get("android:exported") != "true" for each in entries)


def _is_optional(use: Use) -> bool:
    """Dynamic colours are mostly a setting, which only newer devices offer."""
    tested = (each.origin for each in use.tested()) if use.name in IN_LIBRARIES else ()
    return any(each and each.name != "isSystemInDarkTheme" for each in tested)


def _is_only_said(code: Code, use: Use) -> bool:
    """By the app's own @RequiresApi, where the function checks the version itself, or a class or property has it."""
    member = use.member
    if not member or not member.key:
        return False
    if any(each.type_name == "boolean" and each.form == PARAMETER for each in use.tested()):
        return True  # the caller may have checked the version
    definition = code.program.definition(member)
    nodes = walk(definition.body if definition else None)
    is_run = _has_mark(member) and member.parameters is not None
    return not is_run or any(isinstance(node, Name | Select) and node.name == "SDK_INT" for node in nodes)


def _is_suppressed(use: Use) -> bool:
    return any(scope.suppressed for scope in use.scope)


def across(context: Context) -> Iterator[Fault]:
    """The build starts to support older devices, under code that stays as it is."""
    if not context.after or not (lowering := older_devices.lowering(context)):
        return
    before, broken = context.earlier.app.project, dict[str, str]()
    for code in older_devices.likely_users(context, lowering):
        was = before.level(code.path, "minSdk")
        for use, name, level in _too_new(code) if was else ():
            was_supplied = use.member and "desugared" in use.member.modifiers and before.desugars(code.path)
            if (was_supplied or (was and was.number >= level)) and not _is_suppressed(use):
                broken.setdefault(name.strip("`"), f"API level {level}, {code.path}:{use.line + 1}")
        if len(broken) >= _MAX_NAMED:
            break
    if named := [f"`{name}` ({place})" for name, place in broken.items()][:_MAX_NAMED]:
        rest = ", and perhaps more" if len(named) == _MAX_NAMED else ""
        yield Fault("older devices", f"{lowering.what}, older devices lack {', '.join(named)}{rest}", lowering.places)


def _too_new(code: Code) -> Iterator[tuple[Use, str, int]]:
    for use in code.uses:
        level, name = need(code, use)
        if not level or (level <= use.state.lowest and not _is_only_marked(code, use, level)):
            continue
        known = code.context.app.project.level(code.path, "minSdk")
        if (known and known.number >= level) or is_supplied(code, use, level):
            continue
        if known and use.state.highest < known.number:  # a branch for devices that the app has left behind
            continue
        if level <= use.state.lowest or not _is_guarded(use, level, 0):
            yield use, name, level


def _is_only_marked(code: Code, use: Use, level: int) -> bool:
    """A lifecycle method runs on every version, though @RequiresApi or @TargetApi on it silences the build."""
    member = use.function
    if not member or member.name not in _ALWAYS_CALLED or not _has_mark(member) or use.scope.member is not member:
        return False
    if not code.program.is_a(member.owner, ACTIVITY, *FRAGMENTS, "android.app.Application") or use.tests:
        return False
    owner = code.program.find_class(member.owner)
    if not owner or _has_mark(owner):
        return False
    return not any(scope.suppressed or _implied_level(code.program, scope) >= level for scope in use.scope)


def _has_mark(declared: Member | Class) -> bool:
    return any(annotation.name in ("RequiresApi", "TargetApi") for annotation in declared.annotations)


def _is_guarded(use: Use, level: int, depth: int) -> bool:
    versions = use.versions
    if not versions or versions.start >= level or use.is_caught(*_ERRORS):
        return True
    if any(_implied_level(use.file.program, scope) >= level for scope in use.scope):
        return True
    if _is_suppressed(use) and (depth or use.file.names.summary.asks_version or use.tests):
        return True
    if any(_may_check_version(each.origin) if each.origin else _compares(each, level) for each in use.tested()):
        return True
    if any(held and _level_of(use.file, guard.result) >= level for guard, held in use.guards()):
        return True
    shown = (use.state.type_of(each.operands[0]) for each in use.tested() if each.form == "is")
    if any(known and class_level(use.file.program, known.name) >= level for known in shown):
        return True
    if any(_level_of(use.file, each) >= level for each in use.arguments if each.form != LITERAL and not each.null):
        return True  # the fault lies where that was made
    function = use.function
    if not function or "override" in function.modifiers or depth >= _MAX_CALLERS:
        return False
    callers = use.file.callers(function)
    return bool(callers) and all(_is_guarded(call, level, depth + 1) for call in callers)


def _level_of(flow: FileFlow, value: Value) -> int:
    """Below which there is no such object."""
    return max(class_level(flow.program, value.type_name), marked_level(flow, value.type_name))


def _is_sdk(value: Value) -> bool:
    return value.origin is not None and value.origin.name == "SDK_INT"


def _compares(test: Value, level: int) -> bool:
    """A number with this level or a later version's name, as where an app has SDK_INT injected."""
    if test.form not in ("<", "<=", ">", ">=") or any(_is_sdk(each.defined) for each in test.operands):
        return False
    named = (each for each in test.operands if each.origin and each.origin.is_on("android.os.Build.VERSION_CODES"))
    later = any(isinstance(each.constant, int) and each.constant >= level - 1 for each in named)
    return later or any(each.constant == level for each in test.operands)


def _may_check_version(test: Use) -> bool:
    """A helper that we cannot see through: one marked as a check, or a library's that has no object to ask about."""
    if test.member and any(annotation.name == "ChecksSdkIntAtLeast" for annotation in test.member.annotations):
        return test.member.key > 0
    if test.name == "isDynamicColorAvailable":
        return True
    is_free = not test.receiver or test.receiver.form == CLASS
    return not test.member and is_free and all(argument.constant is not None for argument in test.arguments)


def _implied_level(program: Program, scope: Scope) -> int:
    """Code cannot run before its superclass, the method that it overrides or the classes that it is given exist."""
    if scope.kind in ("class", "object"):
        return class_level(program, scope.owner)
    levels = [class_level(program, parameter.type_name) for parameter in scope.parameters]
    if (member := scope.member) and member.parameters is not None and member.name != CONSTRUCTOR:
        inherited = [each for each in program.members(member.owner, member.name) if not each.key]
        overridden = [each for each in inherited if len(each.parameters or ()) == len(member.parameters)]
        levels.append(max((each.since for each in overridden), default=0))
    return max(levels, default=0)


RULE = Rule(
    name="api-level",
    severity="warning",
    exception="NoSuchMethodError or NoClassDefFoundError",
    about="A class or method of a later Android than the app's minSdk is used with no version check. A change "
    "that lowers minSdk, or turns desugaring off, is told which calls it breaks.",
    cure="Check Build.VERSION.SDK_INT first, or use the AndroidX compatibility class.",
    in_code=find,
    in_app=across,
    reads_min_sdk=True,
)
