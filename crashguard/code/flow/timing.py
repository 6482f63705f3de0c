"""When, and on which thread, the platform and common libraries run the code that they are handed."""

from typing import TYPE_CHECKING

from crashguard.code.flow import coroutines, schedules, streams
from crashguard.code.flow.moments import BACKGROUND, HOST, MAIN, SAME, VIEW, Timing, is_long
from crashguard.code.flow.schedules import EXECUTOR, HANDLER, MARKS, ON_HOST, ON_SCREEN

if TYPE_CHECKING:
    from crashguard.code.flow.use import Use
    from crashguard.code.flow.value import Value
    from crashguard.code.names.program import Program
    from crashguard.symbols import Member

__all__ = ["BACKGROUND", "MAIN", "SAME", "Timing", "of_call", "of_callback"]

# Many libraries give a `Task`, and their classes are not all known.
_OF_ANY = ("addOnSuccessListener", "addOnFailureListener", "addOnCompleteListener", "addSnapshotListener")


def of_call(call: Use) -> Timing | None:
    """For the lambda or object that the call is given."""
    if call.member and call.member.key and not call.member.receiver and call.name not in schedules.calls():
        return None
    if known := coroutines.of_call(call) or (call.name in streams.STEPS and streams.of_call(call)):
        return known
    is_any = call.member is None and call.name in _OF_ANY
    rows = schedules.calls().get(call.name, ())
    return next((_refined(call, timing) for owners, timing in rows if is_any or call.is_on(*owners)), None)


def of_callback(program: Program, function: Member) -> Timing | None:
    for owners, timing in schedules.callbacks().get(function.name, ()):
        if program.is_a(function.owner, *owners):
            return timing
    return next((MARKS[each.name] for each in function.annotations if each.name in MARKS), None)


def _refined(call: Use, timing: Timing) -> Timing:
    """By what the call is made on, and what else it is given."""
    first = call.arguments[0] if call.arguments else None
    if call.name == "observe" and first and coroutines.life_of(first) == HOST:
        return ON_HOST._replace(stops=("removeObserver", "removeObservers"))
    if timing.until == HOST and len(call.arguments) > 1 and all(coroutines.life_of(a) != HOST for a in call.arguments):
        return ON_SCREEN
    if call.name in _OF_ANY and len(call.arguments) > 1:  # Play services stop with an activity
        return Timing(until=VIEW)
    if call.name != "execute" and call.is_on(f"{EXECUTOR}Service", "java.util.concurrent.CompletableFuture"):
        return timing._replace(catches=True)
    if call.name == "withEndAction":
        steps = [step for step in (*streams.upstream(call), *streams.downstream(call)) if step.arguments]
        return timing._replace(
            slow=any(is_long(s.arguments[0]) for s in steps if s.name in ("setDuration", "setStartDelay"))
        )
    if call.name.endswith("Delayed"):
        ticks = any(each.form == "this" and each.type_name == call.scope.owner for each in call.arguments[:1])
        ticks = ticks and call.function is not None and call.function.name == "run"
        timing = timing._replace(slow=ticks or any(is_long(each) for each in call.arguments if each.form != "function"))
    if not timing.thread and call.receiver and call.is_on(HANDLER, EXECUTOR):
        return timing._replace(thread=_thread_of(call, call.receiver))
    return timing


def _thread_of(call: Use, runner: Value) -> str:
    """Of a handler or an executor."""
    made = runner.defined.origin
    if made and made.member and made.kind == "read" and call.file.program.file_of(made.member) is call.file.names:
        writes = [write.arguments[0] for write in call.file.writes(made.member) if not write.arguments[0].null]
        runner = writes[0] if len(writes) == 1 else call.file.analysis.result_of(made.member) or runner
    for source in (value.origin for value in runner.defined.ingredients() if value.origin):
        if source.name in ("getMainLooper", "getMainExecutor"):
            return MAIN
        if source.is_on("android.os.HandlerThread", "java.util.concurrent.Executors"):
            return BACKGROUND
    return ""
