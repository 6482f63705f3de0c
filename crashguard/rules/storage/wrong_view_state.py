from collections.abc import Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.state import TYPE
from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER
from crashguard.code.syntax.tree import Definition, line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.compose import returns_between

_SAVE, _RESTORE = "onSaveInstanceState", "onRestoreInstanceState"


def find(code: Code) -> Iterator[Claim]:
    program = code.program
    for name, tree in code.classes.items():
        own = {each.member.name: each for each in tree.definitions if each.member.name in (_SAVE, _RESTORE)}
        if _SAVE not in own or not program.is_a(name, "android.view.View"):
            continue
        run = {key: _flow_of(code, each) for key, each in own.items()}
        saved = {each.type_name for each in run[_SAVE].result.alternatives() if not each.null}
        kind = saved.pop() if len(saved) == 1 else ""
        known = program.find_class(kind) if kind else None
        if not known or known.kind != "class" or not program.is_known(kind):
            continue
        if program.is_a(kind, "android.view.AbsSavedState", "androidx.customview.view.AbsSavedState"):
            continue
        detail = f"The view saves a `{kind.rpartition('.')[2]}`"
        if _RESTORE not in own:
            if not any(member.key for member in program.members(name, _RESTORE)):
                yield (
                    line_of(own[_SAVE].name_at),
                    f"{detail}, and leaves it to View to restore, which takes only its own",
                )
            continue
        for call in run[_RESTORE].uses:
            is_to_platform = call.name == _RESTORE and call.member and not call.member.key and call.arguments
            if is_to_platform and call.arguments[0].form == PARAMETER and not _is_for_other_states(call):
                yield call, f"{detail}, and hands it back to its superclass, which takes only its own"


def _flow_of(code: Code, definition: Definition) -> Function:
    return code.flow.function([each for _, each in code.flow.syntax.all_definitions].index(definition))


def _is_for_other_states(call: Use) -> bool:
    tests = [each for each in call.tested() if each.form in ("is", "as?", "==", "!=")]
    is_shown = call.state.facts.get((TYPE, call.arguments[0].key)) is not None
    function = call.scope.nearest("function")
    leaves = call.scope is not function or bool(returns_between(None, call))
    return bool(tests) and leaves and not is_shown


RULE = Rule(
    name="wrong-view-state",
    severity="warning",
    exception="IllegalArgumentException",
    about="A custom view saves its state in a Bundle or a class of its own, and that reaches the superclass when the "
    "state is restored.",
    cure="Keep the superclass's state inside yours, and hand only that to super.onRestoreInstanceState.",
    in_code=find,
)
