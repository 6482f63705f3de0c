"""What a rule about code is given: the part of one file that a change bears on, resolved and with its flow."""

from collections.abc import Iterator
from functools import cached_property

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import ClassTree, FileTree, line_of
from crashguard.findings.context import Context, remembered
from crashguard.source.change import FileChange
from crashguard.source.file import Source

Selection = set[tuple[str, str]]  # members by their class and name, and classes by theirs and ""
_MAX_USERS = 40  # files; a name that more of them hold is too common to follow


class Code:
    """Without a selection, it is the whole file. `flow` reaches the rest of the file, and `program` the app."""

    def __init__(self, context: Context, path: str, selection: Selection | None = None, followed: str = "") -> None:
        self.context, self.path, self._selection = context, path, selection
        self.followed = followed  # the name that it is read for, if it comes from `users_of`
        self.flow = context.app.flow(path)
        self.program, self.is_kotlin = self.flow.program, self.flow.is_kotlin

    @cached_property
    def functions(self) -> list[Function]:
        """The functions, constructors and fields, each with the lambdas and local classes within it."""
        definitions, chosen = enumerate(self.flow.syntax.all_definitions), self._selection
        return [
            self.flow.function(i) for i, (owner, d) in definitions if chosen is None or (owner, d.member.name) in chosen
        ]

    @cached_property
    def classes(self) -> dict[str, ClassTree]:
        """The named classes around them, by qualified name."""
        classes, owners = self.flow.syntax.all_classes.items(), {owner for owner, _ in self._selection or ()}
        return {
            self.flow.names.prefix + name: tree for name, tree in classes if self._selection is None or name in owners
        }

    @cached_property
    def uses(self) -> list[Use]:
        """In order, without those that can never be reached."""
        return [use for function in self.functions for use in function.uses if not use.state.dead]

    @cached_property
    def _by_name(self) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {}
        for use in self.uses:
            found.setdefault(use.name, []).append(use)
        return found

    def named(self, *names: str) -> Iterator[Use]:
        """Also "<init>" for constructors, "!!", "as" for casts, and "for"."""
        return (use for name in names for use in self._by_name.get(name, ()))

    def calls(self, owners: str | tuple[str, ...], *names: str) -> Iterator[Use]:
        """The uses of these members of a class, of its subclasses, or of a Kotlin package."""
        owners = (owners,) if isinstance(owners, str) else owners
        return (use for use in self.named(*names) if use.is_on(*owners))


@remembered
def select(context: Context, file: FileChange) -> Selection | None:
    """What a change touches on either side, and the file's own functions that it calls anew or with less of a guard."""
    if not context.after:
        return select(context.latest, file)
    if not file.before.text or not file.after.text or file.before.kind != file.kind:
        return None
    chosen = _touched(file.before, [hunk.old for hunk in file.hunks])
    chosen |= _touched(file.after, [hunk.new for hunk in file.hunks])
    code, added = Code(context, file.path, chosen), set(file.added)
    loses_guard = any("return" in file.before.tokens[line] for line in file.deleted)
    called = set()
    for use in code.uses:
        member = use.member
        is_own = member and member.parameters is not None and code.program.file_of(member) is code.flow.names
        if member and is_own and "override" not in member.modifiers and (loses_guard or use.line in added):
            called.add((member.owner[len(code.flow.names.prefix) :], member.name))
    return chosen | called


def users_of(context: Context, name: str) -> Iterator[tuple[Code, set[int]]]:
    """In each file, the functions that may use a member of this name, and their lines."""
    as_property = name[3:4].lower() + name[4:] if name.startswith(("get", "set")) else ""
    words = {name, as_property or f"get{name[:1].upper()}{name[1:]}"}
    paths = context.app.users(words)
    for path in paths if len(paths) <= _MAX_USERS else ():
        source = context.app.source(path)
        places = [range(row, row + 1) for row, line in enumerate(source.tokens) if not words.isdisjoint(line)]
        touched = list(source.syntax.touched_by(places))
        chosen = {(owner, definition.member.name) for _, owner, definition in touched}
        yield Code(context, path, chosen, name), {line for *_, definition in touched for line in definition.lines}


def _touched(source: Source, places: list[range]) -> Selection:
    syntax: FileTree = source.syntax
    chosen = {(owner, definition.member.name) for _, owner, definition in syntax.touched_by(places)}
    for name, tree in syntax.all_classes.items():
        if any(place.start <= tree.lines.stop and place.stop >= tree.lines.start for place in places):
            chosen.add((name, ""))
            if any(line_of(tree.name_at) in place for place in places):  # it may have become a fragment, say
                chosen.update((name, definition.member.name) for definition in tree.definitions)
    return chosen
