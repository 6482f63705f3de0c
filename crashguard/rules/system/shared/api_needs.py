"""The API level that a use needs."""

from collections.abc import Iterator

from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import CLASS, LITERAL
from crashguard.code.names.file_names import FileNames
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR, ClassTree, Definition
from crashguard.facts.platform import find_class
from crashguard.findings.changed_code import Code
from crashguard.symbols import PRIMITIVES, Class, Member

_SHADOWING = ("removeFirst", "removeLast")  # with compileSdk 35 they take the place of Kotlin's extensions
IN_LIBRARIES = {"dynamicLightColorScheme": 31, "dynamicDarkColorScheme": 31}  # Compose Material 3's
_CLOSED_FROM = {  # the level at which each became AutoCloseable
    "android.content.res.TypedArray": 31,
    "android.media.MediaMetadataRetriever": 29,
    "android.content.ContentProviderClient": 24,
}
_LATE_LETTERS = frozenset("XYu")  # SimpleDateFormat has them from 24


def need(code: Code, use: Use) -> tuple[int, str]:
    """The API level without which it fails, and what has that level."""
    member, needs = use.member, [(0, "")]
    if member and member.key:
        needs.append((_required(code, use, member), f"`{use.title}`"))
    elif member and member.since and not _is_inlined(member) and "backported" not in member.modifiers:
        level = min(each.since for each in (member, *use.rivals))
        is_instance = use.receiver and use.receiver.form != CLASS and "static" not in member.modifiers
        # Where a class is missing there is no instance of it: the fault lies where one is asked for.
        if not (is_instance and use.receiver and class_level(code.program, use.receiver.type_name) >= level):
            owner = ".".join(part for part in member.owner.split(".") if not part.islower())
            needs.append((level, owner if use.name == CONSTRUCTOR else f"{owner}.{use.name}"))
    if use.name in _SPECIAL:
        needs += _SPECIAL[use.name](code, use)
    for argument in use.arguments:
        if argument.form == LITERAL and argument.name.startswith("android.") and (named := find_class(argument.name)):
            needs += [] if _is_guessed(code, named) else [(named.since, named.name.rpartition(".")[2])]
    return max(needs)


def _is_guessed(code: Code, named: Class) -> bool:
    """A class that a file with imports does not import is likelier one that is generated into its package."""
    imported = [each.name for each in code.flow.syntax.imports]
    is_named = any(named.name.startswith(each) for each in imported)
    return bool(imported) and not is_named and named.name not in code.context.app.source(code.path).text


def _of_library(code: Code, use: Use) -> Iterator[tuple[int, str]]:
    names = code.flow.names
    imported = (*names.imports.get(use.name, ()), *names.wildcards)
    if not (use.member and use.member.key) and any(each.startswith("androidx.compose.material3") for each in imported):
        yield IN_LIBRARIES[use.name], use.name


def _of_closing(code: Code, use: Use) -> Iterator[tuple[int, str]]:
    """AndroidX has a `use` of its own for a TypedArray, which must be imported."""
    name = use.receiver.type_name if use.receiver else ""
    is_kotlins = not use.member or use.member.owner in ("kotlin", "kotlin.io")
    imported = ("use" in code.flow.names.imports, "androidx.core.content.res" in code.flow.names.wildcards)
    if name in _CLOSED_FROM and code.is_kotlin and is_kotlins and not any(imported):
        yield _CLOSED_FROM[name], f"Kotlin's `use` on a {name.rpartition('.')[2]}"


def _of_pattern(code: Code, use: Use) -> Iterator[tuple[int, str]]:
    if use.arguments and use.result.type_name == "java.text.SimpleDateFormat":
        pattern = use.arguments[0].constant
        unquoted = "".join(pattern.split("'")[::2]) if isinstance(pattern, str) else ""
        yield from ((24, f"The letter `{letter}` in a date pattern") for letter in _LATE_LETTERS & set(unquoted))


_SPECIAL = dict.fromkeys(IN_LIBRARIES, _of_library) | {"use": _of_closing, CONSTRUCTOR: _of_pattern}


def _is_inlined(member: Member) -> bool:
    is_plain = member.type is not None and (member.type.name in PRIMITIVES or member.type.name == "java.lang.String")
    return member.value is not None or (member.parameters is None and is_plain and "static" in member.modifiers)


def _required(code: Code, use: Use, member: Member) -> int:
    """By the app's own @RequiresApi."""
    levels = [0]
    if _is_marked(member) and member.value is None and "const" not in member.modifiers:
        levels.append(_stated(code.flow, member.owner, code.program.file_of(member), code.program.definition(member)))
    if use.name == CONSTRUCTOR or (use.kind == CALL and use.receiver and use.receiver.form == CLASS):
        levels.append(marked_level(code.flow, member.owner))
    return max(levels)


def marked_level(flow: FileFlow, name: str) -> int:
    """By the @RequiresApi of one of the app's classes."""
    known = flow.program.find_class(name) if name else None
    declared = flow.program.class_tree(name) if known and _is_marked(known) else None
    return _stated(flow, name, *declared) if declared else 0


def _stated(flow: FileFlow, owner: str, home: FileNames | None, declared: Definition | ClassTree | None) -> int:
    marks = flow.analysis.file(home.path).annotations(owner, declared, "RequiresApi") if home and declared else ()
    levels = (value.operands[0].constant for _, value in marks if value.operands)
    return max((level for level in levels if isinstance(level, int)), default=0)


def _is_marked(declared: Member | Class) -> bool:
    return any(annotation.name == "RequiresApi" for annotation in declared.annotations)


def class_level(program: Program, name: str) -> int:
    """Below which the class cannot be loaded. An interface that it implements does not count: D8 stubs those."""
    ancestors = filter(None, map(find_class, program.ancestors(name or "?")))
    # A class of the platform may be older than the superclass that it has today.
    nearest = next((each for each in ancestors if each.kind != "interface" or each.name == name), None)
    return nearest.since if nearest else 0


def is_supplied(code: Code, use: Use, level: int) -> bool:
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
