"""What the app stores under a key of an intent, a bundle or its preferences."""

from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.shared.inflation import resource
from crashguard.source.app import App
from crashguard.source.xml import Element, elements

_MAX_FILES = 12


def key_of(value: Value) -> str:
    """Its text, or "@string/name" for one that is read from a resource. Empty where it cannot be told."""
    if isinstance(value.constant, str):
        return value.constant
    use = value.defined.origin
    name = resource(use.arguments[0], "string") if use and use.name == "getString" and len(use.arguments) == 1 else ""
    return name and f"@string/{name}"


def spellings(value: Value) -> list[str]:
    """The words by which another file may name the key."""
    key = key_of(value)
    if key.startswith("@string/"):
        return [f"R.string.{key[8:]}"]
    return [f'"{key}"', *([value.origin.name] if value.origin else [])]


def near_files(code: Code, key: Value) -> list[str]:
    """The file itself, and the one that declares the key."""
    home = code.program.file_of(key.origin.member) if key.origin and key.origin.member else None
    return list(dict.fromkeys([code.path, *([home.path] if home else [])]))


def files_naming(context: Context, key: Value) -> list[str] | None:
    """None if they are too many to read. It searches the app."""
    paths = context.app.users(spellings(key))
    return paths if len(paths) <= _MAX_FILES else None


def mentions(app: App, path: str, key: Value) -> Iterator[Use]:
    """The calls in a file that are handed the key."""
    flow, wanted, words = app.flow(path), key_of(key), spellings(key)
    for index, (_, definition) in enumerate(flow.syntax.all_definitions):
        if any(word in definition.at.text() for word in words):
            calls = (use for use in flow.function(index).uses if use.kind == "call")
            yield from (use for use in calls if any(_is_key(each, wanted) for each in use.inputs))


def _is_key(value: Value, wanted: str) -> bool:
    return value.type_name == "java.lang.String" and key_of(value) == wanted


@remembered
def preferences(app: App) -> dict[str, list[tuple[str, Element]]]:
    """The entries of the app's preference screens, by their key."""
    found: dict[str, list[tuple[str, Element]]] = {}
    for path in app.present(app.paths(".xml", containing="/xml")):
        for element in elements(app.source(path)) or () if "Preference" in app.source(path).text else ():
            if key := element.attributes.get("android:key") or element.attributes.get("app:key"):
                found.setdefault(key, []).append((path, element))
    return found
