from collections.abc import Iterator
from itertools import filterfalse

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.descent import Descent

_BLOCKING = {
    ("okhttp3.Call", "retrofit2.Call"): ("execute",),
    ("java.net.URL",): ("openStream", "readText", "readBytes", "getContent"),
    ("java.net.URLConnection",): ("connect", "getInputStream", "getOutputStream", "getResponseCode"),
    ("java.net.InetAddress",): ("getByName", "getAllByName", "getLocalHost", "isReachable", "getCanonicalHostName"),
    ("java.net.Socket",): ("<init>", "connect"),
    ("java.net.DatagramSocket", "java.net.ServerSocket"): ("send", "receive", "accept"),
    ("org.jsoup.Jsoup",): ("connect",),
}
_PACKAGES = (
    *("okhttp3.OkHttpClient", "okhttp3.Request", "retrofit2.Call", "retrofit2.Retrofit", "org.jsoup.Jsoup"),
    *("java.net.HttpURLConnection", "java.net.URLConnection", "java.net.Socket", "java.net.InetAddress"),
    *("javax.net.ssl.HttpsURLConnection", "java.net.URL"),
)
_EXCEPTION = "android.os.NetworkOnMainThreadException"


def find(code: Code) -> Iterator[Claim]:
    calls = (call for owners, names in _BLOCKING.items() for call in code.calls(owners, *names))
    descent = Descent(_blocks, _PACKAGES, by_fields=True)
    for call, inner, start in descent.on_main_thread(code, filterfalse(_stays_local, calls), _EXCEPTION):
        far = f"`{call.title}` calls `{inner.title}`, which uses the network"
        detail = f"{'The network is used' if inner is call else far} on the main thread, in `{start.name}`"
        yield call, detail, WARNING if inner is call or inner.tests is None or inner.name == "execute" else HINT


def _blocks(use: Use) -> bool:
    if not any(use.name in names and use.is_on(*owners) for owners, names in _BLOCKING.items()):
        return False
    is_a = use.file.program.is_a
    is_caught = any(is_a(_EXCEPTION, *scope.catches) or scope.name == "runCatching" for scope in use.scope)
    return not is_caught and not _stays_local(use)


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
