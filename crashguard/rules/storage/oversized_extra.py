from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule

_INTENT, _BITMAP = "android.content.Intent", "android.graphics.Bitmap"
_PUTS = ("putExtra", "putParcelable", "putByteArray", "putString")
_FULL_SIZE = {
    **dict.fromkeys(("decodeFile", "decodeStream", "decodeFileDescriptor"), "android.graphics.BitmapFactory"),
    "getBitmap": "android.provider.MediaStore.Images.Media",
    "decodeBitmap": "android.graphics.ImageDecoder",
    "drawToBitmap": "androidx.core.view",
    "getDrawingCache": "android.view.View",
}
_WHOLE_FILE = {"readBytes": "kotlin.io", "readText": "kotlin.io", "readAllBytes": "java.nio.file.Files"}


def find(code: Code) -> Iterator[Claim]:
    for put in code.calls((_INTENT, "android.os.BaseBundle"), *_PUTS):
        if len(put.arguments) == 2 and (claim := _claim(put, put.arguments[1])):
            yield claim


def _claim(put: Use, value: Value) -> Claim | None:
    made = value.defined.origin
    if value.type_name == _BITMAP:
        if put.arguments[0].constant == "android.intent.extra.shortcut.ICON" or (made and "Scaled" in made.name):
            return None
        if made and made.name in _FULL_SIZE and made.is_on(_FULL_SIZE[made.name]) and not _has_options(made):
            return put, f"A bitmap of full size from `{made.name}` is passed by value, and a transaction holds 1 MB"
        if made and made.name == "getBitmap" and made.is_on("android.graphics.drawable.BitmapDrawable"):
            return put, "The bitmap of a drawable is passed by value, and a transaction holds 1 MB"
        return put, "A bitmap is passed by value, and a transaction holds 1 MB", HINT
    if made and made.name in _WHOLE_FILE and made.is_on(_WHOLE_FILE[made.name]) and not put.tests:
        return put, "The whole content of a file is passed by value, and a transaction holds 1 MB"
    if made and made.name == "toByteArray" and made.receiver and any(e.name == "compress" for e in made.receiver.uses):
        return put, "A compressed image is passed by value, and a transaction holds 1 MB", HINT
    return None


def _has_options(decode: Use) -> bool:
    return any(each.type_name.endswith(".Options") or each.form == "function" for each in decode.arguments)


RULE = Rule(
    name="oversized-extra",
    severity="warning",
    exception="TransactionTooLargeException",
    about="A bitmap or the content of a file is put in an Intent or a Bundle.",
    cure="Pass a Uri or an id, and load the data where it is needed.",
    in_code=find,
)
