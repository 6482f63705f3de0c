from collections.abc import Iterator

from crashguard.code.flow.use import WRITE, Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import asks_own_state, branches, returns_before
from crashguard.rules.shared.intents import CONTEXT
from crashguard.rules.shared.life import LISTENER, OBSERVED, POSTED, Life, Moment, life_of
from crashguard.rules.shared.surroundings import entries, method_name, neighbours
from crashguard.rules.shared.widening import whole_if_changed

_TAKEN_BY = {
    "unregisterReceiver": ("registerReceiver",),
    "unbindService": ("bindService",),
    "unregisterNetworkCallback": ("registerNetworkCallback", "registerDefaultNetworkCallback", "requestNetwork"),
}
_TAKEN = (stages.RECEIVER, "android.content.ServiceConnection", "android.net.ConnectivityManager.NetworkCallback")
_REPEATED = {"onPause": stages.RESUMED, "onStop": stages.STARTED, "onDestroyView": stages.VIEW_MADE - 2}


def find(code: Code) -> Iterator[Claim]:
    code = whole_if_changed(code, "egisterReceiver(", "bindService(")
    for call in code.calls((CONTEXT, "android.net.ConnectivityManager"), *_TAKEN_BY):
        if method_name(call) == call.name or not call.arguments or call.is_caught("java.lang.IllegalArgumentException"):
            continue
        owner = next((scope.owner for scope in call.scope if scope.kind == "class"), "")
        if owner and not _is_remembered(call) and (verdict := _judge(life_of(code, owner), call)):
            yield call, f"{call.name} {verdict[0]}", verdict[1]


def _is_remembered(call: Use) -> bool:
    """Whether it depends on a field that the function then resets."""
    tested = {value.origin.member for value in call.tested() if value.origin and value.origin.member}
    return any(use.kind == WRITE and use.member in tested for entry in entries(call) for use in neighbours(entry))


def _judge(life: Life, release: Use) -> tuple[str, Severity] | None:
    takes = [use for name in _TAKEN_BY[release.name] for use in life.uses_named(name) if _may_share(use, release)]
    if any(take in neighbours(release) and take.order < release.order for take in takes):
        return None  # as with awaitClose, onDispose and finally
    if takes and all("LocalBroadcastManager" in (take.member.owner if take.member else "") for take in takes):
        return "is called on a context, but the receiver was registered with LocalBroadcastManager", WARNING
    starts = [moment for take in takes for moment in life.moments(take)]
    ends = [each for each in life.moments(release) if not each.wait and each.stage.rank >= stages.ENDING]
    ends = [each for each in ends if not any(map(asks_own_state, each.path))]
    if not ends:  # a class with its own start and stop leaves the order to its callers
        is_once = any(each.stage.is_regular and each.stage.rank > stages.BUILT for each in starts)
        is_asked = any(asks_own_state(each) for moment in life.moments(release) for each in moment.path)
        return ("may run twice, or when nothing is registered", HINT) if is_once and not is_asked else None
    if not takes:
        is_private = any(
            v.origin and v.origin.member and "private" in v.origin.member.modifiers for v in release.arguments
        )
        is_shared = len(release.file.uses_named(_label(release.arguments[0]))) > 1
        return (
            f"runs in {ends[0].title}, but the class never registers it",
            WARNING if is_private and not is_shared else HINT,
        )
    return next(filter(None, (_unbalanced(end, starts) for end in ends)), None)


def _label(value: Value) -> str:
    return (
        value.origin.name if value.origin and value.origin.kind == "read" else "this" if value.form == "this" else "?"
    )


def _may_share(take: Use, release: Use) -> bool:
    """Whether the two may be about one receiver or connection."""
    wanted, is_a = _label(release.arguments[0]), take.file.program.is_a
    given = [_label(value) for value in take.arguments if is_a(value.type_name or "?", *_TAKEN)]
    return wanted == "?" or not given or wanted in given or "?" in given


def _unbalanced(end: Moment, starts: list[Moment]) -> tuple[str, Severity] | None:
    direct = [each for each in starts if not each.wait and each.stage.is_regular and each.stage.rank < stages.IN_USE]
    if not direct:
        is_sure = all(each.wait in (LISTENER, POSTED, OBSERVED) or each.stage.name for each in starts)
        is_sure = is_sure and all(each.stage.name != "onStartCommand" for each in starts)
        return (
            f"runs in {end.title}, but registering takes {starts[0].title if starts else 'a call'}",
            WARNING if is_sure and starts else HINT,
        )
    if len(direct) == len(starts) and all(each.stage.rank < _REPEATED.get(end.stage.name, 0) for each in direct):
        is_sure = not any(branches(use) for use in end.path)
        return f"runs on every {end.title}, but only {direct[0].title} registers", WARNING if is_sure else HINT
    earlier = [each for each in direct if each.stage.rank <= end.stage.after]
    if not earlier:
        return f"runs in {end.title}, which can come without {direct[0].title}, where it is registered", HINT
    if len(starts) > 1 or any(branches(use) for use in end.path):
        return None
    if any(branches(use) or returns_before(use) for use in earlier[0].path):
        return f"always runs in {end.title}, but {earlier[0].title} registers on one path only", WARNING
    return None


RULE = Rule(
    name="unbalanced-unregister",
    severity="warning",
    exception="IllegalArgumentException",
    about="A receiver, callback or service connection is released at a point where it may not be registered.",
    cure="Register and release in matching lifecycle methods, or remember whether it is registered.",
    in_code=find,
)
