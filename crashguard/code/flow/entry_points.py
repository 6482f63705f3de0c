"""The code that the system calls with nothing around it that could catch."""

from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.code.names.program import Program
from crashguard.symbols import Member

_THREADS = ("java.lang.Thread", "kotlin.concurrent", "java.util.concurrent.Executor", "java.util.TimerTask")
_CALLED_BACK = ("run", "doInBackground", "handleMessage", "getView", "loadInBackground", "afterTextChanged")
_SHIELDED = ("android.os.Binder", "android.database.sqlite.SQLiteOpenHelper")  # their callers get the exception
_REQUEST_CALLBACKS = ("retrofit2.Callback", "okhttp3.Callback")


def is_called_by_system(program: Program, scope: Scope, member: Member, catching: tuple[str, ...]) -> bool:
    """`catching` are the calls that keep what their runnable throws."""
    if any(each.name == "Composable" for each in member.annotations):
        return True
    if member.name == "load":
        return program.is_a(member.owner, "androidx.paging.PagingSource", "androidx.paging.RemoteMediator")
    if not (member.name.startswith("on") or member.name in _CALLED_BACK) or program.is_a(member.owner, *_SHIELDED):
        return False
    if member.name == "run" and scope.parent and scope.parent.calls:
        return any(runs_by_itself(call) and call.name not in catching for call in scope.parent.calls)
    if member.name in ("onResponse", "onFailure") and program.is_a(member.owner, *_REQUEST_CALLBACKS):
        return True
    declarers = [each.owner for each in program.members(member.owner, member.name) if not each.key]
    if not declarers and "override" in member.modifiers and not program.is_known(member.owner):
        return bool(program.members("android.app.Activity", member.name))  # through a library's base class
    return any(owner.startswith(("android.", "androidx.", *_THREADS)) for owner in declarers)


def is_called_by_library(program: Program, member: Member) -> bool:
    """Whether it overrides a method that is not the app's, so that its callers in the app are not all."""
    inherited = [each for each in program.members(member.owner, member.name) if each.owner != member.owner]
    return any(not each.key for each in inherited) or ("override" in member.modifiers and not inherited)


def runs_by_itself(call: Use) -> bool:
    """Of a call that is handed a lambda or an object."""
    member = call.member
    if member is None or member.key:
        return False
    return call.is_on(*_THREADS) or member.owner.startswith(("android.", "androidx.", "com.google.android.material."))
