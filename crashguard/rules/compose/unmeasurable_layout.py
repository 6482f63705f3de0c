from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.compose.shared.compose_layout import is_intrinsic, laid_out, layers
from crashguard.rules.shared import compose

_SUBCOMPOSED = (
    *("LazyColumn", "LazyRow", "LazyVerticalGrid", "LazyHorizontalGrid", "BoxWithConstraints", "SubcomposeLayout"),
    *("LazyVerticalStaggeredGrid", "LazyHorizontalStaggeredGrid", "TabRow", "ScrollableTabRow", *compose.PAGERS),
)


def find(code: Code) -> Iterator[Claim]:
    reported: set[Use] = set()
    for at, use, frame in laid_out(code, _SUBCOMPOSED):
        fixed: set[str] = set()  # a layer of a fixed size answers by itself
        for layer in layers(use, frame):
            if layer is None or layer.name in _SUBCOMPOSED or at in reported:
                break
            axis = "width" if layer.name == "DropdownMenu" else layer.name.lower().removeprefix("required")
            if layer.name == "DropdownMenu" or is_intrinsic(layer):
                if fixed.isdisjoint((axis, "size", "aspectratio")) and (
                    at is use or layer.function is not use.function
                ):
                    reported.add(at)
                    name = use.name if at is use else f"{use.name} in {at.name}"
                    yield (
                        at,
                        f"The `{name}` has no intrinsic size, and `{layer.name}` around it asks for one",
                    )
                break
            fixed.add("size" if axis == "matchparentsize" else axis)


RULE = Rule(
    name="unmeasurable-layout",
    severity="warning",
    exception="IllegalStateException",
    about="A lazy list, a pager, a tab row or BoxWithConstraints stands in a layout that is sized by IntrinsicSize, or "
    "in a DropdownMenu, which is. They compose their content while they are measured, and cannot tell a size before.",
    cure="Give it a fixed size, or use a plain Column or Row.",
    in_code=find,
)
