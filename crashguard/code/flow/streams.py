"""The steps of an Rx chain or a Flow: their order, their threads, and which take an error."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crashguard.code.flow.moments import BACKGROUND, FOREVER, MAIN, Timing
from crashguard.code.flow.value import CLASS, FUNCTION, Value

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use

TYPES = tuple(
    f"{package}.{name}"
    for package in ("rx", "io.reactivex", "io.reactivex.rxjava3.core")
    for name in ("Observable", "Flowable", "Single", "Maybe", "Completable")
)
PACKAGES = ("rx.", "io.reactivex.")
ENDS = ("subscribe", "subscribeBy", "subscribeWith")
IN_SCOPE = ("launchIn", "stateIn", "shareIn", "produceIn")
RECOVERING = ("catch", "retry", "onError", "onException", "materialize")  # how their names start
_FLOWS = "kotlinx.coroutines.flow"
_EFFECTS = ("doOnSuccess", "doOnError", "doOnNext", "doOnComplete", "doFinally", "doOnTerminate", "doAfterTerminate")
STEPS = frozenset(
    (*ENDS, *_EFFECTS, "map", "flatMap", "filter", "fromCallable", "fromAction", "fromRunnable", "create")
)
_TIMED = ("timer", "interval", "intervalRange", "delay", "debounce", "throttleLast", "sample")
_SOURCES = ("just", "fromCallable", "fromAction", "fromRunnable", "fromIterable", "fromArray", "create", "range")
_STOPS = ("dispose", "clear", "unsubscribe")
_SCHEDULERS = {"mainThread": MAIN, **dict.fromkeys(("io", "computation", "newThread", "single"), BACKGROUND)}
_MAX_CHAIN = 30


def upstream(call: Use) -> Iterator[Use]:
    """The calls before it in its chain, the nearest first."""
    for _ in range(_MAX_CHAIN):
        if not call.receiver or not call.receiver.origin:
            return
        yield (call := call.receiver.origin)


def downstream(call: Use) -> Iterator[Use]:
    for _ in range(_MAX_CHAIN):
        following = next(
            (use for use in call.result.uses if use.receiver and use.receiver.key == call.result.key), None
        )
        if following is None or following.order <= call.order:
            return
        yield (call := following)


def is_stream(value: Value) -> bool:
    return value.type_name.startswith((f"{_FLOWS}.Flow", *PACKAGES))


def makers(stream: Value) -> Iterator[Use]:
    """The calls that made it, the last first."""
    for made in (stream.origin, *upstream(stream.origin)) if stream.origin else ():
        yield made
        if made.member and not (made.receiver and is_stream(made.receiver)):
            return


def recovers(step: Use) -> bool:
    """An operator that is not known may do so."""
    if step.member and step.member.key:
        return bool(step.member.receiver and step.receiver and is_stream(step.receiver))
    return step.name.startswith((*RECOVERING, "compose", "lift", "stateIn", "shareIn"))


def _rx_type(step: Use) -> str:
    """The nearest that is known in its chain."""
    values = (value for each in makers(step.result) for value in (each.receiver, each.result) if value)
    return next((value.type_name for value in values if value.type_name in TYPES), "")


def is_rx(step: Use) -> bool:
    return not (step.member and step.member.key) and bool(_rx_type(step))


def is_step(call: Use) -> bool:
    """Whether it is a library's source, operator or end."""
    if call.member and call.member.owner.startswith(_FLOWS):
        return is_stream(call.result)
    return (not call.member or call.member.owner.startswith(PACKAGES)) and (call.name in ENDS or is_rx(call))


def is_awaited(step: Use) -> bool:
    """Whether the call itself throws the stream's error."""
    return step.name.startswith(("blocking", "collect")) or bool(step.member and "suspend" in step.member.modifiers)


def has_global_handler(step: Use) -> bool:
    """RxJava 1 only shows its hook an error, and throws it all the same."""
    return _rx_type(step).startswith("io.")


def takes_errors(end: Use) -> bool:
    if end.name == "subscribeBy":
        return "onError" in end.labels or (len(end.arguments) > 1 and not any(end.labels))
    if len(end.arguments) != 1:
        return bool(end.arguments)
    given = end.arguments[0]
    if given.form == FUNCTION:
        scopes = (scope for use in end.scope.neighbours for scope in use.scope if scope.value is given)
        return any(len(scope.parameters) == 2 for scope in scopes)
    kinds = [name.rpartition(".")[2] for name in end.file.program.ancestors(given.type_name or "?")]
    return {"Consumer", "Action", "Action0", "Action1"}.isdisjoint(kinds)


def passes_to_on_error(end: Use, given: Value) -> bool:
    """What onNext throws does. What onSuccess, onComplete or onError throws has nowhere left to go."""
    kind = _rx_type(end)
    on_next = end.argument("onNext") if end.name == "subscribeBy" else end.arguments[0]
    is_observer = len(end.arguments) == 1 and not kind.startswith("rx.")  # only RxJava 1 guards one
    is_next = on_next is not None and on_next.key == given.key and kind.endswith(("Observable", "Flowable"))
    return is_next and not is_observer and takes_errors(end)


def of_call(call: Use) -> Timing | None:
    before = list(upstream(call))
    if not call.is_on(*TYPES) and (call.member or not any(step.is_on(*TYPES) for step in before)):
        return None
    after = [] if call.name in ENDS else list(downstream(call))
    waits = any(step.name in ("subscribeOn", "observeOn", *_TIMED) for step in (*before, *after))
    is_later = waits or call.name in (*ENDS, *_EFFECTS)
    last = next((step for step in (call, *after) if step.name in ENDS), None)
    is_recovered = any(step.name.startswith(RECOVERING) for step in after)
    if last is call:
        catches = any(passes_to_on_error(call, each) for each in call.arguments)
    else:
        catches = last is None or is_recovered or takes_errors(last)
    return Timing(_thread([call, *before], after), is_later, waits, FOREVER if is_later else 0, _STOPS, catches)


def _thread(before: list[Use], after: list[Use]) -> str:
    chosen = next((step for step in after if step.name == "subscribeOn"), None)
    for step in before:
        if step.name == "observeOn" and step.arguments:
            return _scheduler(step.arguments[0])
        if step.name in _TIMED and step.arguments:
            is_default = step.arguments[-1].type_name == "java.util.concurrent.TimeUnit"
            return BACKGROUND if is_default else _scheduler(step.arguments[-1])
        if step.name == "subscribeOn":
            chosen = step
        elif _is_source(step):
            return _scheduler(chosen.arguments[0]) if chosen and chosen.arguments else ""
        elif step is not before[0] and (not step.member or step.member.key or step.name.endswith(("Map", "compose"))):
            break  # it may move the stream to any thread
    return ""


def _is_source(step: Use) -> bool:
    """One that emits on the thread that subscribes, as the methods of a Retrofit service do."""
    if step.member and step.member.key:
        return any(each.name in ("GET", "POST", "PUT", "DELETE", "PATCH") for each in step.member.annotations)
    return step.name in _SOURCES and (step.receiver is None or step.receiver.form == CLASS)


def _scheduler(given: Value) -> str:
    source = given.defined.origin
    is_library = source and source.receiver and source.receiver.type_name.startswith(PACKAGES)
    return _SCHEDULERS.get(source.name, "") if source and is_library else ""
