from collections.abc import Iterator

from crashguard.code.flow.coroutine_handlers import is_handled
from crashguard.code.flow.streams import IN_SCOPE, has_global_handler, is_rx, takes_errors
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.handlers import swallows_rx_errors
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.exceptions.shared.escapes import failing
from crashguard.rules.exceptions.shared.interceptors import is_intercepted
from crashguard.rules.exceptions.shared.new_throwers import new_throwers
from crashguard.rules.shared.failures import Failure
from crashguard.rules.shared.surroundings import neighbours

_ON_SCREEN = ("asLiveData", "collectAsState", "collectAsStateWithLifecycle")


def find(code: Code) -> Iterator[Claim]:
    for end in code.named(*IN_SCOPE, *_ON_SCREEN):
        if end.receiver and end.member and not end.member.key:
            handled = is_handled(end, end.arguments[0]) if end.name in IN_SCOPE and end.arguments else False
            for failure in [] if handled else _failures(code, end, end.receiver)[:1]:
                tier = WARNING if failure.is_common and handled is False else HINT
                yield end, f"{failure}, and the flow has no `catch` before `{end.name}`", tier
    for end in code.named("subscribe", "subscribeBy"):
        if end.receiver and is_rx(end) and not takes_errors(end):
            yield from _of_subscription(code, end, end.receiver)


def _failures(code: Code, end: Use, stream: Value) -> list[Failure]:
    return [each for each in failing(code.context, stream, neighbours(end)) if not is_intercepted(code.context, each)]


def _of_subscription(code: Code, end: Use, stream: Value) -> Iterator[Claim]:
    if failures := _failures(code, end, stream):
        is_sure = failures[0].is_common and not (has_global_handler(end) and swallows_rx_errors(code.context))
        yield end, f"{failures[0]}, and `{end.name}` is given no error handler", WARNING if is_sure else HINT


RULE = Rule(
    name="unhandled-stream-error",
    severity="warning",
    exception="OnErrorNotImplementedException, or the flow's own exception",
    about="An Rx stream or a Flow can fail in ordinary use, and is started with nothing to take the error. A try "
    "around the call that starts it catches nothing.",
    cure="Give subscribe an error handler, or the flow a catch.",
    in_code=find,
    breaks=new_throwers,
    throws_later=True,
)
