from collections.abc import Iterator

from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, Fault, Place, Rule

_MANAGER, _PROVIDER = "androidx.work.WorkManager", "androidx.work.Configuration.Provider"
_INITIALIZERS = ("WorkManagerInitializer", "androidx.startup.InitializationProvider")
_APPLICATION = "android.app.Application"


def find(context: Context) -> Iterator[Fault]:
    if not _is_concerned(context):
        return
    app, program = context.app, context.app.program
    files = [Code(context, path) for path in app.search(["androidx.work", "WorkManager", "Configuration.Provider"])]
    providers = [name for code in files for name in code.classes if program.is_a(name, _PROVIDER)]
    if any(program.is_a(name, _APPLICATION) for name in providers) or any(map(_initializes, files)):
        return
    removals = [
        (path, element.lines.start)
        for path, element in context.components("provider", "meta-data")
        if element.name.endswith(_INITIALIZERS) and element.attributes.get("tools:node") == "remove"
    ]
    call = next((call for code in files for call in code.calls(_MANAGER, "getInstance")), None) if removals else None
    if call and not call.is_caught("java.lang.IllegalStateException"):
        detail = "WorkManager's initializer is removed, and no Application is a Configuration.Provider"
        yield Fault("removed", detail, ((call.file.path, call.line), *removals, *context.mentions("Provider")), True)
    elif providers:
        detail = f"WorkManager asks only the Application for its configuration, never `{providers[0].split('.')[-1]}`"
        if places := (*_changed(context, _APPLICATION), *_changed(context, _PROVIDER)):
            yield Fault("misplaced", detail, places, severity=HINT)


def _changed(context: Context, kind: str) -> Iterator[Place]:
    for code in (Code(context, context.side(file)[0]) for file in context.change.code_files):
        trees = (tree for name, tree in code.classes.items() if code.program.is_a(name, kind))
        yield from ((code.path, line_of(tree.name_at)) for tree in trees)


def _initializes(code: Code) -> bool:
    return any(use.is_on(_MANAGER) for use in code.flow.uses_named("initialize"))


def _is_concerned(context: Context) -> bool:
    """Searching the app takes a while, and few changes bear on this."""
    manifests = (file.after.text for file in context.changed("manifest") if "tools:node" in file.added_text)
    words, files = (
        ("Configuration.Provider", "WorkManager.initialize", "WorkManager.getInstance"),
        context.change.code_files,
    )
    return any(name in text for text in manifests for name in _INITIALIZERS) or any(
        (word in file.before.text) != (word in file.after.text) for file in files for word in words
    )


RULE = Rule(
    name="unconfigured-work-manager",
    severity="warning",
    exception="IllegalStateException",
    about="The manifest removes WorkManager's initializer, and nothing takes its place: the Application is no "
    "Configuration.Provider, and no code calls WorkManager.initialize.",
    cure="Let the Application implement Configuration.Provider.",
    in_app=find,
)
