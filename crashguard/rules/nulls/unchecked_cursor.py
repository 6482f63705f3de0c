from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.nulls.shared.null_suspects import source_of
from crashguard.rules.shared.surroundings import has_tested

_CURSOR, _NO_ROW = "android.database.Cursor", "android.database.CursorIndexOutOfBoundsException"
_RESOLVER = "android.content.ContentResolver"
_READS = ("getString", "getInt", "getLong", "getBlob", "getDouble", "getFloat", "getShort", "isNull")
_ROW_TESTS = ("getCount", "isAfterLast", "isBeforeFirst", "moveToFirst", "moveToLast", "moveToNext", "moveToPosition")
_ONE_ROW = ("count(", "sum(", "max(", "min(", "avg(", "total(", "exists", "pragma ", "last_insert_rowid(")
_STAYS = ("getColumnIndex", "getColumnIndexOrThrow", "getCount", "!!", "use", "let", "declare")


def find(code: Code) -> Iterator[Claim]:
    reads = sorted(code.calls(_CURSOR, *_READS), key=lambda use: use.order)
    for read in reads:
        if read.receiver and _query_of(read.receiver) and not read.is_caught(_NO_ROW):
            earlier = (use for use in read.receiver.uses if use.order < read.order)
            if all(use.name in _STAYS for use in earlier) and not read.scope.nearest("loop", "object"):
                yield read, "A cursor is read before it is moved to a row"
    for move in code.calls(_CURSOR, "moveToFirst", "moveToLast") if reads else ():
        cursor = move.receiver
        if not cursor or any(word in str(part.constant).lower() for part in cursor.ingredients() for word in _ONE_ROW):
            continue
        later = (each for each in reads if each.order > move.order and each.function is move.function)
        first = next((each for each in later if each.receiver and each.receiver.key == cursor.key), None)
        if first and _is_ignored(code, move) and not _is_counted(first) and not first.is_caught(_NO_ROW):
            tier = WARNING if (query := _query_of(cursor)) and _may_find_nothing(query) else HINT
            yield first, f"A cursor is read although {move.name} may have found no row", tier


def _is_counted(read: Use) -> bool:
    ranges = (scope.value for scope in read.scope if scope.kind == "loop" and scope.value)
    return has_tested(read, *_ROW_TESTS) or any(
        source_of(part) == "getCount" for each in ranges for part in each.ingredients()
    )


def _is_ignored(code: Code, move: Use) -> bool:
    """A result that is kept in a variable is there to be tested, perhaps in a loop that the flow cannot follow."""
    definition = code.program.definition(move.function) if move.function else None
    blocks = (node for node in t.walk(definition.body if definition else None) if isinstance(node, t.Block))
    return any(each.at is move.at for block in blocks for each in block.statements)


def _query_of(cursor: Value) -> Use | None:
    use = cursor.origin
    is_query = (
        use and use.name in ("query", "rawQuery") and use.is_on(_RESOLVER, "android.database.sqlite.SQLiteDatabase")
    )
    return use if is_query else None


def _may_find_nothing(query: Use) -> bool:
    """A row that is sought by its number is there, as is a document just picked; a computed column may be a sum."""
    columns = (part for each in query.arguments[1:2] for part in each.ingredients())
    if any(part.form == "template" and part.constant is None for part in columns):
        return False
    given = (part for each in query.arguments for part in each.ingredients() if part.constant is None)
    if any(part.type_name in ("int", "long", "java.lang.Long") for part in given):
        return False
    return not query.is_on(_RESOLVER) or any(not each.null for each in query.arguments[2:3])


RULE = Rule(
    name="unchecked-cursor",
    severity="warning",
    exception="CursorIndexOutOfBoundsException",
    about="A cursor is read without a move, or after one whose result was ignored. With no row, there is nothing to "
    "read.",
    cure="Read it only if the move returns true.",
    in_code=find,
)
