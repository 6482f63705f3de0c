from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import CLASS, LITERAL
from crashguard.code.names.file_names import FileNames
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR, ClassTree, Definition
from crashguard.facts.platform import find_class
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.shared import older_devices
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.symbols import PRIMITIVES, Class, Member

_ERRORS = ("java.lang.NoSuchMethodError", "java.lang.NoClassDefFoundError", "java.lang.NoSuchFieldError")
_SHADOWING = ("removeFirst", "removeLast")  # with compileSdk 35 they take the place of Kotlin's extensions
_ALWAYS_CALLED = ("onCreate", "onStart", "onResume", "onPause", "onStop", "onCreateView", "onViewCreated")
_MAX_CALLERS = 2
_MAX_NAMED = 5


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for use, name, level in _too_new(code):
        if lowest := code.context.level(code.path, "minSdk"):
            why = ", as Android calls this method whatever its annotation says" if level <= use.state.lowest else ""
            yield use, f"{name} needs API level {level}, and minSdk is `{lowest}`{why}"


def across(context: Context) -> Iterator[Fault]:
    """The build starts to support older devices, under code that stays as it is."""
    if not context.after or not (lowering := older_devices.lowering(context)):
        return
    before, broken = context.earlier.app.project, dict[str, str]()
    for code in older_devices.likely_users(context, lowering):
        was = before.level(code.path, "minSdk")
        for use, name, level in _too_new(code) if was else ():
            was_supplied = use.member and "desugared" in use.member.modifiers and before.desugars(code.path)
            if was_supplied or (was and was.number >= level):
                broken.setdefault(name.strip("`"), f"API level {level}, {code.path}:{use.line + 1}")
        if len(broken) >= _MAX_NAMED:
            break
    if named := [f"`{name}` ({place})" for name, place in broken.items()][:_MAX_NAMED]:
        rest = ", and perhaps more" if len(named) == _MAX_NAMED else ""
        yield Fault("older devices", f"{lowering.what}, older devices lack {', '.join(named)}{rest}", lowering.places)


def _too_new(code: Code) -> Iterator[tuple[Use, str, int]]:
    for use in code.uses:
        level, name = _need(code, use)
        if not level or (level <= use.state.lowest and not _is_only_marked(code, use, level)):
            continue
        known = code.context.app.project.level(code.path, "minSdk")
        if (known and known.number >= level) or _is_supplied(code, use, level):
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


def _need(code: Code, use: Use) -> tuple[int, str]:
    """The API level without which it fails, and what has that level."""
    member, needs = use.member, [(0, "")]
    if member and member.key:
        needs.append((_required(code, use, member), f"`{use.title}`"))
    elif member and member.since and not _is_inlined(member) and "backported" not in member.modifiers:
        level = min(each.since for each in (member, *use.rivals))
        is_instance = use.receiver and use.receiver.form != CLASS and "static" not in member.modifiers
        # Where a class is missing there is no instance of it: the fault lies where one is asked for.
        if not (is_instance and use.receiver and _class_level(code.program, use.receiver.type_name) >= level):
            owner = ".".join(part for part in member.owner.split(".") if not part.islower())
            needs.append((level, owner if use.name == CONSTRUCTOR else f"{owner}.{use.name}"))
    for argument in use.arguments:
        if argument.form == LITERAL and argument.name.startswith("android.") and (named := find_class(argument.name)):
            needs.append((named.since, named.name.rpartition(".")[2]))
    return max(needs)


def _is_inlined(member: Member) -> bool:
    is_plain = member.type is not None and (member.type.name in PRIMITIVES or member.type.name == "java.lang.String")
    return member.value is not None or (member.parameters is None and is_plain and "static" in member.modifiers)


def _required(code: Code, use: Use, member: Member) -> int:
    """By the app's own @RequiresApi."""
    program = code.program
    marked: list[tuple[FileNames | None, Definition | ClassTree | None]] = []
    if _is_marked(member) and member.value is None and "const" not in member.modifiers:
        marked.append((program.file_of(member), program.definition(member)))
    loads_class = use.name == CONSTRUCTOR or (use.kind == CALL and use.receiver and use.receiver.form == CLASS)
    if loads_class and (owner := program.find_class(member.owner)) and _is_marked(owner):
        marked.append(program.class_tree(member.owner) or (None, None))
    levels = [
        value.operands[0].constant
        for home, declared in marked
        if home and declared
        for _, value in code.flow.analysis.file(home.path).annotations(member.owner, declared, "RequiresApi")
        if value.operands
    ]
    return max((level for level in levels if isinstance(level, int)), default=0)


def _is_marked(declared: Member | Class) -> bool:
    return any(annotation.name == "RequiresApi" for annotation in declared.annotations)


def _class_level(program: Program, name: str) -> int:
    """Below which the class cannot be loaded. An interface that it implements does not count: D8 stubs those."""
    ancestors = filter(None, map(find_class, program.ancestors(name or "?")))
    # A class of the platform may be older than the superclass that it has today.
    nearest = next((each for each in ancestors if each.kind != "interface" or each.name == name), None)
    return nearest.since if nearest else 0


def _is_supplied(code: Code, use: Use, level: int) -> bool:
    """By desugaring, by a superclass that we know nothing of, or by a Kotlin extension of that name."""
    member, receiver, program = use.member, use.receiver, code.program
    if not member or member.key or member.since < level:
        return False
    if "desugared" in member.modifiers and code.context.app.project.desugars(code.path):
        return True
    if not receiver or not receiver.type:
        return False
    if use.name in _SHADOWING and code.is_kotlin:
        return code.context.targets_below(code.path, level)
    extensions = code.flow.lookup.extensions(use.name, use.scope.owner) if code.is_kotlin else ()
    return not program.is_known(receiver.type_name) or any(
        each.receiver
        and len(each.parameters or ()) == len(use.arguments)
        and program.is_a(receiver.type_name, each.receiver.name)
        for each in extensions
    )


def _is_guarded(use: Use, level: int, depth: int) -> bool:
    versions = use.versions
    if not versions or versions.start >= level or use.is_caught(*_ERRORS):
        return True
    if any(scope.suppressed or _implied_level(use.file.program, scope) >= level for scope in use.scope):
        return True
    if any(value.origin and _may_check_version(value.origin) for value in use.tested()):
        return True
    function = use.function
    if not function or "override" in function.modifiers or depth >= _MAX_CALLERS:
        return False
    callers = use.file.callers(function)
    return bool(callers) and all(_is_guarded(call, level, depth + 1) for call in callers)


def _may_check_version(test: Use) -> bool:
    """A helper that we cannot see through: one marked as a check, or a library's that has no object to ask about."""
    if test.member and any(annotation.name == "ChecksSdkIntAtLeast" for annotation in test.member.annotations):
        return test.member.key > 0
    is_free = not test.receiver or test.receiver.form == CLASS
    return not test.member and is_free and all(argument.constant is not None for argument in test.arguments)


def _implied_level(program: Program, scope: Scope) -> int:
    """Code cannot run before its superclass, the method that it overrides or the classes that it is given exist."""
    if scope.kind in ("class", "object"):
        return _class_level(program, scope.owner)
    levels = [_class_level(program, parameter.type_name) for parameter in scope.parameters]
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
