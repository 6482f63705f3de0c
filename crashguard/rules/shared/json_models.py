"""The app's classes that a JSON library is asked to read or write."""

from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import LITERAL, Value
from crashguard.code.names.program import Program
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.shared.saved_types import fields
from crashguard.symbols import Class, Member, Type

GSON = "com.google.gson.Gson"
REQUESTS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_MAX_MODELS = 12


def named_in(program: Program, known: Type | None) -> Iterator[Class]:
    """Itself, or what a list, a response or another wrapper holds."""
    if known and program.home_of(known.name) and (found := program.find_class(known.name)):
        yield found
    for argument in known.arguments if known else ():
        yield from named_in(program, argument)


def reached_from(program: Program, known: Type | None) -> list[Class]:
    """With the classes of their fields."""
    found = list(named_in(program, known))
    for model in found:
        held = (each for field in fields(program, model.name) for each in named_in(program, field.type))
        found += [each for each in dict.fromkeys(held) if each not in found][: _MAX_MODELS - len(found)]
    return [model for model in found if is_plain(model)]


def is_plain(model: Class) -> bool:
    return model.kind == "class" and model.modifiers.isdisjoint(("abstract", "sealed", "value"))


def asked_for(call: Use) -> Type | None:
    """By a class literal, a TypeToken or a type argument."""
    program = call.file.program
    for value in (each for argument in call.arguments[-1:] for each in argument.defined.ingredients()):
        if value.form == LITERAL and value.name:
            return Type(value.name)
        token = program.seen_as(value.type, "com.google.gson.reflect.TypeToken") if value.type else None
        if token and token.arguments:
            return token.arguments[0]
    return call.result.type


def expected_of(call: Use) -> Type | None:
    """The declared type of the local that takes its result, or of the function that returns it."""
    member = call.function
    definition = call.file.program.definition(member) if member else None
    if not member or not definition:
        return None
    nodes = list(t.walk(definition.body))
    for node in nodes:
        if isinstance(node, t.Local) and node.variable.type and node.value and node.value.at is call.at:
            return call.file.names.qualify(node.variable.type, call.scope.owner)
    returned = (node.value for node in nodes if isinstance(node, t.Jump) and node.kind == "return" and not node.label)
    is_returned = any(each and each.at is call.at for each in (definition.body, *returned))
    return member.type if is_returned else None


@remembered
def converters(context: Context) -> set[str]:
    """Of all that the app gives Retrofit: the class or extension that makes each, or "" where that is unknown."""
    app, name = context.app, "addConverterFactory"
    calls = (use for path in app.search([name]) for use in app.flow(path).uses_named(name))
    return {_maker(value.defined) for call in calls for value in call.arguments}


def _maker(factory: Value) -> str:
    made = factory.origin
    if made and made.name == "create" and (maker := made.receiver):
        return maker.origin.name if maker.origin else maker.name.rpartition(".")[2]
    return made.name if made else ""


def responses(code: Code) -> Iterator[tuple[int, Member]]:
    """The line of each method of a Retrofit interface, with the method."""
    imports = code.flow.names
    if "retrofit2.http" in imports.wildcards or any(name in imports.imports for name in REQUESTS):
        for function in code.functions:
            member = function.scope.member
            definition = code.program.definition(member) if member else None
            if member and definition and any(each.name in REQUESTS for each in member.annotations):
                yield definition.name_at.range().start.line, member
