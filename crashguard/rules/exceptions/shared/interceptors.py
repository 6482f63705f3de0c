"""Whether the app's own client keeps a failed request from throwing."""

from crashguard.code.flow.fates import CAUGHT, local_fate
from crashguard.findings.context import Context, remembered
from crashguard.rules.shared.failures import Failure
from crashguard.rules.shared.throwers import IO

_MAX_INTERCEPTORS = 30  # files


def is_intercepted(context: Context, failure: Failure) -> bool:
    return failure.by_retrofit and _answers_when_offline(context)


@remembered
def _answers_when_offline(context: Context) -> bool:
    """Whether an interceptor catches a failed request, and makes up a response for it."""
    for file in map(context.app.flow, context.app.naming(["proceed"], _MAX_INTERCEPTORS)):
        for call in file.uses_named("proceed"):
            made_up = (use for use in call.scope.neighbours if use.name == "protocol" and use.scope.nearest("catch"))
            if local_fate(call, IO).outcome == CAUGHT and any(made_up):
                return True
    return False
