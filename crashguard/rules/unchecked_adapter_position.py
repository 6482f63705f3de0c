from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule
from crashguard.rules.shared.positions import indexings

_GETTERS = ("getAdapterPosition", "getBindingAdapterPosition", "getAbsoluteAdapterPosition")


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls("androidx.recyclerview.widget.RecyclerView.ViewHolder", *_GETTERS):
        runs = next(scope for scope in call.scope if scope.member or (scope.kind == "lambda" and not scope.inline))
        if runs.member and runs.name == "onBindViewHolder":
            continue
        for use in indexings(call.result)[:1]:
            if not any(value.origin and value.origin.name in _GETTERS for value in use.tested()):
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
