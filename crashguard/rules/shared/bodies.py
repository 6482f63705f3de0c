"""The code that runs when one of the app's functions is called."""

from collections.abc import Iterator

from crashguard.code.flow.analysis import Analysis
from crashguard.code.flow.definitions import Function
from crashguard.findings.context import Context
from crashguard.symbols import Member

_MAX_IMPLEMENTATIONS = 3


def bodies(analysis: Analysis, context: Context, member: Member) -> Iterator[Function]:
    """Its own, or those that implement it."""
    program = analysis.program
    definition = program.definition(member)
    is_abstract = definition and not definition.body
    for each in _implementations(analysis, context, member) if is_abstract else [member]:
        home, definition = program.file_of(each), program.definition(each)
        if home and (flow := analysis.file(home.path)).analysis is analysis:
            indices = (i for i, (_, other) in enumerate(flow.syntax.all_definitions) if other is definition)
            yield from map(flow.function, indices)


def _implementations(analysis: Analysis, context: Context, member: Member) -> list[Member]:
    """Only the files whose names hold the interface's are opened, which spares a search of the app."""
    program, simple = analysis.program, member.owner.rpartition(".")[2]
    home = program.file_of(member)
    if not home or any(each.name != "Throws" for each in member.annotations):
        return []
    named = [path for path in context.app.paths(".kt", ".java", containing=simple) if simple in path.rpartition("/")[2]]
    found = [
        each
        for path in dict.fromkeys([home.path, *named[: 2 * _MAX_IMPLEMENTATIONS]])
        for name in program.names(path).summary.classes
        if (owner := program.names(path).prefix + name) != member.owner
        and program.adopt(path)
        and program.is_a(owner, member.owner)
        for each in program.declared(owner, member.name)
        if len(each.parameters or ()) == len(member.parameters or ())
    ]
    return found if len(found) <= _MAX_IMPLEMENTATIONS else []
