from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.initialisation.shared.initialisation import needs, writes_of
from crashguard.rules.shared import stages
from crashguard.rules.shared.branching import asks_own_state
from crashguard.rules.shared.fields import LATE, NULLABLE, is_new, manner_of
from crashguard.rules.shared.life import life_of
from crashguard.rules.shared.lifecycle import FRAGMENTS
from crashguard.rules.shared.surroundings import neighbours, running_scope

_AT_ONCE = ("commitNow", "commitNowAllowingStateLoss", "executePendingTransactions", "showNow")
_NEED_HOST = ("requireView", "requireContext", "requireActivity", "requireDialog", "getViewLifecycleOwner")


def find(code: Code) -> Iterator[Claim]:
    for call in code.uses:
        fragment = call.receiver
        if call.kind != CALL or not fragment or not fragment.origin or not call.member or not is_new(fragment):
            continue
        if not code.program.is_a(fragment.type_name or "?", *FRAGMENTS):
            continue
        if running_scope(fragment.origin) is not running_scope(call) or _is_added_at_once(call):
            continue
        if what := f"`{call.name}` needs a host" if call.name in _NEED_HOST else _needed_by(code, call):
            yield call, f"The fragment has only just been made, and a transaction runs later, but {what}"


def _is_added_at_once(call: Use) -> bool:
    """The app's own function that is handed the fragment may do so."""
    earlier = [use for use in neighbours(call) if use.order < call.order]
    takers = (use for use in earlier if call.receiver and any(each.key == call.receiver.key for each in use.arguments))
    return any(use.name in _AT_ONCE for use in earlier) or any(not use.member or use.member.key for use in takers)


def _needed_by(code: Code, call: Use) -> str:
    method = call.member
    if not method or not (home := code.program.file_of(method)):
        return ""
    own = Code(code.context, home.path, {(method.owner[len(home.prefix) :], method.name)})
    life = life_of(own, method.owner)

    def is_reached(use: Use) -> bool:
        function = running_scope(use).member
        return function is not None and function.key == method.key and not asks_own_state(use)

    for read, use, field in needs(own):
        if manner_of(own, field) in (LATE, NULLABLE) and field.owner in life.lineage and is_reached(use):
            writes = writes_of(own, life, field)
            if writes and all(w.stage.is_regular and w.stage.rank >= stages.ATTACHED for w in writes):
                return f"`{call.name}` needs `{read.name}`, which `{writes[0].stage.name}` sets"
    hosted = (use for use in own.named(*_NEED_HOST) if use.is_on_this and is_reached(use))
    return next((f"`{call.name}` calls `{use.name}`" for use in hosted), "")


RULE = Rule(
    name="fragment-not-ready",
    severity="warning",
    exception="NullPointerException, UninitializedPropertyAccessException or IllegalStateException",
    about="A method is called on a fragment that has only just been made, and needs what the fragment gets in its "
    "lifecycle methods. `commit` and `show` only queue the transaction.",
    cure="Pass the value in the arguments, or commit with commitNow first.",
    in_code=find,
)
