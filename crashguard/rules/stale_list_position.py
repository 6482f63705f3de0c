from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.lifecycle import is_listener
from crashguard.rules.shared.positions import ADAPTERS

_POSITION_AT = {"onBindViewHolder": 1, "getView": 0}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for function in code.functions:
        member, parameters = function.scope.member, function.scope.parameters
        if not member or _POSITION_AT.get(member.name, len(parameters)) >= len(parameters):
            continue
        position = parameters[_POSITION_AT[member.name]]
        for use in position.uses if code.program.is_a(member.owner, *ADAPTERS) else ():
            if not _is_lookup(use) or use.arguments[0].key != position.key:
                continue
            later = next((scope for scope in use.scope if is_listener(scope) or scope is use.callback), None)
            if later is None or use.is_caught("java.lang.IndexOutOfBoundsException"):
                continue
            sizes = (value.origin for value in use.tested() if value.origin and later in value.origin.scope)
            if not any(size.name in ("size", "getItemCount", "getCount", "indices", "lastIndex") for size in sizes):
                yield use, f"`{position.name}` is the position from when the row was bound"


def _is_lookup(use: Use) -> bool:
    if not use.arguments:
        return False
    if use.name == "getItem":
        return use.is_on(*ADAPTERS)
    return use.name in ("get", "set", "remove", "removeAt") and use.is_on("java.util.List")


RULE = Rule(
    name="stale-list-position",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A listener or callback indexes a list with the position that a row had when it was bound. The list "
    "may have shrunk since.",
    cure="Capture the item itself, or read bindingAdapterPosition in the listener and check it.",
    in_code=find,
)
