from collections.abc import Iterator

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.compose.shared.named_state import Names
from crashguard.rules.shared import compose

_APART = ("LazyColumn", "LazyRow", "LazyVerticalGrid", *compose.PAGERS)
_CONTENT = ("content", "itemContent", "pageContent", "title", "text")
_STATE_LIST = "androidx.compose.runtime.snapshots.SnapshotStateList"


def find(code: Code) -> Iterator[Claim]:
    for call in compose.calls(code, "AnimatedVisibility", "AnimatedContent", "Crossfade"):
        yield from _while_leaving(call)
    for call in compose.calls(code, *_APART):
        if call.tests:
            yield from _after_check(call)
    for call in compose.calls(code, "items", *compose.PAGERS):
        yield from _by_index(call)


def _first_relying(call: Use, names: Names, paths: set[str]) -> tuple[Use, str] | None:
    """In the call's content, where nothing has tested it again."""
    relying = {id(node.at): path for node in names.nodes if (path := names.relied_on(node)) in paths}
    function = compose.function_of(call) if relying else None
    for use in function.uses if function else ():
        if (path := relying.get(id(use.at), "")) and not use.safe and (between := _between(use, call)) is not None:
            within = Names(names.call_of(call))
            choices = (node for node in within.nodes if isinstance(node, t.Choice) and line_of(node.at) <= use.line)
            is_tested_again = any(path in names.tested_by(each) for each in choices)
            if not is_tested_again and not any(scope.name == "let" for scope in between):
                return use, path
    return None


def _between(use: Use, call: Use) -> list[Scope] | None:
    """None unless the use is composed as part of the call's content."""
    found = []
    for scope in use.scope:
        found.append(scope)
        if scope.kind == "lambda" and not scope.inline:
            if not any(compose.slot_of(each, scope.value) in _CONTENT for each in scope.calls):
                return None
            if call in scope.calls:
                return found
    return None


def _while_leaving(call: Use) -> Iterator[Claim]:
    names, slots = Names.around(call), [each.name for each in call.parameters]
    subject = next((slots.index(name) for name in ("visible", "targetState") if name in slots), None)
    if subject is None or not (node := names.call_of(call)):
        return
    shown = node.arguments[subject]
    paths = names.tested(shown) | ({names.path(shown)} - {""} if call.name != "AnimatedVisibility" else set())
    own = {v.name for each in node.arguments if isinstance(each, t.Lambda) for v in each.parameters or ()}
    if found := _first_relying(call, names, {path for path in paths if path.partition(".")[0] not in own}):
        yield (
            found[0],
            f"`{call.name}` still composes its content while it animates out, after `{found[1]}` has changed",
        )


def _after_check(call: Use) -> Iterator[Claim]:
    names = Names.around(call)
    choices = (node for node in names.nodes if isinstance(node, t.Choice) and line_of(node.at) <= call.line)
    paths = {path for choice in choices for path in names.tested_by(choice) if names.is_state(path)}
    if paths and (found := _first_relying(call, Names(names.call_of(call)), paths)):
        yield found[0], f"`{call.name}` reads the state `{found[1]}` anew, apart from the test around it", HINT


def _by_index(call: Use) -> Iterator[Claim]:
    for given in (call.argument(name) for name in ("key", "itemContent", "pageContent")):
        body = compose.lambda_of(call, given) if given and (call.name != "items" or call.argument("count")) else None
        for use in body.parameters[0].uses if body and body.parameters else ():
            if use.name == "get" and use.receiver and _changes(use.receiver) and use.tests is call.tests:
                yield use, f"`{call.name}` may ask for an index that it counted before the list shrank", HINT
                return


def _changes(listed: Value) -> bool:
    is_state = any(each.form == "by" or each.type_name == _STATE_LIST for each in listed.ingredients())
    return is_state and listed.type_name in ("java.util.List", _STATE_LIST)


RULE = Rule(
    name="stale-compose-state",
    severity="warning",
    exception="NullPointerException, ClassCastException or IndexOutOfBoundsException",
    about="Content that is composed on its own relies on a test of state that was made outside it. AnimatedVisibility "
    "keeps composing its content after its condition has turned false.",
    cure="Test the state within the content, or keep its last value in a local.",
    in_code=find,
)
