from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import LITERAL
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.nulls.shared.promises import is_supplied
from crashguard.rules.shared import keys
from crashguard.rules.shared.casts import simple
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.rules.shared.surroundings import entries, has_tested, method_name
from crashguard.source.paths import stem_of

_INTENT, _BUNDLE = "android.content.Intent", "android.os.BaseBundle"
_KINDS = ("String", "Parcelable", "Serializable", "StringArrayList", "ParcelableArrayList", "StringArray", "Bundle")
_BY_KEY = (*(f"get{kind}{end}" for kind in (*_KINDS, "IntArray", "LongArray", "ByteArray") for end in ("", "Extra")),)
_WHOLE = {
    "getAction": "an action",
    "getExtras": "extras",
    "getData": "data",
    "getArguments": "arguments",
    "requireArguments": "arguments",
}
_AT_START = ("onCreate", "onCreateView", "onCreateDialog", "onViewCreated", "onStart", "onResume")
_LAUNCHES = ("startActivity", "startActivityForResult", "launch", "getActivity")
_SHOWS = ("add", "replace", "show")
_ADDS_NOTHING = ("addFlags", "setFlags", "addCategory", "setPackage", *_LAUNCHES, *_SHOWS)
_NUMBERS = ("int", "long", "boolean", "float", "double")
_FLAG_MUTABLE = 1 << 25
_MAX_SENDERS = 10


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for read, use in _needs(code):
        screen = _screen_of(read)
        if not screen or (screen, read.result.key) in seen or has_tested(use, "hasExtra", "containsKey"):
            continue
        seen.add((screen, read.result.key))
        if read.arguments and not is_supplied(code, read) and (detail := _never_put(code, read, screen)):
            yield use, detail
        elif _always_runs(use) and (sender := _omitting(code, read, screen)):
            yield use, f"`{stem_of(sender.file.path)}` opens this screen without {_title(read)}"
    yield from _check_sent(code)


def _needs(code: Code) -> list[tuple[Use, Use]]:
    reads = [use for use in code.named(*_BY_KEY, *_WHOLE) if not (use.member and use.member.key) and _screen_of(use)]
    required = [(read, read) for read in reads if read.name == "requireArguments"]
    return [*dereferenced(code, reads), *required]


def _screen_of(read: Use) -> str:
    """The activity or fragment whose own intent or arguments it reads."""
    for _ in range(3):
        if read.name in ("getIntent", "getArguments", "requireArguments"):
            is_own = read.is_on_this and read.is_on(
                ACTIVITY if read.name == "getIntent" else FRAGMENTS[0], FRAGMENTS[1]
            )
            return read.receiver.type_name if read.receiver and is_own else ""
        if not read.receiver or not read.receiver.origin or not read.is_on(_INTENT, _BUNDLE):
            break
        read = read.receiver.origin
    return ""


def _title(read: Use) -> str:
    return f"`{keys.key_of(read.arguments[0])}`" if read.arguments else _WHOLE[read.name]


def _always_runs(use: Use) -> bool:
    """A test of the saved state does not count, as a screen starts without one."""

    def is_plain(each: Use) -> bool:
        tested = (value for condition in each.conditions() for value in condition.ingredients())
        is_free = all(not value.origin and value.type_name != "int" for value in tested)
        return is_free and bool(method_name(each)) and not each.scope.nearest("switch", "catch")

    return is_plain(use) and any(method_name(way) in _AT_START and is_plain(way) for way in entries(use))


def _never_put(code: Code, read: Use, screen: str) -> str:
    key, app = read.arguments[0], code.context.app
    text = keys.key_of(key)
    if (
        not text
        or text.startswith(("android", "@"))
        or (key.origin and not (key.origin.member and key.origin.member.key))
    ):
        return ""
    paths = keys.files_naming(code.context, key) if not _is_exported(code, screen) else None
    uses = [use for path in paths or () for use in keys.mentions(app, path, key)]
    others = [use for use in uses if not (use.is_on(_INTENT, _BUNDLE) and use.name.startswith(("get", "has", "cont")))]
    if not paths or any(
        not any(use.file.path == path for use in uses) for path in paths if path not in keys.near_files(code, key)
    ):
        return ""  # it may have another name there
    if others:
        given = {use.arguments[-1].type_name if use.name.startswith("put") else "" for use in others}
        return f"`{text}` is put as a number or flag, so {read.name} gives null" if given <= set(_NUMBERS) else ""
    return "" if app.users([f'"{text}"', f"{{{text}}}"], (".xml",)) else f"Nothing in the app puts `{text}`"


def _is_exported(code: Code, screen: str) -> bool:
    entries = (each for _, each in code.context.components("activity") if simple(each.name) == simple(screen))
    return any(each.attributes.get("android:exported") == "true" for each in entries)


def _omitting(code: Code, read: Use, screen: str) -> Use | None:
    app, name = code.context.app, simple(screen)
    words = [f"{name}.class", f"{name}::class", f"{name}()"]
    for path in app.users(words)[:_MAX_SENDERS]:
        flow = app.flow(path)
        texts = enumerate(flow.syntax.all_definitions)
        uses = (u for i, (_, d) in texts if any(w in d.at.text() for w in words) for u in flow.function(i).uses)
        if found := next((use for use in uses if _opened_by(use) == screen and _omits(use, read)), None):
            return found
    return None


def _opened_by(use: Use) -> str:
    """The screen that a constructor makes, or makes an intent for."""
    if use.name != CONSTRUCTOR or use.receiver:
        return ""
    if use.result.type_name != _INTENT:
        return "" if use.arguments else use.result.type_name
    return use.arguments[1].name if len(use.arguments) == 2 and use.arguments[1].form == LITERAL else ""


def _omits(made: Use, read: Use) -> bool:
    steps = [step for step in made.result.history() if step is not made and not _is_scope_function(step)]
    if not any(step.name in (*_LAUNCHES, *_SHOWS) for step in steps) or any(step.kind != CALL for step in steps):
        return False
    if any(not step.member or step.member.key or _may_be_filled_in(step) for step in steps):
        return False
    wanted = keys.key_of(read.arguments[0]) if read.arguments else ""
    return all(step.name in _ADDS_NOTHING or _puts_another(step, read, wanted) for step in steps)


def _may_be_filled_in(step: Use) -> bool:
    """A mutable pending intent may be the template of a widget's list, whose rows add the rest."""
    flags = step.arguments[3].constant if step.name == "getActivity" and len(step.arguments) > 3 else 0
    return not isinstance(flags, int) or bool(flags & _FLAG_MUTABLE)


def _is_scope_function(use: Use) -> bool:
    return use.name in ("apply", "also") and bool(use.member) and not (use.member and use.member.key)


def _puts_another(step: Use, read: Use, wanted: str) -> bool:
    if step.name != "putExtra" or not step.arguments:
        return step.name in ("setData", "setAction") and step.name[1:] != read.name[1:]
    return read.name in ("getData", "getAction") or (
        bool(wanted) and keys.key_of(step.arguments[0]) not in ("", wanted)
    )


def _check_sent(code: Code) -> Iterator[Claim]:
    """Code starts to open an activity that stays as it is."""
    program, changed = code.program, {file.path for file in code.context.change.code_files}
    for made in code.named(CONSTRUCTOR):
        screen = _opened_by(made)
        is_opened = screen and any(step.name in (*_LAUNCHES, *_SHOWS) for step in made.result.history())
        home = program.home_of(screen) if is_opened and program.is_a(screen, ACTIVITY) else None
        if not home or home.path in changed:
            continue
        start = Code(code.context, home.path, {(screen[len(home.prefix) :], name) for name in _AT_START})
        for read, use in _needs(start):
            if _screen_of(read) == screen and _always_runs(use) and _omits(made, read):
                yield made, f"`{simple(screen)}` needs {_title(read)}, and is opened here without"
                break


RULE = Rule(
    name="missing-extra",
    severity="warning",
    exception="NullPointerException",
    about="A screen needs an extra, data or arguments, and the app opens it without, or never puts that key.",
    cure="Pass it wherever the screen is opened, or check it for null.",
    in_code=find,
)
