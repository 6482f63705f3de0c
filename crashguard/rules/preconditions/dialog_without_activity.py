from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.bounds import given_for

_DIALOGS = ("android.app.Dialog", "android.app.AlertDialog.Builder", "androidx.appcompat.app.AlertDialog.Builder")
_WITHOUT_WINDOW = ("android.app.Application", "android.app.Service")
_GETTERS = ("getApplicationContext", "getApplication")


def find(code: Code) -> Iterator[Claim]:
    for made in (*code.calls(_DIALOGS, CONSTRUCTOR), *code.calls("android.app.ProgressDialog", "show")):
        origin = _windowless(made, made.arguments[0]) if made.arguments else ""
        if not origin or any(code.flow.uses_named(name) for name in ("setType", "getWindow", "window", "showDialog")):
            continue
        if (shown := _showing(made)) and not shown.is_caught("android.view.WindowManager.BadTokenException"):
            yield shown, f"The dialog is built with {origin}, which has no window to show it in"


def _windowless(use: Use, context: Value) -> str:
    for value in (context.defined, *given_for(use, context), *_stored_in(context)):
        if (
            value.origin
            and value.origin.name in _GETTERS
            and value.origin.is_on("android.content.Context", "androidx.lifecycle.AndroidViewModel")
        ):
            return "the application's context"
        if use.file.program.is_a(value.type_name or "?", *_WITHOUT_WINDOW):
            return "the context of a service or the application"
    scope = next((scope for scope in use.scope if context in scope.parameters), None)
    is_receivers = (
        scope and scope.member and scope.member.name == "onReceive" and scope.parent and scope.parent.kind == "class"
    )
    is_declared = is_receivers and scope and scope.parent and scope.parent.parent and scope.parent.parent.kind == "file"
    return "a receiver's context" if is_declared and use.is_in("android.content.BroadcastReceiver") else ""


def _stored_in(context: Value) -> list[Value]:
    read = context.origin
    if (
        not read
        or not read.member
        or read.kind != "read"
        or read.file.program.file_of(read.member) is not read.file.names
    ):
        return []
    writes = read.file.writes(read.member)
    return [writes[0].arguments[0]] if len(writes) == 1 else []


def _showing(made: Use) -> Use | None:
    history = made.result.history()
    history += [use for each in history if each.name == "create" for use in each.result.uses]
    return next((use for use in history if use.name == "show"), None)


RULE = Rule(
    name="dialog-without-activity",
    severity="warning",
    exception="BadTokenException or IllegalStateException",
    about="A dialog is shown with the context of the application, a service or a receiver.",
    cure="Build it with the activity.",
    in_code=find,
)
