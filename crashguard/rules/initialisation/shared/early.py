"""Which functions may run before a field is set, by the words that they hold, so that the others need no flow."""

from collections.abc import Iterable

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import SETTER
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared import stages
from crashguard.rules.shared.life import Life, Moment
from crashguard.symbols import Member


def may_precede(code: Code, life: Life, read: Use, write: Moment | None = None) -> bool:
    """Without a write, whether it may run while the object is being constructed."""
    member = next((scope.member for scope in reversed(list(read.scope)) if scope.member), None)
    if member is None or member.owner != life.owner:
        return True
    path = tuple(use for use in write.path if use.file is code.flow) if write else ()
    rank = write.stage.rank if write else stages.BUILT
    return _name(member) in _before(code, life, rank, path)


def _name(member: Member) -> str:
    return member.name.removeprefix(SETTER)


@remembered
def _before(code: Code, life: Life, rank: int, path: tuple[Use, ...]) -> set[str]:
    tokens, definitions = code.context.app.source(code.path).tokens, code.flow.syntax.all_definitions
    lines: dict[str, list[int]] = {}
    for _, definition in definitions:
        stop = min(
            [len(tokens), definition.lines.stop, *(use.line + 1 for use in path if use.line in definition.lines)]
        )
        lines.setdefault(_name(definition.member), []).extend(range(definition.lines.start, stop))
    own = (d.member for owner, d in definitions if code.flow.names.prefix + owner == life.owner)
    found = {_name(member) for member in own if _starts_before(life, member, rank)}
    found.update(_name(use.function) for use in path if use.function and _name(use.function) in lines)
    pending: Iterable[str] = set(found)
    while pending:
        pending = {word for name in pending for line in lines[name] for word in tokens[line] if word in lines} - found
        found.update(pending)
    return found


def _starts_before(life: Life, member: Member, rank: int) -> bool:
    if member.parameters is None:
        if member.modifiers.isdisjoint(("computed", "delegated")):
            return True
    elif member.name[0] == "<" and not member.name.startswith(SETTER):
        return True
    if stage := stages.stage_of(life.program, life.owner, member.name):
        return stage.after < rank
    inherited = (each for base in life.lineage[1:] for each in life.program.declared(base, member.name))
    is_hook = any(not each.modifiers.isdisjoint(("abstract", "protected")) for each in inherited)
    return is_hook or member.name == "onCreatePreferences"
