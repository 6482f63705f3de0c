from collections.abc import Iterator

from crashguard.code.flow.use import READ, WRITE, Use
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.initialisation.shared.unset import ON_RECREATION, claims
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import asks_own_state
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.life import life_of
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.symbols import PRIMITIVES, Member

_RESTARTED = (ACTIVITY, *FRAGMENTS, stages.SERVICE, stages.RECEIVER)
_MAX_WRITERS = 15


def find(code: Code) -> Iterator[Claim]:
    yield from claims(code, ON_RECREATION)
    yield from _statics(code)


def _statics(code: Code) -> Iterator[Claim]:
    if not any(code.program.is_a(name, *_RESTARTED) for name in code.classes):
        return
    reads = [use for use in code.uses if use.kind == READ and use.member and _is_shared(code, use.member)]
    late = [(use, use) for use in reads if use.member and "lateinit" in use.member.modifiers]
    said = set()
    for read, use in [*late, *dereferenced(code, reads)]:
        field, owner = read.member, read.scope.owner
        if (
            not field
            or field.key in said
            or not code.program.is_a(owner, *_RESTARTED)
            or not _starts_unset(code, field)
        ):
            continue
        life = life_of(code, owner)
        moments = (m for m in life.moments(use) if not m.wait and m.stage.is_regular and m.stage.rank <= stages.RESUMED)
        if moment := next((each for each in moments if not any(map(asks_own_state, each.path))), None):
            said.add(field.key)
            writes = _writes(code, field)
            if writes and all(_is_by_another_screen(code, write, life.lineage) for write in writes):
                writer = writes[0].scope.owner.rpartition(".")[2].partition("$")[0] or "another screen"
                yield (
                    use,
                    f"`{field.name}` is needed in {moment.title}, but only `{writer}` sets it, "
                    "which has not run when the process restarts here",
                )


def _is_shared(code: Code, field: Member) -> bool:
    if (
        not field.key
        or not field.modifiers.isdisjoint(("final", "computed", "delegated", "const"))
        or field.annotations[1:]
    ):
        return False
    if field.type is None or field.type.name in PRIMITIVES:
        return False
    return "static" in field.modifiers or bool(
        (known := code.program.find_class(field.owner)) and known.kind == "object"
    )


def _starts_unset(code: Code, field: Member) -> bool:
    kind, is_a = field.type.name if field.type else "?", code.program.is_a
    if is_a(kind, "android.content.Context") and not is_a(kind, ACTIVITY):
        return False  # the application's own instance
    definition = code.program.definition(field)
    body = definition.body if definition else None
    return bool(definition) and (body is None or (isinstance(body, t.Literal) and not body.type))


def _writes(code: Code, field: Member) -> list[Use]:
    """None at all if one is in the field's own class and not in a screen, as that of an `init` function is."""
    home, app = code.program.file_of(field), code.context.app
    if not home:
        return []
    found = [use for use in code.flow.analysis.file(home.path).writes(field) if not use.arguments[0].null]
    if "private" in field.modifiers or not all(use.is_in(ACTIVITY, *FRAGMENTS) for use in found):
        return found
    paths = [path for path in app.users([field.name]) if path != home.path]
    paths = [
        path for path in paths if field.owner.removesuffix(".Companion").rpartition(".")[2] in app.source(path).text
    ]
    if len(paths) > _MAX_WRITERS or (
        home.is_kotlin and app.users([f"set{field.name[:1].upper()}{field.name[1:]}("], (".java",))
    ):
        return []
    uses = (use for path in paths for use in code.flow.analysis.file(path).uses_named(field.name))
    return found + [
        u for u in uses if u.kind == WRITE and u.member and u.member.key == field.key and not u.arguments[0].null
    ]


def _is_by_another_screen(code: Code, write: Use, lineage: list[str]) -> bool:
    function = write.function
    if (
        not write.is_in(ACTIVITY, *FRAGMENTS)
        or write.is_in(*lineage[:1])
        or not function
        or "static" in function.modifiers
    ):
        return False
    writer = next(scope.owner for scope in write.scope if scope.kind == "class")
    is_host = code.program.is_a(lineage[0], *FRAGMENTS) and any(
        not m.wait for m in life_of(Code(code.context, write.file.path), writer).moments(write)
    )
    return writer not in lineage and not writer.endswith(".Companion") and not is_host


RULE = Rule(
    name="lost-on-recreation",
    severity="warning",
    exception="NullPointerException or UninitializedPropertyAccessException",
    about="A screen needs a field that is not set again when Android recreates it after a rotation or the death of the "
    "process: one that only a fragment's factory or setter sets, one that is only set when there is no saved state, "
    "or a static one that only another screen sets.",
    cure="Pass the value in the arguments or the intent, or keep it in the saved state.",
    in_code=find,
)
