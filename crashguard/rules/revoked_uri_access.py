from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule

_GRANTS = ("takePersistableUriPermission", "releasePersistableUriPermission")
_OPENERS = ("openInputStream", "openOutputStream", "openFileDescriptor", "openAssetFileDescriptor")
_DENIED, _GONE = "java.lang.SecurityException", "java.io.FileNotFoundException"


def find(code: Code) -> Iterator[tuple[Use, str]]:
    # Java's compiler has made the author think of a file that cannot be opened.
    for call in code.calls("android.content.ContentResolver", *_GRANTS, *(_OPENERS if code.is_kotlin else ())):
        function = call.function
        passes_on = function and (function.throws or any(each.name == "Throws" for each in function.annotations))
        if not passes_on and not call.is_caught(_DENIED, *([_GONE] if call.name in _OPENERS else [])):
            yield call, f"{call.name} fails when the file or the permission is gone"


RULE = Rule(
    name="revoked-uri-access",
    severity="warning",
    exception="SecurityException or FileNotFoundException",
    about="A content URI is opened, or its permission kept, with no handler. The file may be gone or the grant "
    "revoked.",
    cure="Catch SecurityException and FileNotFoundException.",
    in_code=find,
)
