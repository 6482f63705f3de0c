from collections.abc import Iterator

from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.intents import INTENT, Intent, intents, runs_from

_LEVEL = 24
_EXTRAS = ("android.intent.extra.STREAM", "output")
_EXEMPT = ("android.intent.action.MEDIA_", "android.intent.action.PACKAGE_")
_SENDING = ("startActivity", "startActivityForResult", "launch")


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls(INTENT, CONSTRUCTOR, "setData", "setDataAndType", "putExtra"):
        is_extra = call.name == "putExtra"
        if is_extra and (not call.arguments or call.arguments[0].constant not in _EXTRAS):
            continue
        if not any(_is_file(uri) for argument in call.arguments for uri in argument.alternatives()):
            continue
        steps = (call.receiver or call.result).history()
        choosers = [use for step in steps if step.name == "createChooser" for use in step.result.history()]
        start = next(
            (step for step in (*steps, *choosers) if step.name in _SENDING and not (step.member and step.member.key)),
            None,
        )
        last = max(steps, key=lambda step: step.order)
        made = intents(call.receiver or call.result, start or last)
        if any(map(_stays, made)) or not (is_extra or any(intent.actions for intent in made)):
            continue
        use = start or call
        if (
            not runs_from(use, _LEVEL)
            or not runs_from(call, _LEVEL)
            or use.is_caught("android.os.FileUriExposedException")
        ):
            continue
        if not code.context.targets_below(code.path, _LEVEL) and not code.flow.uses_named("setVmPolicy"):
            is_known = code.context.app.project.level(code.path, "targetSdk") is not None
            yield use, "A file:// URI is sent to another app", WARNING if is_known else HINT


def _is_file(uri: Value) -> bool:
    made = uri.defined.origin
    if made is None or not made.inputs:
        return False
    if made.name == "parse" and made.is_on("android.net.Uri"):
        text = made.inputs[-1]
        while text.form in ("+", "template") and text.operands:
            text = text.operands[0]
        is_file = str(text.constant).startswith("file:")
    else:
        is_file = made.name in ("fromFile", "toUri") and made.inputs[-1].type_name != "java.lang.String"
        is_file = is_file and made.is_on("android.net.Uri" if made.name == "fromFile" else "java.io.File")
    return is_file and runs_from(made, _LEVEL) and not made.scope.nearest("catch")  # there it is a last resort


def _stays(intent: Intent) -> bool:
    """Within the app, or with an action that Android lets through."""
    return intent.has_component or any(str(action.constant).startswith(_EXEMPT) for action in intent.actions)


RULE = Rule(
    name="file-uri-exposed",
    severity="warning",
    exception="FileUriExposedException",
    about="A file:// URI is put in an intent. With targetSdk 24 or later it may not leave the app.",
    cure="Share it through a FileProvider.",
    in_code=find,
)
