from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import ERROR, WARNING, Claim, Place, Rule
from crashguard.rules.compose.shared.compose_layout import Frame, laid_out, layers, newly_exposed
from crashguard.rules.shared import compose

_HEIGHT, _WIDTH = "height", "width"
_SCROLLS = {
    **dict.fromkeys(("verticalScroll", "LazyColumn", "LazyVerticalGrid", "LazyVerticalStaggeredGrid"), _HEIGHT),
    **dict.fromkeys(("horizontalScroll", "LazyRow", "LazyHorizontalGrid", "LazyHorizontalStaggeredGrid"), _WIDTH),
    "VerticalPager": _HEIGHT,
    "HorizontalPager": _WIDTH,
}
_BOTH = ("size", "requiredSize", "aspectRatio", "fillParentMaxSize", "matchParentSize")


def find(code: Code) -> Iterator[Claim]:
    reported: set[Use] = set()
    for at, use, frame in laid_out(code, (*_SCROLLS, "Scaffold")):
        is_grid = use.name.endswith("Grid")  # it divides its other dimension among its cells
        for axis in (_HEIGHT, _WIDTH) if is_grid else (_SCROLLS.get(use.name, _HEIGHT),):
            passed = _passed(use, frame, axis)
            if not passed or not (outer := passed[-1]) or not _frees(outer, axis) or at in reported:
                continue
            if at is not use and outer.file is use.file and outer.function is use.function:
                continue  # a fault of the callee alone
            reported.add(at)
            name = use.name if at is use else f"{use.name} in {at.name}"
            is_plain = at is use and all(each and each.function is use.function for each in passed)
            is_sure = is_plain and use.name in _SCROLLS and not any(map(_takes_callers_modifier, [use, *passed[:-1]]))
            detail = f"The `{name}` has no maximum {axis}, and `{outer.name}` around it offers an infinite one"
            yield at, detail, ERROR if is_sure else WARNING


def _passed(use: Use, frame: Frame | None, axis: str) -> list[Use | None]:
    """The layers around it, up to the first that decides how much room there is."""
    found = []
    for layer in layers(use, frame):
        found.append(layer)
        if layer is None or _frees(layer, axis) or _bounds(layer, axis):
            break
    return found


def _frees(layer: Use, axis: str) -> bool:
    if layer.name == "DropdownMenu":
        return axis == _HEIGHT
    return _SCROLLS.get(layer.name) == axis and layer.name not in compose.PAGERS


def _bounds(layer: Use, axis: str) -> bool:
    name, title = layer.name, axis.title()
    if name == "weight":
        return not layer.is_on(f"{compose.PACKAGE}foundation.layout.{'Row' if axis == _HEIGHT else 'Column'}Scope")
    if name in (f"{axis}In", f"required{title}In", "sizeIn", "requiredSizeIn"):
        return bool(layer.argument("max") or layer.argument(f"max{title}"))
    if layer.member is None and name.endswith((title, "Size")) and not name.startswith(("fillMax", "wrapContent")):
        return True
    return name in (*_BOTH, axis, f"required{title}", f"fillParentMax{title}") or _SCROLLS.get(name) == axis


def _takes_callers_modifier(use: Use | None) -> bool:
    inputs = use.inputs if use else ()
    return any(each.form == PARAMETER and each.type_name == compose.MODIFIER for each in inputs)


def _is_exposed(use: Use) -> bool:
    axis = _SCROLLS[use.name]
    return all(each and not _frees(each, axis) and not _bounds(each, axis) for each in _passed(use, None, axis))


def breaks(context: Context) -> Iterator[tuple[str, Place]]:
    return newly_exposed(context, _is_exposed, *_SCROLLS)


RULE = Rule(
    name="unbounded-scrollable",
    severity="error",
    exception="IllegalStateException",
    about="A lazy list, a pager, a scrolling layout or a Scaffold stands within a layout that scrolls the same way, "
    "with nothing between them to limit its size.",
    cure="Make it one lazy list, or give the inner one a maximum size.",
    in_code=find,
    breaks=breaks,
    source="androidx.compose.foundation.checkScrollableContainerConstraints",
)
