import re
from collections.abc import Iterator

from crashguard.facts import platform
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, WARNING, Fault, Rule
from crashguard.rules.shared import mentions, resources
from crashguard.rules.shared.configurations import may_depend_on_configuration
from crashguard.rules.shared.xml_tree import changed_roots
from crashguard.source.paths import stem_of
from crashguard.source.xml import elements

_FROM_LIBRARIES = ("abc_", "appbar_", "bottom_sheet_behavior", "common_google_", "design_", "exo_", "m3_", "mtrl_")
_SUFFIXES = (".java", ".kt", ".xml")
# Densities and the smallest sizes match every device, and TV and watch resources belong to apps of their own.
_ALWAYS_MATCHES = r"\w*dpi|s?[wh](?:[12]?\d?\d|3[01]\d|320)dp|small|normal|television|watch"
_OPPOSITES = (("land", "port"), ("night", "notnight"), ("ldltr", "ldrtl"), ("long", "notlong"), ("round", "notround"))
_SOMETIMES = frozenset(("land", "port", "night"))
_NUMBERS = ("dimen", "color", "bool", "integer")


def find(context: Context) -> Iterator[Fault]:
    latest = context.latest
    removed = resources.defaults_on(latest, added=False) - resources.defaults_on(latest, added=True)
    # A default that goes together with a use of it is being tidied away.
    removed -= resources.named_on(latest, added=False) if removed else set()
    suspects = resources.newly_used(latest) | (mentions.used_among(context, removed) if len(removed) > 1 else removed)
    lacking = {resource: folder for resource in sorted(suspects) if (folder := _only_in(context, resource))}
    yield from _unused(context)
    said = set()
    for path in mentions.likely_users(context, lacking, _SUFFIXES):
        for line, resource in _unconditional_uses(context, path):
            if folder := lacking.get(resource, ""):
                name = resource.partition("/")[2]
                files = [(file.path, 0) for file in context.change.files if stem_of(file.old_path) == name]
                detail = f"{resources.title(resource)} is in {folder} but has no default"
                places = ((path, line), *context.mentions(f'"{name}"'), *files)
                # A manifest may switch the class off on older devices.
                is_for_newer = re.fullmatch(r"\w+-v\d+", folder) and not path.endswith(".xml")
                severity = WARNING if is_for_newer else None
                # A view or a preference shows the number of a text that it cannot find.
                is_shown = resource.startswith("string/") and context.app.source(path).kind == "resource"
                if is_shown or (resource, severity) in said:
                    yield Fault(resource, detail, places, severity=HINT)
                else:
                    said.add((resource, severity))
                    yield Fault(resource, detail, places, severity=severity)


def _unused(context: Context) -> Iterator[Fault]:
    """A new size or colour for one configuration. Nothing names it yet, and its first use will throw in the others."""
    for root in changed_roots(context, "values", touching=("<dimen", "<color", "<bool", "<integer")):
        folder = resources.folder_of(root.path)
        if _SOMETIMES.isdisjoint(folder.split("-")):
            continue
        names = {f"{tag.name}/{tag.get('name')}": tag for tag in root.children if tag.name in _NUMBERS}
        lacking = {name for name in names if _only_in(context, name)}
        for name in sorted(lacking - mentions.used_among(context, lacking))[:1]:
            detail = f"{resources.title(name)} is in {folder} but has no default"
            yield Fault(name, detail, (names[name].place(),), severity=HINT)


def _unconditional_uses(context: Context, path: str) -> Iterator[tuple[int, str]]:
    source = context.app.source(path)
    if source.is_code:
        for use in (code := Code(context, path)).uses:
            names = filter(None, (resources.name_of(code, value.defined) for value in use.arguments))
            yield from ((use.line, name) for name in names if not may_depend_on_configuration(use))
    elif source.kind == "manifest" or "-" not in resources.folder_of(path):
        for element in elements(source) or ():
            for key, value in element.attributes.items():
                is_read = key.startswith(("android:", "app:")) and key != "android:resource"
                if value.startswith("@") and is_read and not _is_newer(context, path, key):
                    yield next((i for i in element.lines if value in source.lines[i]), element.lines[0]), value[1:]


def _is_newer(context: Context, path: str, attribute: str) -> bool:
    """Older devices never read it."""
    added = (member.since for member in platform.members("android.R.attr", attribute.removeprefix("android:")))
    return any(level > 21 and level > context.level(path, "minSdk") for level in added)


def _only_in(context: Context, resource: str) -> str:
    """A folder that has the resource, if none that matches every device has it."""
    kind, _, name = resource.partition("/")
    folders, conditions = set(), set()
    for path in () if name.startswith(_FROM_LIBRARIES) else resources.of(context.app).files(resource):
        folders.add(folder := resources.folder_of(path))
        conditions.add(condition := "-".join(q for q in folder.split("-")[1:] if not _always_matches(context, path, q)))
        if not condition:
            return ""
    if not folders or any(map(conditions.issuperset, _OPPOSITES)):
        return ""
    return "" if any((kind, name) in module.res_values for module in context.app.project.modules) else min(folders)


def _always_matches(context: Context, path: str, qualifier: str) -> bool:
    if version := re.fullmatch(r"v(\d+)", qualifier):
        return int(version[1]) <= 21 or not 0 < context.level(path, "minSdk") < int(version[1])
    return bool(re.fullmatch(_ALWAYS_MATCHES, qualifier))


RULE = Rule(
    name="resource-without-default",
    severity="error",
    exception="Resources.NotFoundException",
    about="A resource exists only for some configurations, such as one language, landscape or night, and is "
    "used in all of them. For a string that exists only in translations, current build tools stop the "
    "build instead.",
    cure="Add it to the folder without qualifiers.",
    in_app=find,
    reads_min_sdk=True,
    source="android.content.res.Resources.getTextArray, getStringArray and their like",
)
