from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.nulls.shared.passed_on import first_throw
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.inflation import resource

_DECODERS = ("decodeFile", "decodeStream", "decodeByteArray", "decodeFileDescriptor", "decodeResource")


def find(code: Code) -> Iterator[Claim]:
    calls = list(code.calls("android.graphics.BitmapFactory", *_DECODERS))
    first = dict(dereferenced(code, calls))
    for call in calls:
        if (detail := _why_null(code, call)) and (use := first.get(call) or first_throw(call.result)):
            yield use, detail


def _why_null(code: Code, call: Use) -> str:
    if call.name == "decodeResource":
        names = filter(None, (resource(each, kind) for each in call.arguments for kind in ("drawable", "mipmap")))
        paths = ((name, path) for name in names for path in code.context.app.named(name, ".xml"))
        drawn = next((name for name, path in paths if "/drawable" in path or "/mipmap" in path), "")
        return drawn and f"BitmapFactory.decodeResource returns null for `{drawn}`, which is XML"
    made = (value.origin for each in call.arguments[:1] for value in each.ingredients() if value.origin)
    is_shipped = any(use.is_on("android.content.res.AssetManager", "android.content.res.Resources") for use in made)
    return "" if is_shipped else f"BitmapFactory.{call.name} can return null"


RULE = Rule(
    name="unchecked-bitmap",
    severity="warning",
    exception="NullPointerException",
    about="A decoded bitmap is used unchecked. Decoding returns null for a missing, corrupt or unsupported image.",
    cure="Check it for null.",
    in_code=find,
)
