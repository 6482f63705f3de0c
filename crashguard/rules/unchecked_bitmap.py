from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule

_DECODERS = ("decodeFile", "decodeStream", "decodeByteArray", "decodeFileDescriptor")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls("android.graphics.BitmapFactory", *_DECODERS):
        bitmap = call.result
        for use in bitmap.uses:
            is_scaled = use.name.startswith("create") and use.is_on("android.graphics.Bitmap")
            throws = use.dereferences(bitmap) or (is_scaled and use.is_null(bitmap) is not False)
            if throws and not use.is_caught("java.lang.NullPointerException"):
                yield use, f"BitmapFactory.{call.name} can return null"
                break


RULE = Rule(
    name="unchecked-bitmap",
    severity="warning",
    exception="NullPointerException",
    about="A decoded bitmap is used unchecked. Decoding returns null for a missing, corrupt or unsupported image.",
    cure="Check it for null.",
    in_code=find,
)
