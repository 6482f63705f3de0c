from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.dereferences import NULL_POINTER, dereferenced

_DECODERS = ("decodeFile", "decodeStream", "decodeByteArray", "decodeFileDescriptor")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    calls = list(code.calls("android.graphics.BitmapFactory", *_DECODERS))
    first = dict(dereferenced(code, calls))
    for call in calls:
        copies = (use for use in call.result.uses if use.name.startswith("create") and _copies_null(use, call))
        if use := min(filter(None, [first.get(call), *copies]), key=lambda use: use.order, default=None):
            yield use, f"BitmapFactory.{call.name} can return null"


def _copies_null(use: Use, call: Use) -> bool:
    is_unchecked = use.is_on("android.graphics.Bitmap") and use.is_null(call.result) is not False
    return is_unchecked and not use.is_caught(NULL_POINTER)


RULE = Rule(
    name="unchecked-bitmap",
    severity="warning",
    exception="NullPointerException",
    about="A decoded bitmap is used unchecked. Decoding returns null for a missing, corrupt or unsupported image.",
    cure="Check it for null.",
    in_code=find,
)
