from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import json_models, mentions
from crashguard.rules.shared.compose import is_marked
from crashguard.rules.shared.library_versions import moshi_minor
from crashguard.rules.shared.saved_types import simple
from crashguard.rules.shared.weakened import classes_losing
from crashguard.symbols import Class, Member, Type

_FORMATS = ("kotlinx.serialization.StringFormat", "kotlinx.serialization.json.Json")
_DECODING = ("decodeFromString", "decodeFromStream", "decodeFromJsonElement")
_ENCODING = ("encodeToString", "encodeToJsonElement")
_REFUSES_KOTLIN = 9  # from Moshi 1.9
_HARMLESS = ("Keep", "Parcelize", "Entity", "Immutable", "Stable", "Suppress")


def find(code: Code) -> Iterator[Claim]:
    program = code.program
    for call in code.calls(_FORMATS, *_DECODING, *_ENCODING):
        if len(call.arguments) != 1 or call.is_caught("kotlinx.serialization.SerializationException"):
            continue
        known = call.arguments[0].type if call.name in _ENCODING else call.result.type or json_models.expected_of(call)
        if name := _unmarked(code, known):
            yield call, f"`{name}` is not marked @Serializable, so `{call.name}` finds no serializer"
    for line, method in json_models.responses(code) if code.is_kotlin else ():
        if any(_is_bare(code, each) for each in json_models.named_in(program, method.type)):
            is_only = json_models.converters(code.context) == {"asConverterFactory"}
            if is_only and (name := _unmarked(code, method.type)):
                yield line, f"`{name}` is not marked @Serializable, so Retrofit finds no converter for it"
    for call in code.calls("com.squareup.moshi.Moshi", "adapter"):
        for model in json_models.named_in(program, json_models.asked_for(call)):
            home = program.home_of(model.name)
            is_bare = (
                bool(home and home.is_kotlin) and json_models.is_plain(model) and not is_marked(model, "JsonClass")
            )
            if is_bare and moshi_minor(code.context) >= _REFUSES_KOTLIN and _has_no_adapter(code, call, model.name):
                yield call, f"`{simple(model.name)}` is a Kotlin class with neither @JsonClass nor an adapter in Moshi"
                break


def _is_bare(code: Code, model: Class) -> bool:
    if model.type_parameters:
        return False  # mostly a wrapper, which a call adapter makes
    has_parent = any(code.program.home_of(each) for each in list(code.program.ancestors(model.name))[1:])
    return model.kind in ("class", "object") and not has_parent and all(e.name in _HARMLESS for e in model.annotations)


def _unmarked(code: Code, known: Type | None) -> str:
    if known and known.name.startswith("java.util.") and any(e.name == "java.lang.Object" for e in known.arguments):
        return "Any" if not _is_contextual(code, "Any") else ""
    bare = (each.name for each in json_models.named_in(code.program, known) if _is_bare(code, each))
    return next((simple(name) for name in bare if not _is_contextual(code, name)), "")


def _is_contextual(code: Code, name: str) -> bool:
    app = code.context.app
    return any(
        mentions.names_class(source, simple(name)) for _, source in app.sources(app.search(["SerializersModule"]))
    )


def _has_no_adapter(code: Code, call: Use, name: str) -> bool:
    steps = [each.origin.name for each in call.receiver.defined.ingredients() if each.origin] if call.receiver else []
    if "build" in steps and "<init>" in steps:
        return set(steps) <= {"build", "<init>"}
    app = code.context.app
    files = app.search(["JsonAdapter", "FromJson"])
    return not any(_may_adapt(code, path, name) for path in files)


def _may_adapt(code: Code, path: str, name: str) -> bool:
    """A factory may take any class; an adapter takes the one that it returns."""
    source, program = code.context.app.source(path), code.program
    if any(mentions.names_class(source, each) for each in ("KotlinJsonAdapterFactory", "Factory")):
        return True
    file = program.names(path)
    members = (program.member_at(file, index) for index in range(len(source.syntax.all_definitions)))
    return any(_adapts(member, name) for member in members)


def _adapts(member: Member, name: str) -> bool:
    if member.name == "fromJson" or is_marked(member, "FromJson"):
        return not member.type or member.type.name == name
    return member.name == "create" and "override" in member.modifiers


RULE = Rule(
    name="missing-serializer",
    severity="warning",
    exception="SerializationException or IllegalArgumentException",
    about="A class is given to kotlinx.serialization without @Serializable, or a Kotlin class to Moshi without "
    "@JsonClass or an adapter. The compiler accepts both.",
    cure="Annotate the class.",
    in_code=find,
    breaks=lambda context: classes_losing(context, "Serializable", "JsonClass"),
)
