from collections.abc import Iterator

from crashguard.code.syntax import tree as t
from crashguard.code.syntax.parameters import parameter_annotations
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import annotations, json_models
from crashguard.symbols import Member

_WITHOUT_BODY = ("GET", "DELETE")
_ENCODINGS = {"FormUrlEncoded": {"Field", "FieldMap"}, "Multipart": {"Part", "PartMap"}}
_QUERIES = ("Query", "QueryName", "QueryMap")


def find(code: Code) -> Iterator[Claim]:
    for line, method in json_models.responses(code):
        definition = code.program.definition(method)
        # Retrofit 1 and other libraries have annotations of the same names, and other demands.
        if definition and not code.flow.syntax.unread and "retrofit2.http" in code.context.app.source(code.path).text:
            marks = parameter_annotations(code.flow.syntax, definition)
            flaws = (
                *_of_body(method, marks),
                *_of_address(code, method, definition, marks),
                *_of_types(code, method, marks),
            )
            yield from ((line, f"`{method.name}` {flaw}, so Retrofit refuses to call it") for flaw in flaws[:1])


def _of_body(method: Member, marks: list[list[t.Call]]) -> Iterator[str]:
    own, given = {each.name for each in method.annotations}, {mark.name for each in marks for mark in each}
    for encoding, parts in _ENCODINGS.items():
        if encoding in own and parts.isdisjoint(given):
            yield f"is marked @{encoding} and has no @{min(parts)}"
        elif encoding not in own and parts & given:
            yield f"has a @{min(parts & given)} and is not marked @{encoding}"
    if not own.isdisjoint(_WITHOUT_BODY) and ("Body" in given or not own.isdisjoint(_ENCODINGS)):
        yield f"gives a body to a {min(own.intersection(_WITHOUT_BODY))} request"
    elif "Body" in given and not own.isdisjoint(_ENCODINGS):
        yield "has both a @Body and a form"


def _of_address(code: Code, method: Member, definition: t.Definition, marks: list[list[t.Call]]) -> Iterator[str]:
    given = [mark for each in marks for mark in each]
    kinds = [mark.name for mark in given]
    if any(kind == "Path" and not set(kinds[:place]).isdisjoint(_QUERIES) for place, kind in enumerate(kinds)):
        yield "has a @Path after a @Query"
    verb = next(each.name for each in method.annotations if each.name in json_models.REQUESTS)
    address = annotations.constant(annotations.arguments(code.flow, method.owner, definition, verb) or {}, "value", "")
    if not isinstance(address, str):
        return
    if bool(address) == ("Url" in kinds):
        yield "has both an address and a @Url" if address else "has neither an address nor a @Url"
    path, _, query = address.partition("?")
    if "{" in query and query.partition("{")[2].partition("}")[0].isidentifier():
        yield "has a placeholder in its query"
    walker = code.flow.walker(definition)
    walker.enter(method.owner)
    for mark in (each for each in given if each.name == "Path" and each.arguments):
        name = walker.annotation(mark).operands[0].constant
        if isinstance(name, str) and f"{{{name}}}" not in path:
            yield f"has the @Path `{name}`, which its address lacks"


def _of_types(code: Code, method: Member, marks: list[list[t.Call]]) -> Iterator[str]:
    has_wildcards = code.is_kotlin and "JvmSuppressWildcards" not in code.context.app.source(code.path).text
    for parameter, given in zip(method.parameters or (), marks, strict=True):
        last = parameter.type.arguments[-1].name if parameter.type.arguments else ""
        is_read_only = has_wildcards and _written_name(code, method, parameter.name) in ("Map", "List")
        if not given:
            yield f"has no annotation on `{parameter.name}`"
        elif is_read_only and last == "java.lang.Object" and all(each.name != "Tag" for each in given):
            yield f"takes `{parameter.name}`, whose type Kotlin compiles with a wildcard"


def _written_name(code: Code, method: Member, name: str) -> str:
    """The mutable kinds are the same classes, and get no wildcard."""
    definition = code.program.definition(method)
    parameters = definition.member.parameters or () if definition else ()
    return next((each.type.name.rpartition(".")[2] for each in parameters if each.name == name), "")


RULE = Rule(
    name="invalid-retrofit-method",
    severity="warning",
    exception="IllegalArgumentException",
    about="The annotations of a Retrofit method do not fit together: a @Path that the address lacks, a @Field without "
    "@FormUrlEncoded, a body on a GET, or a parameter without an annotation. It throws on the first call.",
    cure="Make the annotations agree with each other and with the address.",
    in_code=find,
)
