from collections.abc import Iterator

from crashguard.code.flow.timing import MAIN
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule

_BLOCKING = {
    ("okhttp3.Call", "retrofit2.Call"): ("execute",),
    ("java.net.URL",): ("openStream", "readText", "readBytes"),
    ("java.net.URLConnection",): ("connect", "getInputStream", "getOutputStream", "getResponseCode"),
    ("java.net.InetAddress",): ("getByName", "getAllByName", "getLocalHost", "isReachable"),
    ("java.net.Socket",): ("<init>", "connect"),
    ("org.jsoup.Jsoup",): ("connect",),
}


def find(code: Code) -> Iterator[tuple[Use, str]]:
    seen = set()
    calls = (call for owners, names in _BLOCKING.items() for call in code.calls(owners, *names))
    for call in sorted(calls, key=lambda call: call.order):
        if call.function in seen or _stays_local(call):
            continue
        if MAIN in call.threads and not call.is_caught("android.os.NetworkOnMainThreadException"):
            seen.add(call.function)
            yield call, "The network is used on the main thread"


def _stays_local(call: Use) -> bool:
    if call.name == "<init>":
        return len(call.arguments) < 2
    if call.name == "getByName" and call.arguments and isinstance(host := call.arguments[0].constant, str):
        return ":" in host or host.replace(".", "").isdigit()
    made = call.receiver.ingredients() if call.receiver else ()
    return any(value.origin and value.origin.name in ("getResource", "toURI") for value in made)


RULE = Rule(
    name="network-on-main-thread",
    severity="warning",
    exception="NetworkOnMainThreadException",
    about="A blocking network call runs in a lifecycle method, a click listener or a main-thread coroutine.",
    cure="Move it to a background thread, as with withContext(Dispatchers.IO).",
    in_code=find,
)
