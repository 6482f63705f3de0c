from collections.abc import Iterator

from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.positions import ROW, negative_indexings
from crashguard.rules.shared.surroundings import entries, has_tested, method_name, running_scope

_GETTERS = ("getAdapterPosition", "getBindingAdapterPosition", "getAbsoluteAdapterPosition", "getChildAdapterPosition")
_WHILE_VALID = ("onBindViewHolder", "onMove", "onSwiped")
_DECORATING = ("getItemOffsets", "onDraw", "onDrawOver", "onViewRecycled")
_REMOVALS = ("notifyItemRemoved", "notifyItemRangeRemoved")
_DRAGGING = ("onChildDraw", "clearView", "getMovementFlags")  # a row leaves under these only if it is swiped away


def find(code: Code) -> Iterator[Claim]:
    for use, absence in negative_indexings(code):
        call = absence.use
        if absence.kind != ROW or not call or has_tested(use, *_GETTERS):
            continue
        methods = {method_name(entry) for entry in entries(call)}
        if not methods.isdisjoint(_WHILE_VALID):
            continue
        said = f"The result of `{call.name}` is used as an index, and is -1"
        if method := next((name for name in (*_DECORATING, *_if_swiped(code)) if name in methods), None):
            yield use, f"{said} for a row that is leaving, which {method} is also given", WARNING
        elif removal := _removal(use):
            yield use, f"{said} while the row slides out after `{removal}`, when it can still be tapped", WARNING
        else:
            yield use, f"{said} from when the list changes until it is laid out", HINT


def _if_swiped(code: Code) -> tuple[str, ...]:
    swipes = (i for i, (_, each) in enumerate(code.flow.syntax.all_definitions) if each.member.name == "onSwiped")
    return _DRAGGING if any(use.kind == CALL for i in swipes for use in code.flow.function(i).uses) else ()


def _removal(use: Use) -> str:
    """One that the same tap causes at once, so that a second tap meets the row that is leaving."""
    tap = running_scope(use)
    is_on_row = tap.name in ("onClick", "setOnClickListener") and len(tap.parameters) < 2  # a dialog or a menu closes
    removals = (each for name in _REMOVALS if is_on_row for each in use.file.uses_named(name))
    return next((each.name for each in removals if any(running_scope(way) is tap for way in entries(each))), "")


RULE = Rule(
    name="unchecked-adapter-position",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A view holder's position is used as an index. It is -1 while the item is being removed or the list "
    "is rebound.",
    cure="Return early when it is RecyclerView.NO_POSITION.",
    in_code=find,
)
