"""Whether work takes long enough for the user to leave the screen meanwhile."""

from crashguard.code.flow import coroutines
from crashguard.code.flow.moments import MAIN, SAME, is_long
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, Use
from crashguard.code.syntax import tree as t
from crashguard.rules.shared.descent import homes_of_fields
from crashguard.rules.shared.surroundings import neighbours
from crashguard.symbols import Member

_BLOCKING = ("java.io.", "java.net.", "okhttp3.", "android.database.", "android.content.ContentResolver", "kotlin.io")
_WORK = ("sleep", "execute", "await", "join", "blockingGet", "decodeFile", "decodeStream", "readText")
_NETWORK = ("retrofit2.", "okhttp3.", "io.ktor.", "java.net.Http", "com.apollographql.")


def has_worked(use: Use, scope: Scope) -> bool:
    """Whether a thread has done something before the use that may take a while."""
    earlier = (each for each in neighbours(use) if each.order < use.order and each.kind == CALL)
    return any(scope in each.scope and _is_work(each) for each in earlier)


def _is_work(call: Use) -> bool:
    member = call.member
    if member and member.key:
        is_getter = not call.arguments and any(each.kind == CALL for each in call.result.uses)
        return not is_getter and call.name != t.CONSTRUCTOR
    return call.name in _WORK or bool(member and member.owner.startswith(_BLOCKING) and call.name != t.CONSTRUCTOR)


def is_slow(waiting: Use) -> bool:
    """Of a suspending call."""
    if waiting.name == "delay" and waiting.arguments:
        return is_long(waiting.arguments[0])
    if waiting.name == "withContext":
        known = coroutines.of_call(waiting)
        return known is not None and known.thread not in (MAIN, SAME)
    member = waiting.member
    return _goes_far(waiting, member) if member and member.key else waiting.name != "first"


def blocks_screen(use: Use) -> bool:
    """Whether it is in a task that does local work behind a progress dialog, which the user cannot walk away from."""
    program = use.file.program
    homes = filter(None, map(program.home_of, (use.scope.owner, *program.ancestors(use.scope.owner))))
    imported = [name for home in homes for names in home.summary.imports.values() for name in names]
    return "android.app.ProgressDialog" in imported and not any(name.startswith(_NETWORK) for name in imported)


def _goes_far(call: Use, function: Member) -> bool:
    """Whether one of the app's suspending functions has to do with the network, a timer or another thread."""
    program = call.file.program
    if not (home := program.file_of(function)):
        return False
    for each in (home, *homes_of_fields(program, home, function.owner)):
        if any(name.startswith(_NETWORK) for names in each.summary.imports.values() for name in names):
            return True
    definition = program.definition(function)
    nodes = t.walk(definition.body) if definition else ()
    return any(isinstance(node, t.Call) and node.name in ("delay", "withContext", "await") for node in nodes)
