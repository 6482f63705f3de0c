import re
from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.source.file import Source

_STARTED = (
    r"(?:\bIntent\([^;\n]{0,80}?,\s*|\bsetClass\([^;\n]{0,80}?,\s*)(\w+)(?:::class\.java|\.class)"
    r"|\bstartActivity<(\w+)>"
)


def find(context: Context) -> Iterator[Fault]:
    files = [file for file in context.change.code_files if "class" in file.added_text or "Activity<" in file.added_text]
    added = {
        a or b
        for file in files
        for a, b in re.findall(r"(\w+)(?:::class\.java|\.class)|Activity<(\w+)>", file.added_text)
    }
    entries = r'android:name="[\w.]*?(\w+)"'
    undeclared = context.names(entries, "manifest", deleted=True) - context.names(entries, "manifest")
    users = {context.side(file)[0] for file in files if "Intent" in file.after.code or "Activity<" in file.added_text}
    for name in sorted((added if users else set()) | undeclared):
        if not _is_undeclared_activity(context, name):
            continue
        for path, source in context.app.sources(context.app.users([name]) if name in undeclared else sorted(users)):
            for found in re.finditer(_STARTED, source.code):
                is_self = name in undeclared and name in source.class_names
                if name in found.groups() and not is_self and not _is_only_pending(source, found.start()):
                    line = source.line_at(found.end())
                    places = context.mentions(name) if name in undeclared else ()
                    yield Fault(name, f"{name} is started but is in no manifest", ((path, line), *places))


def _is_only_pending(source: Source, offset: int) -> bool:
    """The system starts a pending intent's activity, and throws nothing in the app when there is none."""
    text = next((scope.text for scope in source.scopes_at(offset) if scope.kind == "function"), "")
    return "PendingIntent" in text and not re.search(r"startActivit|launch\(", text)


def _is_undeclared_activity(context: Context, name: str) -> bool:
    changed = [context.side(file)[0] for file in context.change.code_files if f"class {name}" in file.added_text]
    paths = context.app.class_files(name) or changed
    declared = (element.name for _, element in context.components("activity", "activity-alias"))
    if not paths or any(re.split(r"[.$]", entry)[-1] == name for entry in declared):
        return False
    classes = [(source, source.find_class(name)) for _, source in context.app.sources(paths)]
    is_activity = all(
        scope and "abstract" not in scope.header and "".join(context.ancestors(source, scope)[-1:]).endswith("Activity")
        for source, scope in classes
    )
    return is_activity and not context.manifests_hide(name, paths[0]) and bool(context.manifests)


RULE = Rule(
    name="undeclared-activity",
    severity="error",
    exception="ActivityNotFoundException",
    about="An explicit intent names an activity that no manifest of any module or flavour declares.",
    cure="Declare it with an <activity> element in AndroidManifest.xml.",
    in_app=find,
)
