from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, Claim, Rule
from crashguard.rules.shared import compose

_ACTIVITY = "android.app.Activity"
_WINDOWS = ("Dialog", "AlertDialog", "BasicAlertDialog", "ModalBottomSheet")
_MAX_DEPTH, _MAX_FILES = 3, 4


def find(code: Code) -> Iterator[Claim]:
    seen: set[Use] = set()
    for cast in code.named("as") if code.is_kotlin else ():
        value, target = cast.receiver, cast.result.type_name
        read = value.origin if value else None
        local = read.receiver.origin if read and read.name == "current" and read.receiver else None
        if not value or not local or local.name != "LocalContext" or not compose.is_of_compose(local):
            continue
        is_tested = any(each.form == "is" and each.operands[0].key == value.key for each in cast.tested())
        if is_tested or cast.is_caught("java.lang.ClassCastException") or compose.is_in_preview(cast):
            continue
        if code.program.is_a(target, _ACTIVITY) and local not in seen:
            seen.add(local)
            hosts = set(_hosts(code, local, target, 0))
            detail = f"LocalContext.current is cast to `{target.rpartition('.')[2]}`"
            if wrong := sorted(hosts - {"", "?"}):
                yield cast, f"{detail}, though {wrong[0]}"
            elif hosts != {""}:
                yield cast, f"{detail}, though a dialog or a fragment wraps the activity", HINT


def _hosts(code: Code, use: Use, target: str, depth: int) -> Iterator[str]:
    """For each way to it, why the context is of another class; "" where it is not, and "?" where that is unknown."""
    for call in (call for scope in use.scope for call in scope.calls):
        if call.name in _WINDOWS and compose.is_of_compose(call):
            yield f"`{call.name}` gives its content a wrapper of the activity"
            return
        if call.name == "setContent":
            yield _of_root(call, target)
            return
    function = use.function
    if not function or depth >= _MAX_DEPTH or not compose.is_marked(function, "Composable"):
        yield "?"
        return
    paths = [use.file.path] if "private" in function.modifiers else code.context.app.users([function.name], (".kt",))
    callers = [each for path in paths[:_MAX_FILES] for each in code.context.app.flow(path).callers(function)]
    callers = [each for each in callers if not compose.is_in_preview(each)]
    yield from () if callers else ["?"]
    for caller in callers[:_MAX_FILES]:
        yield from _hosts(code, caller, target, depth + 1)


def _of_root(call: Use, target: str) -> str:
    program = call.file.program
    owner = next((scope.owner for scope in call.scope if scope.kind == "class"), "?")
    name = owner.rpartition(".")[2]
    if program.is_a(owner, _ACTIVITY) and program.is_known(owner):
        return "" if program.is_a(owner, target) else f"`{name}` shows it, which is not one"
    is_injected = compose.is_marked(program.find_class(owner), "AndroidEntryPoint")
    if is_injected and program.is_a(owner, "androidx.fragment.app.Fragment"):
        return f"`{name}` shows it, whose context Hilt wraps"
    if program.is_a(owner, "android.app.Service", "android.app.Dialog"):
        return f"`{name}` shows it, which has another context"
    return "?"


RULE = Rule(
    name="compose-context-cast",
    severity="warning",
    exception="ClassCastException",
    about="LocalContext.current is cast to an activity. In a dialog, a bottom sheet or a fragment that Hilt injects, "
    "it is a wrapper of the activity.",
    cure="Use LocalActivity.current, or unwrap the ContextWrapper.",
    in_code=find,
)
