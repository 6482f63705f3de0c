from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.descent import Descent
from crashguard.rules.shared.lifecycle import ILLEGAL_STATE

_PACKAGES = ("androidx.room", "android.arch.persistence.room")
_STATEMENTS = ("Query", "RawQuery", "Insert", "Update", "Delete", "Upsert")
_DEFERRED = (
    *("LiveData", "Flow", "PagingSource", "Factory", "ListenableFuture", "Publisher"),
    *("Observable", "Flowable", "Single", "Maybe", "Completable"),
)


def find(code: Code) -> Iterator[Claim]:
    descent = Descent(_blocks_unguarded, _PACKAGES, by_fields=True)
    for call, inner, start in descent.on_main_thread(code, filter(_blocks, code.uses), ILLEGAL_STATE):
        if code.context.app.users(["allowMainThreadQueries"]):
            return
        who = f"Room's blocking `{inner.name}`" + ("" if inner is call else f", which `{call.title}` calls,")
        yield call, f"{who} runs on the main thread, in `{start.name}`"


def _blocks(use: Use) -> bool:
    member = use.member
    if use.kind != CALL or not member:
        return False
    if not member.key:
        return use.name in ("clearAllTables", "runInTransaction") and use.is_on("androidx.room.RoomDatabase")
    if "suspend" in member.modifiers or not any(annotation.name in _STATEMENTS for annotation in member.annotations):
        return False
    home = use.file.program.file_of(member)
    is_room = home and any(name.startswith(_PACKAGES) for names in home.summary.imports.values() for name in names)
    return bool(is_room) and not (member.type and member.type.name.rpartition(".")[2] in _DEFERRED)


def _blocks_unguarded(use: Use) -> bool:
    return _blocks(use) and not any(scope.catches or scope.name == "runCatching" for scope in use.scope)


RULE = Rule(
    name="database-on-main-thread",
    severity="warning",
    exception="IllegalStateException",
    about="A blocking method of a Room DAO is called on the main thread, which Room refuses.",
    cure="Make the method suspend, or call it on a background thread.",
    in_code=find,
)
