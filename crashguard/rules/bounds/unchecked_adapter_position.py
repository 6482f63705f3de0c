from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.positions import ROW, negative_indexings
from crashguard.rules.shared.surroundings import entries, has_tested, method_name

_GETTERS = ("getAdapterPosition", "getBindingAdapterPosition", "getAbsoluteAdapterPosition", "getChildAdapterPosition")
_WHILE_VALID = ("onBindViewHolder", "onMove", "onSwiped")
_DECORATING = (
    "getItemOffsets",
    "onDraw",
    "onDrawOver",
    "onChildDraw",
    "clearView",
    "getMovementFlags",
    "onViewRecycled",
)


def find(code: Code) -> Iterator[Claim]:
    for use, absence in negative_indexings(code):
        call = absence.use
        if absence.kind != ROW or not call or has_tested(use, *_GETTERS):
            continue
        methods = {method_name(entry) for entry in entries(call)}
        if not methods.isdisjoint(_WHILE_VALID):
            continue
        said = f"The result of `{call.name}` is used as an index, and is -1"
        if method := next((name for name in _DECORATING if name in methods), None):
            yield use, f"{said} for a row that is leaving, which {method} is also given", WARNING
        elif removal := _removal(use):
            yield use, f"{said} while the row slides out after `{removal}`, when it can still be tapped", WARNING
        else:
            yield use, f"{said} from when the list changes until it is laid out", HINT


def _removal(use: Use) -> str:
    return next((name for name in ("notifyItemRemoved", "notifyItemRangeRemoved") if use.file.uses_named(name)), "")


RULE = Rule(
    name="unchecked-adapter-position",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A view holder's position is used as an index. It is -1 while the item is being removed or the list "
    "is rebound.",
    cure="Return early when it is RecyclerView.NO_POSITION.",
    in_code=find,
)
