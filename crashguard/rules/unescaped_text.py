from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.bounds import given_for, is_asked
from crashguard.rules.shared.expressions import expressions
from crashguard.rules.shared.shortness import outside_source

_DATABASES = (
    "android.database.sqlite.SQLiteDatabase",
    "androidx.sqlite.db.SupportSQLiteDatabase",
    "android.content.ContentResolver",
)
_STRING = "java.lang.String"
_MAX_PIECES = 60


def find(code: Code) -> Iterator[Claim]:
    for call, pattern in expressions(code):
        pieces = _pieces(pattern)
        if "\\Q" in _fixed_text(pieces) or call.is_caught("java.util.regex.PatternSyntaxException"):
            continue
        for piece in (each for each in pieces if each.constant is None):
            if (source := _source(call, piece)) and not is_asked(call, [piece]):
                yield (
                    call,
                    f"The text from `{source}` becomes a regular expression, where a bracket or * breaks it",
                    WARNING,
                )
                break
    for call in code.calls(_DATABASES, "execSQL", "rawQuery", "query", "delete", "update", "compileStatement"):
        quoted = [piece for argument in call.arguments for piece in _quoted(_pieces(argument)) if _is_raw(piece)]
        if quoted and not call.is_caught("android.database.sqlite.SQLiteException"):
            if source := next(filter(None, (_source(call, piece) for piece in quoted)), ""):
                yield (
                    call,
                    f"The text from `{source}` is put between quotes in SQL, where an apostrophe ends it",
                    WARNING,
                )
            else:
                yield call, "A text is put between quotes in SQL, where an apostrophe ends it", HINT


def _source(use: Use, text: Value) -> str:
    if source := outside_source(use, text):
        return source
    return next((outside_source(use, given) for given in given_for(use, text) if outside_source(use, given)), "")


def _pieces(text: Value) -> list[Value]:
    found, pending = list[Value](), [text]
    while pending and len(found) < _MAX_PIECES:
        if (value := pending.pop()).form in ("+", "template") and value.type_name == _STRING:
            pending += reversed(value.operands)
        else:
            found.append(value)
    return found


def _fixed_text(pieces: list[Value]) -> str:
    return "".join(piece.constant for piece in pieces if isinstance(piece.constant, str))


def _quoted(pieces: list[Value]) -> Iterator[Value]:
    return (each for place, each in enumerate(pieces) if place and _fixed_text(pieces[:place]).count("'") % 2)


def _is_raw(piece: Value) -> bool:
    """A text that no call has made, which might have escaped it."""
    if piece.constant is not None or piece.type_name not in (
        _STRING,
        "android.text.Editable",
        "java.lang.CharSequence",
    ):
        return False
    made = piece.origin
    if made is None:
        return piece.form == PARAMETER
    is_plain = not made.arguments and made.member is not None and "static" not in made.member.modifiers
    return (is_plain and made.name != "name") or bool(outside_source(made, piece))


RULE = Rule(
    name="unescaped-text",
    severity="warning",
    exception="SQLiteException or PatternSyntaxException",
    about="Text that a user can choose is joined into SQL or a regular expression as it is.",
    cure="Bind it as an argument of the query, or quote it for the expression.",
    in_code=find,
)
