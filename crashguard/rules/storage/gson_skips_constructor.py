from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.names.generics import BOXES
from crashguard.code.names.program import Program
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared import json_models
from crashguard.rules.shared.saved_types import fields, simple
from crashguard.symbols import Member


def find(code: Code) -> Iterator[Claim]:
    program = code.program
    for call in code.calls(json_models.GSON, "fromJson"):
        models = json_models.reached_from(program, json_models.asked_for(call))
        claims = (_claim(call, model.name) for model in models if _is_made_bare(program, model.name))
        if found := sorted(filter(None, claims), key=len):
            yield found[0]


def _primary(program: Program, name: str) -> Member | None:
    return next((each for each in program.constructors(name) if "primary" in each.modifiers), None)


def _is_made_bare(program: Program, name: str) -> bool:
    """Without a constructor that takes nothing, Gson runs none."""
    takes_nothing = (all(p.optional for p in each.parameters or ()) for each in program.constructors(name))
    return _primary(program, name) is not None and not any(takes_nothing)


def _claim(call: Use, name: str) -> Claim | None:
    program = call.file.program
    primary, stored = _primary(program, name), list(fields(program, name))
    optional = {each.name for each in (primary.parameters or () if primary else ()) if each.optional}
    opening = f"Gson runs no constructor of `{simple(name)}`"
    if delegated := next((each for each in stored if "delegated" in each.modifiers), None):
        return call, f"{opening}, so the delegate of `{delegated.name}` is never made"
    for field in stored:
        if field.name in optional and field.type and field.type.nullable is False and field.type.name not in BOXES:
            detail = f"{opening}, so `{field.name}` is null in spite of its default where the JSON lacks it"
            is_used = any(use.name == field.name and use.result.uses for use in call.result.uses)
            return (call, detail) if is_used else (call, detail, HINT)
    return None


RULE = Rule(
    name="gson-skips-constructor",
    severity="warning",
    exception="NullPointerException",
    about="Gson reads a Kotlin class that has no constructor without arguments. It then runs none, so defaults and "
    "delegates are left null, whatever their types say.",
    cure="Give every parameter a default, or make the property nullable.",
    in_code=find,
)
