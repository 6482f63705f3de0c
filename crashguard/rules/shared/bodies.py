"""The code that runs when one of the app's functions is called."""

from collections.abc import Iterator

from crashguard.code.flow.analysis import Analysis
from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.context import Context
from crashguard.symbols import Member

_MAX_IMPLEMENTATIONS = 3


def body_of(analysis: Analysis, member: Member | None) -> Function | None:
    """The flow of one of the app's functions. It parses the member's file."""
    program = analysis.program
    home, definition = (program.file_of(member), program.definition(member)) if member else (None, None)
    if not home or not definition or not definition.body:
        return None
    flow = analysis.file(home.path)
    return next((flow.function(i) for i, (_, d) in enumerate(flow.syntax.all_definitions) if d is definition), None)


def parameter_of(call: Use, given: Value) -> Value | None:
    """What an argument is within the app's function that receives it."""
    taker = next((p for p, each in zip(call.parameters, call.arguments, strict=False) if each.key == given.key), None)
    function = body_of(call.file.analysis, call.member) if taker and not taker.variadic and not call.rivals else None
    return (
        next((each for each in function.scope.parameters if each.name == taker.name), None)
        if function and taker
        else None
    )


def bodies(analysis: Analysis, context: Context, member: Member) -> Iterator[Function]:
    """Its own, or those that implement it."""
    program = analysis.program
    definition = program.definition(member)
    is_abstract = definition and not definition.body
    for each in _implementations(analysis, context, member) if is_abstract else [member]:
        home = program.file_of(each)
        if home and analysis.file(home.path).analysis is analysis and (body := body_of(analysis, each)):
            yield body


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
