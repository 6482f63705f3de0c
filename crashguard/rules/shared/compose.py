"""What the rules about Compose ask of calls and lambdas."""

from collections.abc import Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.symbols import Class, Member, Parameter

PACKAGE = "androidx.compose."
MODIFIER = "androidx.compose.ui.Modifier"
RUNTIME = "androidx.compose.runtime"
LAZY = "androidx.compose.foundation.lazy"
ITEMS = ("item", "items", "itemsIndexed", "stickyHeader")
PAGERS = ("HorizontalPager", "VerticalPager")
_AT_ONCE = ("Box", "Column", "Row", "Surface", "Card", "Scaffold", "CompositionLocalProvider", "key", "remember")


def is_marked(symbol: Member | Class | None, *annotations: str) -> bool:
    return bool(symbol and any(each.name in annotations for each in symbol.annotations))


def is_of_compose(use: Use) -> bool:
    """What the facts lack, or what follows it in a chain, is told by its import."""
    if use.member:
        return not use.member.key and use.member.owner.startswith(PACKAGE)
    imported = use.file.names.imports.get(use.name, ())
    return bool(imported) and all(each.startswith(PACKAGE) for each in imported)


def calls(code: Code, *names: str) -> Iterator[Use]:
    """Of Compose's own functions, outside previews, which never run on a device."""
    return (use for use in code.named(*names) if is_of_compose(use) and not is_in_preview(use))


def is_in_preview(use: Use) -> bool:
    return any(is_marked(scope.member, "Preview", "PreviewLightDark") for scope in use.scope)


def function_of(use: Use) -> Function | None:
    """The outermost definition around it."""
    outermost = [scope.member for scope in use.scope if scope.member][-1:]
    for index, (_, definition) in enumerate(use.file.syntax.all_definitions):
        if outermost and definition.member.name == outermost[0].name and use.line in definition.lines:
            return use.file.function(index)
    return None


def lambda_of(call: Use, given: Value | None) -> Scope | None:
    """The body of a lambda that the call is given."""
    function = function_of(call) if given else None
    scopes = function.scopes if function else ()
    return next((s for s in scopes if s.kind == "lambda" and s.value and given and s.value.key == given.key), None)


def result_of(call: Use, given: Value | None) -> Value | None:
    body = lambda_of(call, given)
    return body.result if body else None


def slot_of(call: Use, given: Value | None) -> str:
    """The name of the parameter that takes it."""
    names = (label or parameter.name for label, parameter in _labelled(call))
    return next((n for n, each in zip(names, call.arguments, strict=False) if given and each.key == given.key), "")


def _labelled(call: Use) -> Iterator[tuple[str, Parameter]]:
    return zip(call.labels or [""] * len(call.parameters), call.parameters, strict=False)


def unwrapped(value: Value) -> Value:
    """What `remember` was given to keep, or a local was delegated to; otherwise itself."""
    value = value.operands[0] if value.form == "by" else value
    made = value.origin
    if made and made.name in ("remember", "rememberSaveable") and is_of_compose(made) and made.arguments:
        return result_of(made, made.arguments[-1]) or value
    return value


def composed_between(made: Use, use: Use) -> list[Scope] | None:
    """The scopes that lead from one use to a later one. None if one of them may run after the composition."""
    found: list[Scope] = []
    for scope in use.scope:
        if scope is made.scope:
            return found
        runs_at_once = scope.inline or any(each.name in _AT_ONCE and _is_content(each, scope) for each in scope.calls)
        if scope.kind in ("lambda", "function", "object") and not runs_at_once:
            return None
        found.append(scope)
    return None


def _is_content(call: Use, scope: Scope) -> bool:
    return is_of_compose(call) and slot_of(call, scope.value) in ("content", "block", "calculation")


def returns_between(first: Use | None, last: Use) -> list[Use]:
    """Without `first`, from the start of the function."""
    function, start = function_of(last), first.order if first else -1
    return [
        use for use in (function.uses if function else ()) if use.name == "return" and start < use.order < last.order
    ]
