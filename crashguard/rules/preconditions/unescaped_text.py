from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.preconditions.shared.expressions import expressions
from crashguard.rules.shared.bounds import given_for, is_asked
from crashguard.rules.shared.containers import outside_source

_DATABASES = (
    "android.database.sqlite.SQLiteDatabase",
    "androidx.sqlite.db.SupportSQLiteDatabase",
    "android.content.ContentResolver",
)
_STRING = "java.lang.String"
_ILLEGAL, _SYNTAX = "java.lang.IllegalArgumentException", "java.util.regex.PatternSyntaxException"
_MAX_PIECES = 60


def find(code: Code) -> Iterator[Claim]:
    yield from _in_expressions(code)
    yield from _in_replacements(code)
    yield from _in_queries(code)


def _in_expressions(code: Code) -> Iterator[Claim]:
    breaks = "a regular expression, where a bracket or * breaks it"
    for call, pattern in expressions(code):
        pieces = _pieces(pattern)
        loose = [piece for piece in pieces if piece.constant is None]
        if not loose or "\\Q" in _fixed_text(pieces) or call.is_caught(_SYNTAX) or is_asked(call, loose):
            continue
        given = [piece.name for piece in loose if piece.form == PARAMETER and piece.type_name == _STRING and piece.name]
        if source := next(filter(None, (_source(call, piece) for piece in loose)), ""):
            yield call, f"The text from `{source}` becomes {breaks}", WARNING
        elif given and len(pieces) > 1:
            yield call, f"`{given[0]}` is joined into {breaks}", HINT


def _in_replacements(code: Code) -> Iterator[Claim]:
    for call in code.calls("java.util.regex.Matcher", "appendReplacement"):
        loose = [piece for text in call.arguments[1:] for piece in _pieces(text) if piece.constant is None]
        names = [{part.origin.name for part in piece.ingredients() if part.origin} for piece in loose]
        if any(each.isdisjoint(("quoteReplacement", "replace")) for each in names) and not call.is_caught(_ILLEGAL):
            yield call, "A text becomes a replacement as it is, where a backslash or a dollar sign breaks it", HINT


def _in_queries(code: Code) -> Iterator[Claim]:
    for call in code.calls(_DATABASES, "execSQL", "rawQuery", "query", "delete", "update", "compileStatement"):
        quoted = [piece for argument in call.arguments for piece in _quoted(_pieces(argument)) if _is_raw(piece)]
        if quoted and not call.is_caught("android.database.sqlite.SQLiteException"):
            if source := next(filter(None, (_source(call, piece) for piece in quoted)), ""):
                yield (
                    call,
                    f"The text from `{source}` is put between quotes in SQL, where an apostrophe ends it",
                    WARNING,
                )
            elif any(piece.form == PARAMETER for piece in quoted) and not _is_about_schema(call):
                yield call, "A text is put between quotes in SQL, where an apostrophe ends it", HINT


def _is_about_schema(call: Use) -> bool:
    """Its quoted names are those of the app's own tables."""
    return _fixed_text(_pieces(call.arguments[0])).lstrip().upper().startswith(("DROP", "PRAGMA", "ALTER", "CREATE"))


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
    exception="SQLiteException or IllegalArgumentException",
    about="Text that a user can choose is joined into SQL or a regular expression as it is.",
    cure="Bind it as an argument of the query, or quote it for the expression.",
    in_code=find,
)
