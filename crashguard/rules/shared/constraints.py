"""Which of Room's inserts fail on a row that is already there."""

from crashguard.code.flow.use import Use
from crashguard.rules.shared.annotations import arguments, constant, nested


def is_refused_twice(call: Use) -> bool:
    """Whether it is an insert with no strategy for conflicts, into a table with a unique index."""
    member, program = call.member, call.file.program
    if not member or not member.parameters or all(each.name != "Insert" for each in member.annotations):
        return False
    definition = program.definition(member)
    if not definition or any(each.arguments for each in definition.annotations if each.name == "Insert"):
        return False
    given = member.parameters[0].type
    entity = (program.element_of(given) or given).name
    if not (found := program.class_tree(entity)):
        return False
    table = arguments(call.file.analysis.file(found[0].path), entity, found[1], "Entity", "tableName") or {}
    return any(constant(nested(index, "value"), "unique", False) for index in table.get("indices", ()))
