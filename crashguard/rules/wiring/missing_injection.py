from collections.abc import Iterator

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import LITERAL, RESOURCE, Value
from crashguard.code.names.view_binding import layout_of
from crashguard.code.syntax.tree import CONSTRUCTOR, line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Claim, Fault, Rule
from crashguard.rules.shared import annotations, stages
from crashguard.rules.shared.fields import HILT, injecting_calls, is_marked
from crashguard.rules.shared.graphs import fragments_of
from crashguard.rules.shared.life import Life, life_of
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.widening import whole_if_changed
from crashguard.rules.wiring.shared.type_arguments import class_asked_for
from crashguard.rules.wiring.shared.view_models import requests
from crashguard.symbols import Class

_MADE_BY_ANDROID = (ACTIVITY, *FRAGMENTS, stages.SERVICE, stages.RECEIVER)
_INERT = ("SuppressLint", "Suppress", "SuppressWarnings", "OptIn", "RequiresApi", "TargetApi", "Deprecated", "Keep")
_HOSTS = ("add", "replace", "show", "showNow")
_COMPONENTS = {
    "fromApplication": "Singleton",
    "fromActivity": "Activity",
    "fromFragment": "Fragment",
    "fromView": "View",
}
_MAX_DEPTH, _MAX_COMPOSABLES = 3, 30


def find(code: Code) -> Iterator[Claim]:
    yield from _wrong_component(code)
    wide = whole_if_changed(code, "AndroidEntryPoint")
    for name, tree in wide.classes.items():
        if not code.program.is_a(name, *_MADE_BY_ANDROID) or not _is_plain(tree.symbol):
            continue
        life, title = life_of(wide, name), tree.symbol.name
        if claim := _never_injected(wide, life):
            yield (
                claim[0] or line_of(tree.name_at),
                f"`{title}` has the injected field `{claim[1]}`, but nothing injects it",
            )
        elif not is_marked(life, *HILT):
            for use, what in _needing_hilt(wide, life):
                if code.program.is_known(name) and not _is_extended(code, life):
                    yield use, f"`{title}` has no @AndroidEntryPoint, which {what} needs"
                break


def _is_plain(symbol: Class) -> bool:
    """Any other annotation may have a generator of its own behind it."""
    is_base = not symbol.modifiers.isdisjoint(("abstract", "open", "sealed"))
    return not is_base and all(
        each.name in _INERT or each.name.startswith("Experimental") for each in symbol.annotations
    )


def _never_injected(code: Code, life: Life) -> tuple[Use | None, str] | None:
    program = code.program
    for owner in life.lineage[:1] if is_marked(life, *HILT) else life.lineage:
        home = program.home_of(owner)
        names = home.summary.members(owner[len(home.prefix) :]) if home and "Inject" in home.imports else ()
        members = (member for name in names for member in program.declared(owner, name) if member.parameters is None)
        if fields := [member for member in members if any(each.name == "Inject" for each in member.annotations)]:
            break
    else:
        return None
    if not program.is_known(life.owner) or injecting_calls(life) or _hands_itself_on(life) or _is_extended(code, life):
        return None
    # Many apps inject every screen from one place, or a fragment from its host.
    app = code.context.app
    others = app.search(["LifecycleCallbacks"]) + app.search([life.owner.rpartition(".")[2]])
    calls = (
        use for path in others if "inject(" in app.source(path).text for use in app.flow(path).uses_named("inject")
    )
    if any(value.form != "this" for use in calls for value in use.arguments):
        return None
    reads = [use for field in fields for use in code.flow.callers(field) if use.kind == READ]
    if not reads and fields[0].owner == life.owner:
        return None
    first = min(
        reads, key=lambda use: min((m.position for m in life.moments(use) if not m.wait), default=(99,)), default=None
    )
    return first, first.name if first else fields[0].name


def _hands_itself_on(life: Life) -> bool:
    """To a function that takes this very class, as the methods of a Dagger component do."""
    uses = (use for index in range(len(life.flow.syntax.all_definitions)) for use in life.flow.function(index).uses)
    return any(
        use.member and "abstract" in use.member.modifiers and [p.type.name for p in use.parameters] == [life.owner]
        for use in uses
    )


def _is_extended(code: Code, life: Life) -> bool:
    if code.is_kotlin:
        return False
    files = map(code.program.names, code.context.app.search([life.owner.rpartition(".")[2]]))
    others = (file.prefix + each for file in files for each in file.summary.classes)
    return any(other != life.owner and code.program.is_a(other, life.owner) for other in others)


def _has(code: Code, name: str, annotation: str) -> bool:
    known = code.program.find_class(name)
    return bool(known and any(each.name == annotation for each in known.annotations))


def _needing_hilt(code: Code, life: Life) -> Iterator[tuple[Use, str]]:
    for call, model, is_own in requests(code):
        needs = any(each.parameters for each in code.program.constructors(model))
        if (
            call.scope.owner == life.owner
            and is_own
            and needs
            and _has(code, model, "HiltViewModel")
            and (call.name != "hiltViewModel" or code.program.is_a(life.owner, ACTIVITY))
        ):
            yield call, f"the @HiltViewModel `{model.rpartition('.')[2]}`"
    if not code.program.is_a(life.owner, ACTIVITY):
        return
    for call in code.named(*_HOSTS):
        if call.scope.owner == life.owner and call.member and call.member.owner.startswith("androidx.fragment.app"):
            hosted = [class_asked_for(call), *(value.type_name for value in call.inputs if value.form != LITERAL)]
            for name in hosted:
                if name and _has(code, name, "AndroidEntryPoint"):
                    yield call, f"the Hilt fragment `{name.rpartition('.')[2]}`"
    for call in code.named("setContentView"):
        if call.scope.owner == life.owner and call.arguments:
            for name in fragments_of(code.context, _layout_in(call.arguments[0])):
                if name and _has(code, name, "AndroidEntryPoint"):
                    yield call, f"the Hilt fragment `{name.rpartition('.')[2]}`"
    for call in code.named("setContent"):
        if call.scope.owner == life.owner and code.context.app.search(["hiltViewModel"]):
            inside = [use for use in code.uses if any(call in scope.calls for scope in use.scope)]
            if use := next((use for use in inside if _reaches_hilt(use, set(), 0)), None):
                yield use, f"the `hiltViewModel` within `{use.name}`"


def _layout_in(content: Value) -> str:
    """By its id, or by the view binding that is generated from it."""
    if content.defined.form == RESOURCE:
        return content.defined.name.removeprefix("layout/")
    binding = content.origin.receiver if content.origin else None
    return layout_of(binding.type_name) if binding else ""


def _reaches_hilt(call: Use, seen: set[int], depth: int) -> bool:
    member, program = call.member, call.file.program
    if call.name == "hiltViewModel":
        return True
    if not member or not member.key or member.key in seen or depth >= _MAX_DEPTH or len(seen) > _MAX_COMPOSABLES:
        return False
    if call.kind != CALL or member.name == CONSTRUCTOR or not (home := program.file_of(member)):
        return False
    seen.add(member.key)
    flow, own = call.file.analysis.file(home.path), program.definition(member)
    uses = (u for i, (_, each) in enumerate(flow.syntax.all_definitions) if each is own for u in flow.function(i).uses)
    return any(_reaches_hilt(use, seen, depth + 1) for use in uses)


def _wrong_component(code: Code) -> Iterator[Claim]:
    for call in code.named(*_COMPONENTS):
        if call.receiver and call.receiver.name == "dagger.hilt.android.EntryPointAccessors":
            name, wanted = class_asked_for(call), _COMPONENTS[call.name]
            if found := name and code.program.class_tree(name):
                given = annotations.arguments(code.flow.analysis.file(found[0].path), name, found[1], "InstallIn")
                homes = [value.name.rpartition(".")[2] for value in (given or {}).get("value", ())]
                homes = [home.replace("Application", "Singleton") for home in homes]  # its name before Hilt 2.31
                if homes and all(homes) and not any(home.startswith(wanted) for home in homes):
                    yield call, f"`{found[1].symbol.name}` is installed in `{homes[0]}`, not where `{call.name}` looks"


def without_application(context: Context) -> Iterator[Fault]:
    words = ("@AndroidEntryPoint", "@HiltAndroidApp")
    places = [place for word in words for place in context.mentions(word)]
    if any("android:name" in file.changed_text for file in context.changed("manifest")):
        lines = [(path, line) for path, element in context.latest.components("application") for line in element.lines]
        hunks = [(file.path, hunk.new.start) for file in context.changed("manifest") for hunk in file.hunks]
        places += [place for place in hunks if place in lines]
    if not places or not context.app.project.apps or not (applications := list(context.components("application"))):
        return
    program = context.app.program
    for path, element in applications:
        if element.name and not element.name.startswith("android."):
            name = context.component_class(path, element.name)
            if not program.is_known(name) or any(
                _is_hilt_application(program.find_class(each)) for each in program.ancestors(name)
            ):
                return
    if context.app.search(["@AndroidEntryPoint"]) and not context.manifests_hide("application", places[0][0]):
        detail = "The app has an @AndroidEntryPoint, but its manifest names no @HiltAndroidApp application"
        yield Fault("application", detail, tuple(places))


def _is_hilt_application(known: Class | None) -> bool:
    return bool(known and any(each.name == "HiltAndroidApp" for each in known.annotations))


RULE = Rule(
    name="missing-injection",
    severity="warning",
    exception="UninitializedPropertyAccessException, NullPointerException or IllegalStateException",
    about="A screen, service or receiver relies on Hilt or Dagger, and is not set up for it: it has injected fields, a "
    "@HiltViewModel or a Hilt fragment but no @AndroidEntryPoint, the manifest names no @HiltAndroidApp application, "
    "or an entry point is fetched from another component than its own.",
    cure="Add the missing annotation or call of inject.",
    in_code=find,
    in_app=without_application,
)
