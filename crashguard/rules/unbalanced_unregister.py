from collections.abc import Iterator

from crashguard.code.flow.use import WRITE, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.intents import CONTEXT
from crashguard.rules.shared.surroundings import always_runs, entries, method_name, neighbours

_TAKEN_BY = {
    "unregisterReceiver": ("registerReceiver",),
    "unbindService": ("bindService",),
    "unregisterNetworkCallback": ("registerNetworkCallback", "registerDefaultNetworkCallback", "requestNetwork"),
}
_PAIRS = {
    "onDestroy": ("onCreate", "onAttach", "<init>", "<block>"),
    "onDestroyView": ("onCreateView", "onViewCreated", "onActivityCreated"),
    "onStop": ("onStart",),
    "onPause": ("onResume",),
    "onDetach": ("onAttach",),
    "onDetachedFromWindow": ("onAttachedToWindow",),
    "onInactive": ("onActive",),
    "onCleared": ("<init>", "<block>"),
}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls((CONTEXT, "android.net.ConnectivityManager"), *_TAKEN_BY):
        if method_name(call) == call.name or call.is_caught("java.lang.IllegalArgumentException"):
            continue
        takes = [take for name in _TAKEN_BY[call.name] for take in code.flow.uses_named(name)]
        if not _is_remembered(call) and not any(_balances(take, call) for take in takes):
            yield call, f"{call.name} may run when nothing is registered"


def _is_remembered(call: Use) -> bool:
    """Whether it depends on a field that the function then resets."""
    tested = {value.origin.member for value in call.tested() if value.origin and value.origin.member}
    return any(use.kind == WRITE and use.member in tested for entry in entries(call) for use in neighbours(entry))


def _balances(take: Use, release: Use) -> bool:
    if take in neighbours(release):  # as with awaitClose, onDispose and finally
        return take.order < release.order
    is_conditional = any(any(entry.conditions()) for entry in entries(release))
    methods = [method_name(entry) for entry in entries(release)]
    if not any(method in _PAIRS for method in methods):
        # A class with its own start and stop leaves the order to its callers.
        lifecycle = {name for names in _PAIRS.values() for name in names} - {"<init>", "<block>"}
        return not any(method_name(entry) in lifecycle for entry in entries(take))
    starts = {start for method in methods for start in _PAIRS.get(method, ())}
    return any(
        method_name(entry) in starts and (is_conditional or (always_runs(take) and always_runs(entry)))
        for entry in entries(take)
    )


RULE = Rule(
    name="unbalanced-unregister",
    severity="warning",
    exception="IllegalArgumentException",
    about="A receiver, callback or service connection is released at a point where it may not be registered.",
    cure="Register and release in matching lifecycle methods, or remember whether it is registered.",
    in_code=find,
)
