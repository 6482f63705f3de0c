from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.positions import indexings
from crashguard.rules.shared.surroundings import has_tested, method_name

_GETTERS = ("getAdapterPosition", "getBindingAdapterPosition", "getAbsoluteAdapterPosition")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls("androidx.recyclerview.widget.RecyclerView.ViewHolder", *_GETTERS):
        if method_name(call) == "onBindViewHolder":
            continue
        for use in indexings(call.result)[:1]:
            if not has_tested(use, *_GETTERS):
                yield use, f"The result of `{call.name}` is used as an index, and can be -1"


RULE = Rule(
    name="unchecked-adapter-position",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A view holder's position is used as an index. It is -1 while the item is being removed or the list "
    "is rebound.",
    cure="Return early when it is RecyclerView.NO_POSITION.",
    in_code=find,
)
