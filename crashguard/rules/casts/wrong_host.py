from collections.abc import Iterable, Iterator

from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.use import CAST, Use
from crashguard.code.flow.value import PARAMETER
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared import mentions
from crashguard.rules.shared.casts import cannot_be, is_unchecked, simple
from crashguard.rules.shared.layouts import views
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import method_name
from crashguard.source.xml import elements

_ALWAYS_RUN = ("onAttach", "onCreate", "onCreateView", "onCreateDialog", "onViewCreated", "onStart", "onResume")
_OF_ACTIVITY = ("getActivity", "requireActivity", "getContext", "requireContext")
_OF_PARENT = ("getParentFragment", "requireParentFragment")


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for cast in code.named("as"):
        fragment, getter = _host_of(cast)
        if fragment and (key := (cast.function, cast.result.type_name)) not in seen and is_unchecked(cast):
            seen.add(key)
            yield from _check_parent(code, cast, fragment) if getter in _OF_PARENT else _check(code, cast, fragment)
    if any(code.program.is_a(name, ACTIVITY) for name in code.classes):
        yield from _check_guests(code)


def _host_of(cast: Use) -> tuple[str, str]:
    """The fragment whose host it casts, and how it gets that."""
    value, function = cast.receiver, cast.function
    if value and (getter := value.origin) and getter.name in (*_OF_ACTIVITY, *_OF_PARENT):
        is_own = getter.is_on_this and getter.is_on(*FRAGMENTS)
        return getter.receiver.type_name if getter.receiver and is_own else "", getter.name
    is_given = value and value.form == PARAMETER and function and function.name == "onAttach"
    return function.owner if function and is_given and cast.file.program.is_a(function.owner, *FRAGMENTS) else "", ""


def _always_runs(cast: Use) -> bool:
    return method_name(cast) in _ALWAYS_RUN and not cast.scope.nearest("if", "switch") and not cast.tests


def _check(code: Code, cast: Use, fragment: str) -> Iterator[Claim]:
    program, target = code.program, cast.result.type_name
    if not program.home_of(target):
        return
    named = [name for name, (_, text) in _activities(code.context).items() if simple(fragment) in text]
    others = [name for name in named if cannot_be(program, name, target) and _shows(code.context, name, fragment)]
    if others:
        is_certain = _always_runs(cast) or not any(program.is_a(name, target) for name in named)
        detail = f"`{simple(others[0])}` shows this fragment, and is not a `{simple(target)}`"
        yield cast, detail, WARNING if is_certain else HINT


@remembered
def _activities(context: Context) -> dict[str, tuple[str, str]]:
    """Each with its file, and that file's text with the names of the fragments in its layouts."""
    found, app = {}, context.app
    for manifest, element in context.components("activity"):
        name = context.component_class(manifest, element.name)
        for path in app.class_files(simple(name))[:1]:
            found[name] = (path, f"{app.source(path).text} {' '.join(_declared_in(context, path))}")
    return found


@remembered
def _declared_in(context: Context, path: str) -> set[str]:
    """The fragments that a file's layouts and their navigation graphs name."""
    app, found = context.app, set()
    layouts = mentions.of_kind(app.source(path), "layout")
    for view in (view for layout in layouts for view in views(app, layout)):
        found.add(view.attributes.get("android:name", view.attributes.get("class", "")))
        graph = view.attributes.get("app:navGraph", "").rpartition("/")[2]
        for each in app.named(graph, ".xml") if graph else ():
            found.update(element.name for element in elements(app.source(each)) or ())
    return found


def _shows(context: Context, activity: str, fragment: str) -> bool:
    path = _activities(context)[activity][0]
    return fragment in _declared_in(context, path) or any(_makings(context.app.flow(path), fragment))


def _makings(flow: FileFlow, fragment: str) -> Iterator[Use]:
    uses = (use for index in flow.syntax.words.naming(simple(fragment)) for use in flow.function(index).uses)
    return (use for use in uses if _made_by(use) == fragment)


def _made_by(use: Use) -> str:
    """The class whose constructor or factory it calls."""
    if use.name == CONSTRUCTOR:
        return use.result.type_name if not use.receiver else ""
    owner = use.member.owner.removesuffix(".Companion") if use.member and use.member.key and use.kind == "call" else ""
    is_factory = owner and use.receiver and use.receiver.form == "class name" and use.result.type_name == owner
    return owner if is_factory else ""


def _check_guests(code: Code) -> Iterator[Claim]:
    """An activity starts to show a fragment that stays as it is."""
    program, changed = code.program, {file.path for file in code.context.change.code_files}
    for use in code.uses:
        fragment = _made_by(use)
        home = program.home_of(fragment) if fragment and program.is_a(fragment, *FRAGMENTS) else None
        host = next((s.owner for s in use.scope if s.kind == "class" and program.is_a(s.owner, ACTIVITY)), "")
        known = program.find_class(host) if home and home.path not in changed and host else None
        if not home or not known or "abstract" in known.modifiers:
            continue
        for cast in _casts_at_start(code.context.app.flow(home.path)):
            owner, getter = _host_of(cast)
            if owner == fragment and getter not in _OF_PARENT and cannot_be(program, host, cast.result.type_name):
                target = simple(cast.result.type_name)
                yield use, f"`{simple(fragment)}` casts its activity to `{target}`, which `{simple(host)}` is not"
                break


def _casts_at_start(flow: FileFlow) -> Iterable[Use]:
    starts = (i for i, (_, each) in enumerate(flow.syntax.all_definitions) if each.member.name in _ALWAYS_RUN)
    casts = (use for index in starts for use in flow.function(index).uses if use.kind == CAST)
    return (cast for cast in casts if _always_runs(cast) and is_unchecked(cast))


def _check_parent(code: Code, cast: Use, fragment: str) -> Iterator[Claim]:
    app, target = code.context.app, cast.result.type_name
    for path in app.users([simple(fragment)])[:10] if _always_runs(cast) else ():
        for made in _makings(app.flow(path), fragment) if path != code.path else ():
            shows = (use for use in made.result.history() if use.name in ("show", "showNow", "add", "replace"))
            managers = {
                value.origin.name
                for use in shows
                for each in use.inputs
                for value in each.ingredients()
                if value.origin
            }
            owner = next((scope.owner for scope in made.scope if scope.kind == "class"), "")
            if "getChildFragmentManager" in managers and cannot_be(code.program, owner, target):
                yield cast, f"`{simple(owner)}` shows this fragment, and is not a `{simple(target)}`"
                return
            if (
                "getSupportFragmentManager" in managers
                and code.is_kotlin
                and cast.result.type
                and not cast.result.type.nullable
            ):
                yield cast, f"`{simple(owner)}` shows this fragment in the activity, so it has no parent fragment"
                return


RULE = Rule(
    name="wrong-host",
    severity="warning",
    exception="ClassCastException",
    about="A fragment casts its activity or parent to a class or interface, and is shown by one that is not of that "
    "type.",
    cure="Implement the interface in the host, or test the type first.",
    in_code=find,
)
