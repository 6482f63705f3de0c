from collections.abc import Iterator
from functools import partial

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.nulls.shared.passed_on import first_throw, may_be_given
from crashguard.rules.nulls.shared.unsure_keys import unsure_source
from crashguard.rules.shared.dereferences import dereferenced
from crashguard.rules.shared.inflation import resource
from crashguard.rules.shared.surroundings import has_tested

_DECODERS = ("decodeFile", "decodeStream", "decodeByteArray", "decodeFileDescriptor", "decodeResource")
_TESTS = ("exists", "isFile", "canRead", "outWidth", "outHeight", "outMimeType")


def find(code: Code) -> Iterator[Claim]:
    calls = list(code.calls("android.graphics.BitmapFactory", *_DECODERS))
    first = dict(dereferenced(code, calls))
    for call in calls:
        use = call.arguments and (first.get(call) or first_throw(call.result))
        if use and (found := _why_null(code, call, use)):
            yield use, *found


def _why_null(code: Code, call: Use, use: Use) -> tuple[str, Severity] | None:
    detail, source = f"BitmapFactory.{call.name} returns null for", call.arguments[0]
    if call.name == "decodeResource":
        names = filter(None, (resource(each, kind) for each in call.arguments for kind in ("drawable", "mipmap")))
        paths = ((name, path) for name in names for path in code.context.app.named(name, ".xml"))
        drawn = next((name for name, path in paths if "/drawable" in path or "/mipmap" in path), "")
        return (f"{detail} `{drawn}`, which is XML", WARNING) if drawn else None
    made = [value.origin for value in source.ingredients() if value.origin]
    if any(each.is_on("android.content.res.AssetManager", "android.content.res.Resources") for each in made):
        return None
    if not has_tested(use, *_TESTS):
        if origin := unsure_source(code, source, call):
            return f"{detail} what is no image, and is given {origin}", WARNING
        is_given = (may_be_given(code, each, call, partial(unsure_source, code)) for each in source.ingredients())
        if call.name == "decodeFile" and (source.constant is not None or any(is_given)):
            return f"{detail} a file that is missing or no image, and nothing has tested this one", WARNING
    return f"{detail} a missing or damaged image", HINT


RULE = Rule(
    name="unchecked-bitmap",
    severity="warning",
    exception="NullPointerException",
    about="A decoded bitmap is used unchecked. Decoding returns null for a missing, corrupt or unsupported image.",
    cure="Check it for null.",
    in_code=find,
)
