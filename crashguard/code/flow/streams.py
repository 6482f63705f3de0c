"""The thread of each step of an Rx chain."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crashguard.code.flow.moments import BACKGROUND, FOREVER, MAIN, Timing
from crashguard.code.flow.value import CLASS, Value

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use

TYPES = tuple(
    f"{package}.{name}"
    for package in ("rx", "io.reactivex", "io.reactivex.rxjava3.core")
    for name in ("Observable", "Flowable", "Single", "Maybe", "Completable")
)
PACKAGES = ("rx.", "io.reactivex.")
ENDS = ("subscribe", "subscribeBy", "subscribeWith")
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


def of_call(call: Use) -> Timing | None:
    before = list(upstream(call))
    if not call.is_on(*TYPES) and (call.member or not any(step.is_on(*TYPES) for step in before)):
        return None
    after = [] if call.name in ENDS else list(downstream(call))
    waits = any(step.name in ("subscribeOn", "observeOn", *_TIMED) for step in (*before, *after))
    is_later = waits or call.name in (*ENDS, *_EFFECTS)
    last = next((step for step in (call, *after) if step.name in ENDS), None)
    is_once = last is call and not call.is_on(*(name for name in TYPES if name.endswith(("Observable", "Flowable"))))
    catches = last is None or (len(last.arguments) > 1 and not is_once)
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
