from collections.abc import Iterable, Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import LITERAL, Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import HINT, Claim, Fault, Rule

_INTENT = "android.content.Intent"
_STARTS = ("startActivity", "startActivityForResult", "startActivityIfNeeded", "launch")
_AIMS = (t.CONSTRUCTOR, "setClass", "setClassName", "setComponent")
_MAX_HELPERS = 2  # within one another


def find(code: Code) -> Iterator[Claim]:
    yield from _never_started(code)
    for line, name in _undeclared(code):
        if _simple(name) not in _withdrawn(code.context.latest):
            yield line, _detail(name)


def _never_started(code: Code) -> Iterator[Claim]:
    """An activity that no other code names, so that it is no base class."""
    context = code.context
    for name, tree in code.classes.items():
        symbol = tree.symbol
        if symbol.modifiers.isdisjoint(("abstract", "open")) and code.program.is_a(name, "android.app.Activity"):
            is_listed = symbol.name in _declared(context) or symbol.name in _withdrawn(context.latest)
            if is_listed or not _declared(context) or context.manifests_hide(symbol.name, code.path):
                continue
            if context.app.users([symbol.name]) == [code.path] and not any(_undeclared(code)):
                yield t.line_of(tree.name_at), f"`{symbol.name}` is in no manifest, so it cannot be started", HINT


def across(context: Context) -> Iterator[Fault]:
    """An entry leaves the manifest under code that stays as it is."""
    withdrawn = _withdrawn(context.latest) if context.after else set()
    for path in context.app.users(name for name in withdrawn if name):
        code = Code(context, path)
        for line, name in _undeclared(code):
            # An activity that is being retired often keeps the helper that started it.
            if _simple(name) in withdrawn and name not in code.classes:
                is_live = any(_simple(each) in _declared(context) for each in code.classes)
                severity = HINT if len(withdrawn) > 1 and not is_live else None  # a whole flow of screens is retired
                yield Fault(name, _detail(name), ((path, line), *context.mentions(_simple(name))), severity=severity)


def _detail(name: str) -> str:
    return f"`{_simple(name)}` is started as an activity, but is in no manifest"


def _simple(name: str) -> str:
    return name.replace("$", ".").rpartition(".")[2]


@remembered
def _declared(context: Context) -> set[str]:
    return {_simple(element.name) for _, element in context.components("activity", "activity-alias")}


@remembered
def _withdrawn(context: Context) -> set[str]:
    if not any("android:name" in file.deleted_text for file in context.changed("manifest")):
        return set()
    return _declared(context.earlier) - _declared(context)


def _undeclared(code: Code) -> Iterator[tuple[int, str]]:
    context = code.context
    for line, name in sorted({*_started(code.uses, _MAX_HELPERS), *_reified(code)}):
        home = None if _simple(name) in _declared(context) else code.program.home_of(name, code.path)
        if home and not context.manifests_hide(_simple(name), home.path) and context.manifests:
            yield line, name


def _started(uses: Iterable[Use], depth: int) -> Iterator[tuple[int, str]]:
    """The system starts a pending intent's activity, and throws nothing in the app when there is none."""
    for use in uses:
        names: list[str] = []
        if use.name in _STARTS:
            names = [name for value in use.arguments for name in _targets(value, depth)]
        elif use.member and use.member.key and depth and any(map(_may_name_activity, use.arguments)):
            names = [name for _, name in _started(helper.uses, depth - 1)] if (helper := _run(use)) else []
            given = {name for value in use.arguments for name in (_class_in(value), *_targets(value, 0))}
            names = [name for name in names if name in given]
        if names and not use.is_caught("android.content.ActivityNotFoundException"):
            yield from ((use.line, name) for name in names)


def _may_name_activity(value: Value) -> bool:
    return bool(value.type_name == "java.lang.Class" or (value.type_name == _INTENT and any(_targets(value, 0))))


def _targets(value: Value, depth: int) -> Iterator[str]:
    """The classes that an intent is aimed at."""
    for intent in value.alternatives() if value.type_name == _INTENT else ():
        history = intent.history()
        aims = [use for use in history if use.name in _AIMS and use.arguments and use.is_on(_INTENT)]
        if aims:
            last = aims[-1].arguments[-1]
            is_component = last.origin and last.type_name == "android.content.ComponentName"
            last = last.origin.arguments[-1] if is_component and last.origin and last.origin.arguments else last
            yield from filter(None, map(_class_in, last.alternatives()))
        elif history and depth and history[0].result.type_name == _INTENT and (factory := _run(history[0])):
            yield from _targets(factory.result, depth - 1)


def _class_in(value: Value) -> str:
    if value.origin and value.origin.name == "java" and value.origin.receiver:
        value = value.origin.receiver
    return value.name if value.form == LITERAL else ""


def _run(call: Use) -> Function | None:
    """One of the app's own functions, with the arguments of this call."""
    member, program = call.member, call.file.program
    if not member or call.kind != CALL or not (home := program.file_of(member)):
        return None
    definition, file = program.definition(member), call.file.analysis.file(home.path)
    if not definition or file.program is not program:
        return None
    return file.walker(definition).run(member, definition, () if call.labels else call.arguments)


def _reified(code: Code) -> Iterator[tuple[int, str]]:
    """Kotlin's `startActivity<Editor>()`."""
    for use in code.named(*_STARTS[:2]):
        is_reified = use.type_arguments and all(each.type_name != _INTENT for each in use.arguments)
        if is_reified and not use.is_caught("android.content.ActivityNotFoundException"):
            yield use.line, use.type_arguments[0].name


RULE = Rule(
    name="undeclared-activity",
    severity="error",
    exception="ActivityNotFoundException",
    about="An explicit intent names an activity that no manifest of any module or flavour declares.",
    cure="Declare it with an <activity> element in AndroidManifest.xml.",
    in_code=find,
    in_app=across,
    source="android.app.Instrumentation.checkStartActivityResult",
)
