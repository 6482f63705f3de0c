"""What a composable is measured by: its modifiers and the layouts around it, also through the app's own composables."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import CLASS, PARAMETER, Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code, select
from crashguard.findings.context import Context
from crashguard.findings.rule import Place
from crashguard.rules.shared import compose
from crashguard.symbols import Member

# They hand the constraints that they get on to their content.
_PASSING = frozenset(
    (
        *("Box", "BoxWithConstraints", "Column", "Row", "Surface", "Card", "ElevatedCard", "OutlinedCard"),
        *("AnimatedVisibility", "AnimatedContent", "Crossfade", "SelectionContainer", "CompositionLocalProvider"),
        *("key", "DropdownMenu", "LazyColumn", "LazyRow", "LazyVerticalGrid", "LazyHorizontalGrid"),
        *("LazyVerticalStaggeredGrid", "LazyHorizontalStaggeredGrid", *compose.PAGERS, *compose.ITEMS),
    )
)
_MAX_DEPTH = 4


class Frame(NamedTuple):
    """The call through which one of the app's composables was entered."""

    call: Use
    outer: Frame | None
    depth: int


def _entered(call: Use, outer: Frame | None) -> Frame:
    return Frame(call, outer, outer.depth + 1 if outer else 1)


def layers(use: Use, frame: Frame | None = None) -> Iterator[Use | None]:
    """The modifiers and layouts around a composable or a modifier, innermost first. None stands for the unknown."""
    if not use.name.endswith("Scroll"):
        yield from _modifiers(_modifier_of(use), frame)
        yield from _holders(use, frame)
        return
    yield from _modifiers(use.receiver, frame)
    value = use.result
    while len(value.uses) == 1 and (after := value.uses[0]).receiver and after.receiver.key == value.key:
        value = after.result
    yield from _holders(value.uses[0], frame) if len(value.uses) == 1 else [None]


def _modifier_of(call: Use) -> Value | None:
    given = (each for each in call.arguments if each.type_name == compose.MODIFIER)
    unknown = (each for each in call.arguments[:1] if not each.type and not compose.slot_of(call, each).isidentifier())
    return call.argument("modifier") or next(given, None) or next(unknown, None)


def _modifiers(value: Value | None, frame: Frame | None) -> Iterator[Use | None]:
    while value and value.form != CLASS:
        made = value.origin
        if made and made.name == "then" and made.arguments:
            yield from _modifiers(made.arguments[0], frame)
            value = made.receiver
        elif made and made.kind == CALL and compose.is_of_compose(made) and made.name != "layout":
            yield made
            value = made.receiver
        elif value.form == PARAMETER and frame and (given := frame.call.argument(value.name)):
            value, frame = given, frame.outer
        elif value.form == PARAMETER and frame and _is_empty_by_default(frame.call, value.name):
            return
        elif value.form == PARAMETER and not frame and value.name:
            return  # no caller is known to give it a size
        else:
            yield None
            return


def _is_empty_by_default(call: Use, name: str) -> bool:
    definition = call.file.program.definition(call.member) if call.member else None
    if not definition or not isinstance(body := definition.body, t.Block):
        return False
    optional = [each.name for each in definition.member.parameters or () if each.optional]
    default = dict(zip(optional, body.statements, strict=False)).get(name)
    return isinstance(default, t.Choice) and isinstance(default.branches[0].body, t.Name)


def _holders(use: Use, frame: Frame | None) -> Iterator[Use | None]:
    scopes = (each for each in use.scope if each.kind in ("function", "field", "lambda") and not each.inline)
    scope = next(scopes, None)
    if scope is None or scope.kind != "lambda":
        if frame:
            yield from _holders(frame.call, frame.outer)
        return
    call = scope.calls[0] if len(scope.calls) == 1 else None
    if call and compose.is_of_compose(call) and call.name in _PASSING:
        yield call
        yield from layers(call, frame)
    elif call and (inner := _entered(call, frame)).depth <= _MAX_DEPTH and _is_apps_composable(call.member):
        runs = use.file.analysis.runs_of(call, scope.value)
        yield from _holders(runs[0], inner) if len(runs) == 1 and not _is_ruled_out(runs[0], inner) else [None]
    else:
        yield None


def _is_apps_composable(member: Member | None) -> bool:
    if not member or not member.key or member.parameters is None:
        return False
    return compose.is_marked(member, "Composable") or bool(member.receiver and compose.LAZY in member.receiver.name)


def _is_ruled_out(use: Use, frame: Frame) -> bool:
    """Whether a flag that the caller fixes may keep it from running."""
    tested = (value for condition in use.conditions() for value in condition.ingredients())
    flags = (value.name for value in tested if value.form == PARAMETER and value.type_name == "boolean")
    return any((given := frame.call.argument(name)) is None or given.constant is not None for name in flags)


def laid_out(code: Code, names: tuple[str, ...]) -> Iterator[tuple[Use, Use, Frame | None]]:
    """Each use of these functions, or call of a composable that has one within: that call, the use, and the way in."""
    if not code.is_kotlin:
        return
    yield from ((use, use, None) for use in compose.calls(code, *names))
    for call in code.uses:
        if call.member and call.member.key and _may_have(call, names) and not compose.is_in_preview(call):
            yield from ((call, use, frame) for use, frame in _within(_entered(call, None), names))


def _may_have(call: Use, names: tuple[str, ...]) -> bool:
    home = call.file.program.file_of(call.member) if call.member and _is_apps_composable(call.member) else None
    if not home or call.kind != CALL:
        return False
    is_imported = any(name in home.imports for name in names) or any(compose.PACKAGE in each for each in home.wildcards)
    return is_imported or home is call.file.names


def _within(frame: Frame, names: tuple[str, ...]) -> Iterator[tuple[Use, Frame]]:
    call = frame.call
    if frame.depth == 1 and not any(map(_is_demanding, takewhile(bool, layers(call)))):
        return
    home = call.file.program.file_of(call.member) if call.member else None
    if not home or not call.member or frame.depth >= _MAX_DEPTH:
        return
    flow, definition = call.file.analysis.file(home.path), call.file.program.definition(call.member)
    for index in (i for i, (_, each) in enumerate(flow.syntax.all_definitions) if each is definition):
        for use in flow.function(index).uses:
            if use.name in names and compose.is_of_compose(use) and not _is_ruled_out(use, frame):
                yield use, frame
            elif _may_have(use, names) and not _is_ruled_out(use, frame):
                yield from _within(_entered(use, frame), names)


def _is_demanding(layer: Use | None) -> bool:
    """Without a layer that scrolls or asks for an intrinsic size, what the callee holds cannot matter."""
    names = ("verticalScroll", "horizontalScroll", "DropdownMenu", *compose.ITEMS)
    return layer is not None and (layer.name in names or is_intrinsic(layer))


def is_intrinsic(layer: Use) -> bool:
    return any(each.type_name == "androidx.compose.foundation.layout.IntrinsicSize" for each in layer.arguments)


def newly_exposed(context: Context, is_exposed: Callable[[Use], bool], *names: str) -> Iterator[tuple[str, Place]]:
    """The composables in which a change leaves one of these uses to the mercy of their callers."""
    for file in context.changed("kotlin"):
        if file.before.text and file.after.text and any(name in file.after.text for name in names):
            now = _exposed(Code(context, file.path, select(context, file)), is_exposed, names)
            before = (
                _exposed(Code(context.earlier, file.old_path, select(context, file)), is_exposed, names) if now else {}
            )
            yield from ((name, (file.path, line)) for name, line in now.items() if name not in before)


def _exposed(code: Code, is_exposed: Callable[[Use], bool], names: tuple[str, ...]) -> dict[str, int]:
    found = ((use.function, use) for use in compose.calls(code, *names))
    return {member.name: use.line for member, use in found if member and is_exposed(use)}
