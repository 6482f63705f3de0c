from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule

_DELEGATES = ("preferencesDataStore", "dataStore")
_PACKAGES = ("androidx.datastore", "androidx.datastore.preferences")
_FACTORIES = (
    "androidx.datastore.core.DataStoreFactory",
    "androidx.datastore.preferences.core.PreferenceDataStoreFactory",
)
_MADE_OFTEN = (
    *("android.app.Activity", "android.app.Service", "android.content.BroadcastReceiver", "android.view.View"),
    *("androidx.fragment.app.Fragment", "androidx.lifecycle.ViewModel", "androidx.work.ListenableWorker"),
)
_UNSCOPED = ("Provides", "Named", "JvmStatic", "Composable", "ViewModelScoped", "ActivityScoped", "FragmentScoped")


def find(code: Code) -> Iterator[Claim]:
    for call in code.named(*_DELEGATES):
        if _is_delegate(call):
            yield from _per_instance(code, call)
            yield from _declared_twice(code, call)
    for call in code.calls(_FACTORIES, "create"):
        function = call.function
        marks = {each.name for each in function.annotations} if function else set()
        if function and "Provides" in marks and marks <= set(_UNSCOPED):
            yield call, f"`{function.name}` is no singleton, so each injection opens the file again"
        elif call.is_in(*_MADE_OFTEN) and not call.tests:
            yield call, "Each instance of a screen or component opens the file again"


def _is_delegate(call: Use) -> bool:
    return bool(call.member and call.member.owner in _PACKAGES and call.arguments)


def _per_instance(code: Code, call: Use) -> Iterator[Claim]:
    owner = code.program.find_class(call.scope.owner) if call.scope.nearest("class") else None
    if not owner or owner.kind != "class" or code.program.is_a(owner.name, "android.app.Application"):
        return
    name = owner.name.rpartition(".")[2]
    detail = f"Each instance of `{name}` opens the file again, since the delegate is a member"
    if code.program.is_a(owner.name, *_MADE_OFTEN):
        yield call, detail
    elif not owner.annotations:
        is_injected = any(each.annotations for each in code.program.constructors(owner.name))
        made = [] if is_injected else _constructions(code, owner.name)
        is_repeated = len(made) > 1 or any(use.is_in(*_MADE_OFTEN) for use in made)
        is_unscoped = is_injected and not any(_binders(code, name))
        yield (call, detail) if is_repeated or is_unscoped else (call, detail, HINT)


def _binders(code: Code, name: str) -> Iterator[str]:
    """The files that may give an injected class its scope."""
    app = code.context.app
    return (path for path in app.users([name]) if "Module" in app.flow(path).names.imports)


def _constructions(code: Code, owner: str) -> list[Use]:
    app = code.context.app
    flows = [app.flow(path) for path in app.users([owner.rpartition(".")[2]])[:20]]
    return [
        use for flow in flows for each in flow.program.constructors(owner) if each.key for use in flow.callers(each)
    ]


def _declared_twice(code: Code, call: Use) -> Iterator[Claim]:
    name, app = call.arguments[0].constant, code.context.app
    for path in app.users([f"{call.name}("], (".kt",)) if isinstance(name, str) else ():
        if not app.project.ship_together(code.path, path) or not _share_a_variant(code, path):
            continue
        for other in app.flow(path).uses_named(call.name):
            is_other = path != code.path or other.line < call.line
            if is_other and _is_delegate(other) and other.arguments[0].constant == name:
                yield call, f"`{path.rpartition('/')[2]}` declares another DataStore for the file `{name}`"
                return


def _share_a_variant(code: Code, path: str) -> bool:
    sets = {code.context.app.project.home(each).source_set for each in (code.path, path)}
    return len(sets) == 1 or "main" in sets


RULE = Rule(
    name="duplicate-data-store",
    severity="warning",
    exception="IllegalStateException",
    about="A DataStore is created more than once for one file: its delegate is a member of a class with several "
    "instances, its provider is no singleton, or two declarations name the file.",
    cure="Declare it once, at the top level of a file or as a singleton.",
    in_code=find,
)
