"""The call, if any, that makes work last long enough for the user to leave the screen meanwhile.

The network, a timer and a job that reports its progress do. A query or a file is done too soon for that.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from crashguard.code.flow import streams
from crashguard.code.flow.circumstances import takers
from crashguard.code.flow.moments import BACKGROUND, Timing, is_long
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.bodies import bodies
from crashguard.rules.shared.surroundings import neighbours, own_field, running_scope
from crashguard.symbols import Member

_CLIENTS = (
    *("okhttp3.Call", "okhttp3.OkHttpClient", "retrofit2.Call", "io.ktor.client.HttpClient", "com.apollographql."),
    *("java.net.URLConnection", "java.net.HttpURLConnection", "javax.net.ssl.HttpsURLConnection", "java.net.Socket"),
    *("org.apache.http.client.", "org.apache.http.impl.client.", "org.apache.commons.httpclient.", "org.jsoup.Conn"),
)
_OF_URL = ("openConnection", "openStream", "readText", "readBytes")
_REQUESTS = ("GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "HTTP")
_LOCAL = (
    *("java", "kotlin", "android", "okio.", "timber.", "org.slf4j.", "org.apache.commons.", "org.xml", "org.json."),
    *("com.google.gson.", "com.google.common.", "com.fasterxml.", "com.squareup.moshi.", "io.realm.", "com.j256."),
    *("org.greenrobot.", "net.sqlcipher.", "org.bouncycastle.", "org.spongycastle.", "org.joda.", "org.threeten."),
)
_TIMERS = ("sleep", "delay", "timer", "interval", "intervalRange", "delaySubscription")
EVENTS = ("collect", "collectLatest", "collectIndexed", "receive", "consumeEach")
_EMITS = ("value", "setValue", "update", "emit", "tryEmit", "send", "trySend")
_TASK = "com.google.android.gms.tasks.Task"
_SUBJECTS = ("Subject", "Processor", "Relay")
_MAX_FUNCTIONS = 16


def among(code: Code, uses: Iterable[Use]) -> Use | None:
    calls = [use for use in uses if use.kind == CALL and use.name != CONSTRUCTOR]
    if direct := next((call for call in reversed(calls) if _is_long(call) or _asks_service(call)), None):
        return direct
    return next((call for call in calls if call.member and call.member.key and _leads_far(code, call.member)), None)


def of_callback(code: Code, use: Use, scope: Scope, known: Timing) -> tuple[bool, Use | None]:
    """Whether the code waits for long, and for which call if that is what decides it."""
    if scope.name in ("onPostExecute", "onProgressUpdate"):
        work = _of_task(code, use, scope.owner)
    elif step := next((c for c in takers(use, scope) if c.name in streams.STEPS and streams.of_call(c)), None):
        work = _of_stream(code, step)
    elif known.slow or known.thread != BACKGROUND:
        return known.slow, None
    else:
        work = of_thread(code, use, scope)
    return bool(work), work


def of_thread(code: Code, use: Use, scope: Scope) -> Use | None:
    """What the thread has done before the use, in this round of a loop or the last."""
    loops = [each for each in use.scope if each.kind == "loop" and scope in each]
    inside = (each for each in neighbours(use) if scope in each.scope)
    earlier = [each for each in inside if each.order < use.order or any(loop in each.scope for loop in loops)]
    ticks = (each for each in earlier if _ticks(each, use))
    return next(ticks, None) or among(code, (each for each in earlier if not _is_handed_to(use.scope, each)))


def of_coroutine(code: Code, use: Use, waiting: Iterable[Use]) -> Use | None:
    """Of the suspending calls before the use."""
    for call in waiting:
        if call.name in EVENTS or _ticks(call, use) or (call.name == "await" and call.is_on(_TASK)):
            return call
        made = call.receiver.origin if call.receiver and call.name in ("await", "join") else None
        is_around = _is_handed_to(use.scope, call)
        if found := among(code, (e for e in _with_blocks(made or call) if e.order < use.order or not is_around)):
            return found
    return None


def of_flow(code: Code, collect: Use) -> Use | None:
    """What the app's class that owns a flow waits for before it emits."""
    read = next((step for step in streams.upstream(collect) if step.kind == READ), None)
    if read and (given := read.meaning) and given.origin:  # as `state = _state.asStateFlow()`
        read = next(filter(own_field, (given.origin, *streams.upstream(given.origin))), read)
    if not read or not read.member or not (home := code.program.file_of(read.member)):
        return None
    reads = code.flow.analysis.file(home.path).callers(read.member)
    emits = (use for each in reads for use in each.result.uses if use.name in _EMITS and use.arguments)
    works = (of_thread(code, use, running_scope(use)) for use in islice(emits, _MAX_FUNCTIONS))
    return next(filter(None, works), None)


def _of_task(code: Code, use: Use, owner: str) -> Use | None:
    """What an AsyncTask does in the background."""
    own = [each for each in neighbours(use) if each.scope.owner == owner and _is_in(each, "doInBackground")]
    methods = () if own else [each for each in code.program.members(owner, "doInBackground") if each.key][:1]
    return among(code, own or (each for method in methods for each in _uses_of(code, method)))


def _of_stream(code: Code, call: Use) -> Use | None:
    """What an Rx chain waits for before this step."""
    steps = list(streams.upstream(call))
    sources = (step for step in (call, *steps) if step.receiver and step.receiver.type_name.endswith(_SUBJECTS))
    return next(sources, None) or among(code, (each for step in steps for each in _with_blocks(step)))


def _ticks(call: Use, use: Use) -> bool:
    """However short its rounds are, a `while` that pauses between them goes on for long."""
    loop = call.scope.nearest("loop")
    return call.name in ("sleep", "delay") and loop is not None and loop.value is None and loop in use.scope


def _is_in(use: Use, method: str) -> bool:
    return use.function is not None and use.function.name == method


def _with_blocks(call: Use) -> list[Use]:
    """The call, and all that is done in the lambdas and objects that it is given."""
    return [call, *(use for use in neighbours(call) if call.arguments and _is_handed_to(use.scope, call))]


def _is_handed_to(scope: Scope, call: Use) -> bool:
    return any(call in each.calls for each in scope)


def _is_long(call: Use) -> bool:
    member, subject = call.member, call.receiver.type_name if call.receiver else ""
    if member and member.key:
        return any(each.name in _REQUESTS for each in member.annotations)
    if call.name in _TIMERS:
        return call.name == "interval" or any(map(is_long, call.inputs))
    if call.name == "publishProgress":
        return any(scope.kind == "loop" for scope in call.scope)
    is_client = subject.startswith(_CLIENTS) or (subject == "java.net.URL" and call.name in _OF_URL)
    return is_client or (any("java.io.IOException" in scope.catches for scope in call.scope) and _asks_service(call))


def _asks_service(call: Use) -> bool:
    """A library that we do not know, and whose answer the app expects to fail, is the client of some service."""
    subject = call.receiver.type_name if call.receiver else ""
    if call.member or "." not in subject or subject.startswith(_LOCAL) or not call.result.uses:
        return False
    return any(scope.catches for scope in call.scope) and not call.file.program.home_of(subject)


@remembered
def _leads_far(code: Code, function: Member) -> bool:
    """The nearest few of the app's functions are read."""
    pending = [function]
    for member in islice(pending, _MAX_FUNCTIONS):
        calls = [use for use in _uses_of(code, member) if use.kind == CALL and use.name != CONSTRUCTOR]
        if any(map(_is_long, calls)):
            return True
        own = dict.fromkeys(call.member for call in calls if call.member and call.member.key)
        pending += [each for each in own if each not in pending]
    return False


def _uses_of(code: Code, function: Member) -> Iterator[Use]:
    return (use for body in bodies(code.flow.analysis, code.context, function) for use in body.uses)
