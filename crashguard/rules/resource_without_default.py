import re
from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.source.file import Source
from crashguard.source.paths import stem_of

_VALUES = "string|dimen|color|bool|integer|plurals|array"
_TYPES = f"{_VALUES}|layout|drawable|menu|raw|xml|anim"
_FROM_LIBRARIES = ("abc_", "appbar_", "bottom_sheet_behavior", "common_google_", "design_", "exo_", "m3_", "mtrl_")
_SUFFIXES = (".java", ".kt", ".xml")
# Densities and the smallest sizes match every device, and TV and watch resources belong to apps of their own.
_ALWAYS_MATCHES = r"\w*dpi|s?[wh](?:[12]?\d?\d|3[01]\d|320)dp|small|normal|television|watch"
_OPPOSITES = (("land", "port"), ("night", "notnight"), ("ldltr", "ldrtl"), ("long", "notlong"), ("round", "notround"))


def find(context: Context) -> Iterator[Fault]:
    before = "".join(file.before.code for file in context.change.files if "/values-" not in file.path)
    used = {
        name for name in _used(context, deleted=False) if name not in before and name.replace(".", "/") not in before
    }
    added = _defined(context, deleted=False)
    # A default that goes together with a use of it is being tidied away.
    removed = _defined(context, deleted=True) - _used(context, deleted=True)
    suspects = (used | removed) - added
    if len(removed - added) > 1:
        words = [word for name in removed - added for word in (f"R.{name}", f"@{name.replace('.', '/')}")]
        users = "".join(source.code for _, source in context.app.sources(context.app.users(words, _SUFFIXES)))
        suspects = {name for name in suspects if name in used or name in users or name.replace(".", "/") in users}
    for resource in sorted(suspects):
        kind, name = resource.split(".")
        if not name.startswith(_FROM_LIBRARIES) and (folder := _only_in(context, kind, name)):
            words = [f"R.{resource}", f"@{kind}/{name}"]
            for path, source in context.app.sources(context.app.users(words, _SUFFIXES)):
                for found in re.finditer(
                    rf'(?<![\w.])R\.{resource}\b|(?:android|app):(?!resource=)\w+="@{kind}/{name}"', source.code
                ):
                    if not _is_conditional(path, source, found.start()):
                        places = ((path, source.line_at(found.start())), *context.mentions(f'"{name}"'))
                        files = [(file.path, 0) for file in context.change.files if stem_of(file.old_path) == name]
                        yield Fault(resource, f"R.{resource} is in {folder} but has no default", (*places, *files))


def _used(context: Context, deleted: bool) -> set[str]:
    in_code = context.names(rf"R\.(?<![\w.]R\.)((?:{_TYPES})\.\w+)", "java", "kotlin", deleted=deleted)
    in_xml = context.names(rf'"@((?:{_TYPES})/\w+)"', "resource", "manifest", deleted=deleted)
    return in_code | {name.replace("/", ".") for name in in_xml}


def _defined(context: Context, deleted: bool) -> set[str]:
    """The defaults that the change deletes, or adds."""
    found = set()
    for file in context.changed("resource"):
        folder = (file.old_path if deleted else file.path).split("/")[-2:][0]
        if folder == "values":
            pairs = re.findall(
                rf'<(?:\w+-)?({_VALUES}) [^>]*?name="(\w+)"', file.deleted_text if deleted else file.added_text
            )
            found |= {f"{kind}.{name}" for kind, name in pairs}
        elif folder in _TYPES.split("|") and (file.before if deleted else file.after).text:
            found.add(f"{folder}.{stem_of(file.old_path if deleted else file.path)}")
    return found


def _only_in(context: Context, kind: str, name: str) -> str:
    """A folder that has the resource, if none that matches every device has it."""
    folders, conditions = set(), set()
    for path, folder in context.resources.folders(kind, name):
        condition = "-".join(q for q in folder.split("-")[1:] if not _always_matches(context, path, q))
        if not condition:
            return ""
        folders.add(folder)
        conditions.add(condition)
    if not folders or any(map(conditions.issuperset, _OPPOSITES)):
        return ""
    return "" if any((kind, name) in module.res_values for module in context.app.project.modules) else min(folders)


def _always_matches(context: Context, path: str, qualifier: str) -> bool:
    if version := re.fullmatch(r"v(\d+)", qualifier):
        return int(version[1]) <= 21 or not 0 < context.level(path, "minSdk") < int(version[1])
    return bool(re.fullmatch(_ALWAYS_MATCHES, qualifier))


def _is_conditional(path: str, source: Source, offset: int) -> bool:
    if not source.is_code:
        return "-" in path.split("/")[-2:][0] and source.kind == "resource"
    scopes = source.scopes_at(offset)
    function = next((scope for scope in scopes if scope.kind == "function"), None)
    versioned = function and re.search("SDK_INT|RequiresApi|TargetApi", function.text)
    return (
        bool(versioned)
        or any(s.kind in ("if", "switch", "try") for s in scopes)
        or " ? " in source.code_lines[source.line_at(offset)]
    )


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
)
