from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.surroundings import has_tested

_CURSOR = "android.database.Cursor"
_READS = ("getString", "getInt", "getLong", "getBlob", "getDouble", "getFloat", "getShort", "isNull")
_ROW_TESTS = ("getCount", "isAfterLast", "isBeforeFirst", "moveToFirst", "moveToLast", "moveToNext", "moveToPosition")
_ONE_ROW = ("count(", "sum(", "max(", "min(", "avg(", "total(", "exists", "pragma ", "last_insert_rowid(")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for move in code.calls(_CURSOR, "moveToFirst", "moveToLast"):
        cursor = move.receiver
        if not cursor or any(word in str(part.constant).lower() for part in cursor.ingredients() for word in _ONE_ROW):
            continue
        reads = [
            read
            for read in code.calls(_CURSOR, *_READS)
            if read.order > move.order
            and read.function is move.function
            and read.receiver
            and read.receiver.key == cursor.key
        ]
        read = min(reads, key=lambda use: use.order, default=None)
        if not read or move.result.uses or has_tested(read, *_ROW_TESTS):
            continue
        if not read.is_caught("android.database.CursorIndexOutOfBoundsException"):
            yield read, f"A cursor is read although {move.name} may have found no row"


RULE = Rule(
    name="unchecked-cursor",
    severity="warning",
    exception="CursorIndexOutOfBoundsException",
    about="A cursor is read after a move whose result was ignored. With no rows, there is nothing to read.",
    cure="Read it only if the move returns true.",
    in_code=find,
)
