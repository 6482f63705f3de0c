"""The services of the manifests, and the calls that put them in the foreground."""

from typing import NamedTuple

from crashguard.code.flow.use import Use
from crashguard.findings.context import Context
from crashguard.findings.rule import Place
from crashguard.source.change import FileChange
from crashguard.source.xml import Element

_TYPE = "android:foregroundServiceType"
_START = "startForeground"
_DECIDING = (_START, "catch", "SDK_INT", "class")
_COMPAT = "androidx.core.app.ServiceCompat"


class Service(NamedTuple):
    name: str
    place: Place
    types: tuple[str, ...] | None  # None where the build fills them in, or flavours differ

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]


def services(context: Context) -> list[Service]:
    """Those that can run; none unless the change bears on foreground services."""
    edits = "".join(file.changed_text for file in context.changed("manifest"))
    is_concerned = any(word in edits for word in ("<service", "foregroundServiceType", "FOREGROUND_SERVICE"))
    is_concerned = is_concerned or any(map(_may_alter_a_start, context.change.code_files))
    if not (is_concerned or context.raising_target_sdk_to(28) or context.raising_target_sdk_to(34)):
        return []
    entries: dict[str, list[tuple[str, Element]]] = {}
    for path, element in context.components("service"):
        if element.attributes.get("tools:node") != "remove" and element.attributes.get("android:enabled") != "false":
            entries.setdefault(context.component_class(path, element.name), []).append((path, element))
    return [_merged(context, name, found) for name, found in entries.items()]


def _may_alter_a_start(file: FileChange) -> bool:
    if f"{_START}(" not in file.after.text:
        return False
    lines = [*(file.after.tokens[line] for line in file.added), *(file.before.tokens[line] for line in file.deleted)]
    return any(token in _DECIDING or token.startswith("FOREGROUND_SERVICE") for line in lines for token in line)


def _merged(context: Context, name: str, entries: list[tuple[str, Element]]) -> Service:
    typed = [(path, element) for path, element in entries if _TYPE in element.attributes]
    path, element = (typed or entries)[0]
    lines = context.app.source(path).lines
    place = path, next((line for line in element.lines if _TYPE in lines[line]), element.lines.start)
    types = tuple(part.strip() for part in element.attributes[_TYPE].split("|")) if typed else ()
    is_plain = all(map(str.isalpha, types)) and len({each.attributes[_TYPE] for _, each in typed}) <= 1
    return Service(name, place, types if is_plain else None)


def starts(context: Context, service: Service) -> list[Use]:
    """In the service's class, and in those of the app that it extends."""
    program, name = context.app.program, service.name
    if name.startswith("."):
        names = (program.names(path) for path in context.app.class_files(service.simple_name))
        name = next((each.prefix + service.simple_name for each in names), service.simple_name)
    own = {each: home.path for each in program.ancestors(name) if (home := program.home_of(each))}
    paths = [path for path in sorted(set(own.values())) if _START in context.app.source(path).text]
    uses = (use for path in paths for use in context.app.flow(path).uses_named(_START) if not use.state.dead)
    return [use for use in uses if not (use.member and use.member.key) and _service_of(use) in own]


def _service_of(start: Use) -> str:
    if start.is_on(_COMPAT):
        return start.arguments[0].type_name if start.arguments else ""
    return start.receiver.type_name if start.receiver else start.scope.owner


def chosen_types(start: Use) -> int | None:
    """Their flags; -1 for all those of the manifest."""
    given = start.arguments[3 if start.is_on(_COMPAT) else 2 :]
    chosen = given[0].constant if given else -1
    return chosen if isinstance(chosen, int) else None
