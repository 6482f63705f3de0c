from collections.abc import Iterator
from itertools import pairwise

from crashguard.code.flow.use import READ, Use
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.shared import compose

_MAKERS = ("compositionLocalOf", "staticCompositionLocalOf")
_MAX_FILES = 30


def find(context: Context) -> Iterator[Fault]:
    for name in _suspects(context.latest):
        paths = context.app.search([name], (".kt",))
        if len(paths) > _MAX_FILES:
            continue
        likely_first = sorted(paths, key=lambda path: f"{name} provides" not in context.app.source(path).text)
        if not all(map(_is_only_read, _reads(context, likely_first, name))):
            continue
        if (reads := list(_reads(context, paths, name))) and _throws_by_default(reads[0]):
            places = (*((use.file.path, use.line) for use in reads), *context.mentions(name))
            yield Fault(name, f"Nothing provides `{name}`, and its default throws", places, True)


def _reads(context: Context, paths: list[str], name: str) -> Iterator[Use]:
    uses = (use for path in paths for use in context.app.flow(path).uses_named(name))
    return (use for use in uses if use.kind == READ and not compose.is_in_preview(use))


@remembered
def _suspects(context: Context) -> list[str]:
    """Those that the change declares or stops providing. A search for each that it reads would be too slow."""
    found = set()
    for file in context.changed("kotlin"):
        if "provides" in file.before.text:
            words = [word for line in file.deleted for word in file.before.tokens[line]]
            found |= {name for name, word in pairwise(words) if word == "provides" and name.isidentifier()}
        if "ompositionLocalOf" in file.after.text:
            flow, added = context.app.flow(file.path), set(file.added)
            made = (use for maker in _MAKERS for use in flow.uses_named(maker))
            found |= {use.function.name for use in made if use.function and _is_touched(use, added)}
    return sorted(found)


def _is_touched(use: Use, added: set[int]) -> bool:
    return not added.isdisjoint(range(use.line, use.line + 3))


def _is_only_read(use: Use) -> bool:
    return bool(use.result.uses) and all(each.name == "current" for each in use.result.uses)


def _throws_by_default(read: Use) -> bool:
    made = read.result.defined.origin
    if not made or made.name not in _MAKERS or not compose.is_of_compose(made) or not made.arguments:
        return False
    function = compose.function_of(made)
    default = next((each for each in function.scopes if each.kind == "lambda"), None) if function else None
    inner = (use for use in (function.uses if function else ()) if use.scope is default)
    return any(use.name == "throw" or use.result.type_name == "kotlin.Nothing" for use in inner)


RULE = Rule(
    name="missing-composition-local",
    severity="warning",
    exception="IllegalStateException",
    about="A CompositionLocal whose default throws is read, and nothing in the app provides it.",
    cure="Provide it with CompositionLocalProvider around the screens that read it.",
    in_app=find,
)
