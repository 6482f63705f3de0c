from collections.abc import Iterator

from crashguard.code.flow.fates import CAUGHT, CRASHES, MAY_CRASH, fate_of
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared import outside_text

_GRANTS = ("takePersistableUriPermission", "releasePersistableUriPermission")
_OPENERS = ("openInputStream", "openOutputStream", "openFileDescriptor", "openAssetFileDescriptor")
_STORED = "was kept from an earlier run"
_DENIED, _GONE = "java.lang.SecurityException", "java.io.FileNotFoundException"


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls("android.content.ContentResolver", *_GRANTS, *_OPENERS, "query"):
        function, uri = call.function, call.arguments[0] if call.arguments else None
        if not uri or not function:
            continue
        source = _source(call, uri)
        # Java's compiler has made the author think of a file that cannot be opened.
        is_file = call.name in _OPENERS and code.is_kotlin and not call.is_caught(_GONE)
        if not is_file and call.name not in _GRANTS and (not source or (call.name == "query" and source != _STORED)):
            continue
        exception = _GONE if is_file else _DENIED
        fate = fate_of(call, exception)
        is_excused = function.throws or not (source == _STORED or call.name in _GRANTS)
        if fate.outcome == CAUGHT or call.is_caught(exception) or (is_excused and fate.outcome < MAY_CRASH):
            continue
        tier = WARNING if fate.outcome == CRASHES and source == _STORED else HINT
        yield (
            call,
            f"`{call.name}` fails when the file or the permission is gone{source and f', and its URI {source}'}",
            tier,
        )


def _source(call: Use, uri: Value) -> str:
    made = uri.defined.origin
    if made and made.name in ("parse", "toUri") and made.inputs:
        trail = outside_text.trail_of(made.inputs[-1], call)
        return _STORED if trail and trail.kind == outside_text.SETTING else ""
    is_sent = made and made.is_on("android.content.Intent") and made.name in ("getData", "getParcelableExtra")
    return "comes from another app" if is_sent else ""


RULE = Rule(
    name="revoked-uri-access",
    severity="warning",
    exception="SecurityException or FileNotFoundException",
    about="A content URI is opened, or its permission kept, with no handler. The file may be gone or the grant "
    "revoked.",
    cure="Catch SecurityException and FileNotFoundException.",
    in_code=find,
)
