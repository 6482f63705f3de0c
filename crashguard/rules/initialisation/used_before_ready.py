from collections.abc import Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import asks_own_state
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.life import Moment, class_of, life_of
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import own_field, running_scope
from crashguard.rules.shared.widening import whole_if_changed

_CONTEXTS = (ACTIVITY, stages.SERVICE, stages.APPLICATION)
_OF_CONTEXT = (  # each goes to the base context, which is not there yet
    *("getResources", "getString", "getText", "getColor", "getDrawable", "getTheme", "getAssets", "getSystemService"),
    *("getSharedPreferences", "getPreferences", "getApplicationContext", "getPackageName", "getPackageManager"),
    *("getContentResolver", "getFilesDir", "getCacheDir", "getExternalFilesDir", "getExternalCacheDir"),
    *("getDatabasePath", "getMainLooper", "getLayoutInflater", "findViewById", "getViewModelStore"),
    *("obtainStyledAttributes", "getApplicationInfo"),
)
_OF_HOST = (
    *("requireContext", "requireActivity", "requireArguments", "requireParentFragment", "getResources", "getString"),
    *("getText", "getChildFragmentManager", "getParentFragmentManager", "getLayoutInflater", "findNavController"),
)
_NULL_AT_FIRST = ("getIntent", "getApplication", "getWindow", "getActivity", "getContext", "getArguments")
_OF_VIEW = {"getViewLifecycleOwner": stages.VIEW_MADE - 1, "requireView": stages.VIEW_MADE, "getView": stages.VIEW_MADE}
_DELEGATES = ("viewModels", "activityViewModels", "navGraphViewModels", "hiltNavGraphViewModels", "navArgs")
_TAKERS = (  # of a context, which they use at once
    *("android.content.Intent", "android.content.ComponentName", "android.view.LayoutInflater", stages.VIEW),
    *("android.widget.Toast", "android.widget.ArrayAdapter", "android.app.Dialog", "android.app.AlertDialog.Builder"),
    *("android.preference.PreferenceManager", "androidx.preference.PreferenceManager", "android.view.GestureDetector"),
    *("androidx.appcompat.app.AlertDialog.Builder", "androidx.core.content.ContextCompat", "android.app.PendingIntent"),
    *("androidx.core.app.NotificationManagerCompat", "android.view.animation.AnimationUtils"),
    *("androidx.lifecycle.ViewModelProvider", "androidx.lifecycle.ViewModelProviders", "androidx.work.WorkManager"),
    "androidx.localbroadcastmanager.content.LocalBroadcastManager",
)
_MAX_DEPTH = 3


def find(code: Code) -> Iterator[Claim]:
    if not any(code.program.is_a(name, *_CONTEXTS, *FRAGMENTS) for name in code.classes):
        return
    said: set[object] = set()
    for use, what in _in_construction(code):
        if (cause := (use.scope.owner, what)) not in said and running_scope(use) not in said:
            said.update([cause, running_scope(use)])
            yield use, f"{what} while the object is being constructed, before Android has attached it"
    calls = [use for use in code.calls(FRAGMENTS, *_OF_VIEW) if use.is_on_this and not (use.member and use.member.key)]
    nulls = dict(dereferenced(code, [use for use in calls if use.name == "getView"]))
    for use in calls:
        if (use.name != "getView" or use in nulls) and (moment := _before(code, use, _OF_VIEW[use.name])):
            yield nulls.get(use, use), f"`{use.name}` is used from {moment.title}, before the fragment has a view"
    yield from _before_content(whole_if_changed(code, "setContentView"))


def _before(code: Code, use: Use, rank: int, owner: str = "") -> Moment | None:
    for moment in life_of(code, owner or class_of(use)).moments(use):
        if (
            not moment.wait
            and moment.stage.rank < rank
            and moment.stage.is_regular
            and not any(map(asks_own_state, moment.path))
            and not use.is_caught("java.lang.RuntimeException")
        ):
            return moment
    return None


def _in_construction(code: Code) -> Iterator[tuple[Use, str]]:
    """Only the functions that an initialiser or constructor names are looked into."""
    reached, is_a, maybe_null = _named_in_construction(code), code.program.is_a, []
    for function in code.functions:
        member = function.scope.member
        if member is None or not is_a(member.owner, *_CONTEXTS, *FRAGMENTS):
            continue
        if member.parameters is not None and member.name[0] != "<" and member.name not in reached:
            continue
        for use in function.uses:
            if use.is_on_this and use.name in _NULL_AT_FIRST and use.member and not use.member.key:
                maybe_null += [use] if _before(code, use, stages.BUILT + 1) else []
            elif (what := _needs_host(code, use)) and _before(code, use, stages.BUILT + 1, member.owner):
                yield use, what
    for source, use in dereferenced(code, maybe_null):
        yield use, f"`{source.name}` gives null"


def _named_in_construction(code: Code) -> set[str]:
    definitions = [d for name, tree in code.classes.items() for d in tree.definitions]
    pending, names = [d for d in definitions if d.member.parameters is None or d.member.name[0] == "<"], set[str]()
    while pending:
        body = pending.pop().body
        if not isinstance(body, t.Lambda) and not (isinstance(body, t.New) and body.body):
            fresh = {node.name for node in t.walk(body) if isinstance(node, t.Call)} - names
            names |= fresh
            pending += [each for each in definitions if each.member.name in fresh]
    return names


def _needs_host(code: Code, use: Use) -> str:
    member, is_a = use.member, code.program.is_a
    if field := own_field(use):
        body = (
            definition.body
            if "delegated" in field.modifiers and (definition := code.program.definition(field))
            else None
        )
        is_tied = isinstance(body, t.Call) and isinstance(body.receiver, t.Call) and body.receiver.name in _DELEGATES
        return f"`{field.name}` is read" if is_tied and use.kind == READ else ""
    if use.kind != CALL or member is None:
        return ""
    if use.is_on_this and not member.key:
        names = _OF_HOST if is_a(class_of(use), *FRAGMENTS) else _OF_CONTEXT if is_a(class_of(use), *_CONTEXTS) else ()
        return f"`{use.name}` is called" if use.name in names else ""
    for value in use.inputs if member.receiver else use.arguments:
        if value.form == "this" and is_a(value.type_name, *_CONTEXTS, *FRAGMENTS) and _uses_context(use, value, 0):
            return f"`{use.title}` uses `this` as a context"
    return ""


def _uses_context(call: Use, context: Value, depth: int) -> bool:
    member, program = call.member, call.file.program
    if member is None or call.kind != CALL:
        return False
    if not member.key:
        if call.receiver and call.receiver.key == context.key:
            return call.name in _OF_CONTEXT
        is_made = member.name == t.CONSTRUCTOR or "static" in member.modifiers
        return is_made and call.arguments[0].key == context.key and program.is_a(member.owner, *_TAKERS)
    if depth >= _MAX_DEPTH:
        return False
    given = [p.name for p, value in zip(call.parameters, call.arguments, strict=False) if value.key == context.key]
    for function in _bodies(call):
        own = [value for value in function.scope.parameters if value.name in given]
        own += [u.result for u in function.uses if "primary" in member.modifiers and own_field(u) and u.name in given]
        for value in own:
            direct = (use for use in value.uses if running_scope(use) is function.scope)
            if any(_uses_context(use, value, depth + 1) for use in direct):
                return True
    return False


def _bodies(call: Use) -> Iterator[Function]:
    """For a primary constructor, also the initialisers."""
    member, program = call.member, call.file.program
    if member and (home := program.file_of(member)):
        flow, own = call.file.analysis.file(home.path), program.definition(member)
        for index, (owner, definition) in enumerate(flow.syntax.all_definitions):
            other = definition.member
            is_initialiser = other.name == t.INITIALISER or (
                other.parameters is None and "computed" not in other.modifiers
            )
            if definition is own or (
                "primary" in member.modifiers and is_initialiser and home.prefix + owner == member.owner
            ):
                yield flow.function(index)


def _before_content(code: Code) -> Iterator[Claim]:
    calls = [use for use in code.calls(ACTIVITY, "findViewById") if use.is_on_this]
    for source, use in dereferenced(code, calls):
        life = life_of(code, class_of(source))
        if not code.flow.uses_named("setContentView") or not (moment := _before(code, source, stages.CREATED + 1)):
            continue
        sets = [each for call in life.uses_named("setContentView") for each in life.moments(call)]
        is_own = source.arguments and source.arguments[0].defined.form == "resource"
        if is_own and sets and all(not each.wait and each.position > moment.position for each in sets):
            yield use, "`findViewById` gives null, since it comes before `setContentView`"
            return


RULE = Rule(
    name="used-before-ready",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="An activity, fragment or service uses its context, arguments, view model or views before Android has "
    "given it these: in a field's initial value, in its constructor, or before it has a view.",
    cure="Move it to onCreate, or to after the view is made, or make the property lazy.",
    in_code=find,
)
