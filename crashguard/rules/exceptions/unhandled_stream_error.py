from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import FUNCTION, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.exceptions.shared.escapes import failing
from crashguard.rules.exceptions.shared.new_throwers import new_throwers
from crashguard.rules.shared.coroutine_scopes import is_handled
from crashguard.rules.shared.stream_chains import RX, recovers, upstream
from crashguard.rules.shared.surroundings import neighbours

_IN_SCOPE = ("launchIn", "stateIn", "shareIn", "produceIn")
_ON_SCREEN = ("asLiveData", "collectAsState", "collectAsStateWithLifecycle")
_WORKING = ("fromCallable", "fromAction", "subscribeOn")


def find(code: Code) -> Iterator[Claim]:
    for end in code.named(*_IN_SCOPE, *_ON_SCREEN):
        if end.receiver and end.member and not end.member.key:
            handled = is_handled(end, end.arguments[0]) if end.name in _IN_SCOPE and end.arguments else False
            for failure in [] if handled else failing(code.context, end.receiver, neighbours(end))[:1]:
                tier = WARNING if failure.is_common and handled is False else HINT
                yield end, f"{failure}, and the flow has no `catch` before `{end.name}`", tier
    for end in code.named("subscribe", "subscribeBy"):
        if end.receiver and _is_rx(end) and not _takes_errors(code, end):
            yield from _of_subscription(code, end, end.receiver)


def _of_subscription(code: Code, end: Use, stream: Value) -> Iterator[Claim]:
    if failures := failing(code.context, stream, neighbours(end)):
        is_sure = failures[0].is_common and not code.context.app.users(["RxJavaPlugins.setErrorHandler"])
        yield end, f"{failures[0]}, and `{end.name}` is given no error handler", WARNING if is_sure else HINT
        return
    steps = list(upstream(stream))
    if any(step.name in _WORKING for step in steps) and not any(map(recovers, steps)):
        yield end, f"The stream does work in the background, and `{end.name}` is given no error handler", HINT


def _is_rx(end: Use) -> bool:
    if end.member and end.member.key:
        return False
    return any(value.type_name.startswith(RX) for step in (end, *upstream(end.result)) for value in step.inputs)


def _takes_errors(code: Code, end: Use) -> bool:
    if end.name == "subscribeBy":
        return "onError" in end.labels or (len(end.arguments) > 1 and not any(end.labels))
    if len(end.arguments) != 1:
        return bool(end.arguments)
    given = end.arguments[0]
    if given.form == FUNCTION:
        scopes = (scope for function in code.functions for scope in function.scopes if scope.value is given)
        return any(len(scope.parameters) == 2 for scope in scopes)
    kinds = [name.rpartition(".")[2] for name in code.program.ancestors(given.type_name or "?")]
    return {"Consumer", "Action", "Action0", "Action1"}.isdisjoint(kinds)


RULE = Rule(
    name="unhandled-stream-error",
    severity="warning",
    exception="OnErrorNotImplementedException, or the flow's own exception",
    about="An Rx stream or a Flow can fail in ordinary use, and is started with nothing to take the error. A try "
    "around the call that starts it catches nothing.",
    cure="Give subscribe an error handler, or the flow a catch.",
    in_code=find,
    breaks=new_throwers,
)
