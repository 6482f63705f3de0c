from collections.abc import Iterator

from crashguard.code.flow.use import CALL, READ, WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.preconditions.shared import protocols
from crashguard.rules.preconditions.shared.order import is_made_once, is_same, precedes, repetition
from crashguard.rules.shared.bounds import identity, is_asked
from crashguard.rules.shared.lifecycle import ILLEGAL_STATE
from crashguard.rules.shared.surroundings import has_tested, method_name, neighbours

type Breach = tuple[Use, str]


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for use, detail in (*_too_late(code), *_on_return(code), *_again(code), *_too_early(code)):
        key = id(use.function), use.receiver and identity(use.receiver)
        if key not in seen and not use.is_caught(ILLEGAL_STATE):
            seen.add(key)
            yield use, detail
    yield from _unmatched(code)
    yield from _still_shown(code)


def _is_apps(use: Use) -> bool:
    return use.kind == CALL and bool(use.member and use.member.key)


def _subject(use: Use, owners: str) -> Value | None:
    """A response stands for its body, and `create` for what it makes."""
    subject = use.result if use.name == "create" else use.receiver
    if subject and subject.origin and subject.origin.name == "body" and subject.origin.is_on("okhttp3.Response"):
        subject = subject.origin.receiver
    is_a = use.file.program.is_a
    return subject if subject and not _is_apps(use) and is_a(subject.type_name or "?", *owners.split()) else None


def _is_about(use: Use, subject: Value, owners: str) -> bool:
    values = (*use.inputs, _subject(use, owners)) if use.kind == CALL and not _is_apps(use) else ()
    return any(each and is_same(each, subject) for each in values)


def _too_late(code: Code) -> Iterator[Breach]:
    for owners, ends, refused, revivals in protocols.AFTER:
        for end in code.named(*ends.split()):
            if (subject := _subject(end, owners)) and (use := _after(end, subject, owners, refused, revivals)):
                yield use, f"`{use.name}` is not allowed after `{end.name}`, in line `{end.line + 1}`"


def _after(end: Use, subject: Value, owners: str, refused: str, revivals: str) -> Use | None:
    is_replaceable = subject.form != "this"
    for use in (each for each in neighbours(end) if each.order > end.order):
        may_renew = _is_apps(use) and (subject in use.inputs or (subject.origin and subject.origin.kind == READ))
        if use.name in revivals.split() or (may_renew and is_replaceable):
            return None
        if use.name in refused.split() and _is_about(use, subject, owners) and precedes(end, use):
            return None if is_replaceable and _is_checked_since(end, use, subject) else use
    return None


def _is_checked_since(end: Use, use: Use, subject: Value) -> bool:
    questions = (value.origin for value in use.tested() if value.origin and value.origin.order > end.order)
    return any(each.receiver and each.name.startswith("is") and is_same(each.receiver, subject) for each in questions)


def _on_return(code: Code) -> Iterator[Breach]:
    """A field that is made once is given up when the screen pauses, and the screen comes back."""
    for owners, ends, refused in protocols.ENDS:
        for use in code.named(*refused.split()):
            subject = _subject(use, owners)
            if not subject or method_name(use) in ("onCreate", "onDestroy") or not is_made_once(subject):
                continue
            for end in (end for name in ends.split() for end in code.flow.uses_named(name)):
                is_regular = method_name(end) in ("onPause", "onStop") and end.function is not use.function
                if is_regular and _is_about(end, subject, owners) and not has_tested(end, "isFinishing"):
                    said = f"`{end.name}` in {method_name(end)} ends an object that is made only once"
                    yield use, f"{said}, and `{use.name}` meets it when the screen comes back"


def _again(code: Code) -> Iterator[Breach]:
    for owners, names in protocols.ONCE:
        for use in code.named(*names.split()):
            if (subject := _subject(use, owners)) and (again := repetition(use, subject)):
                yield use, f"`{use.name}` is allowed once for an object, and {again} repeats it on the same one"


def _too_early(code: Code) -> Iterator[Breach]:
    for owner, makers, refused, needed in protocols.NEEDS:
        for use in code.calls(owner, *refused.split()):
            made = use.receiver.origin if use.receiver else None
            if not made or not made.member or made.member.key or made.name not in makers.split():
                continue
            earlier = [each for each in made.result.uses if each.order < use.order or each.scope.nearest("loop")]
            is_ready = any(each.name in needed.split() for each in earlier)
            if not is_ready and precedes(made, use) and not _may_be_prepared_elsewhere(made, earlier, use):
                yield use, f"`{use.name}` needs `{needed.split()[0]}` first"


def _may_be_prepared_elsewhere(made: Use, earlier: list[Use], use: Use) -> bool:
    for each in earlier:
        is_handed_on = any(argument.key == made.result.key for argument in each.arguments)
        if each.kind == CALL and (is_handed_on or not each.member or each.member.key):
            return True
    between = (each for each in neighbours(use) if made.order < each.order < use.order)
    return any(each.kind == WRITE for each in earlier) and any(map(_is_apps, between))


def _still_shown(code: Code) -> Iterator[Claim]:
    for end in code.calls("android.graphics.Bitmap", "recycle"):
        shown = (each for each in end.receiver.uses if each.name == "setImageBitmap") if end.receiver else ()
        if first := next(
            (each for each in shown if each.is_on("android.widget.ImageView") and precedes(each, end)), None
        ):
            yield end, f"The bitmap is recycled although the view that got it in line `{first.line + 1}` will draw it"


def _unmatched(code: Code) -> Iterator[Claim]:
    for search in code.calls("java.util.regex.Matcher", "find", "matches"):
        later = search.receiver.uses if search.receiver and not search.result.uses else ()
        read = next((each for each in later if each.name in ("group", "start", "end") and precedes(search, each)), None)
        if read and search.receiver and not is_asked(read, [search.receiver]):
            yield read, f"`{read.name}` needs a match, and the result of `{search.name}` is ignored", HINT


RULE = Rule(
    name="wrong-call-order",
    severity="warning",
    exception="IllegalStateException or the like",
    about="An object is used after it was closed, released or recycled, before it is ready, or twice where once is "
    "allowed, as with a thread, a call or a response's body.",
    cure="Keep to the order that the class asks for, or make a new object.",
    in_code=find,
)
