from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER, RESOURCE, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import ERROR, WARNING, Claim, Rule
from crashguard.rules.shared import compose
from crashguard.source.xml import elements

_BITMAP = "bitmap file"
_READS = {"painterResource": ("vector", _BITMAP), "vectorResource": ("vector",), "imageResource": (_BITMAP,)}


def find(code: Code) -> Iterator[Claim]:
    for call in compose.calls(code, *_READS):
        if call.is_caught("java.lang.IllegalArgumentException"):
            continue
        for at, resource in _given(call):
            kinds = _kinds(code.context, resource, code.path)
            if bad := sorted(kind for kind in kinds if kind not in _READS[call.name]):
                is_sure = len(bad) == len(kinds) or bad == ["adaptive-icon"]
                detail = f"`R.{resource.replace('/', '.')}` is a `{bad[0]}`, which {call.name} cannot load"
                yield at, detail, ERROR if is_sure and at is call else WARNING
                break


def _given(call: Use) -> Iterator[tuple[Use, str]]:
    """Each resource that it may load, with the call that names it."""
    for value in (each for argument in call.arguments for each in argument.defined.alternatives()):
        if value.form == RESOURCE:
            yield call, value.name
        elif value.form == PARAMETER and call.function and value.type_name == "int":
            for caller in call.file.callers(call.function):
                given = (caller.argument(value.name) or Value()).defined
                if given.form == RESOURCE and not compose.is_in_preview(caller):
                    yield caller, given.name


@remembered
def _kinds(context: Context, resource: str, user: str) -> set[str]:
    """The root tag of each variant."""
    kind, _, name = resource.partition("/")
    found = set()
    for path in context.app.all_named(name):
        folder = f"/{path}".split("/")[-2]
        if folder.partition("-")[0] == kind and context.app.project.ship_together(user, path):
            parsed = elements(context.app.source(path)) if path.endswith(".xml") else None
            found |= {parsed[0].tag} if parsed else set() if path.endswith(".xml") else {_BITMAP}
    return found


RULE = Rule(
    name="unsupported-drawable",
    severity="error",
    exception="IllegalArgumentException",
    about="Compose is asked to load a shape, a selector, a layer list or an adaptive icon. It reads only vectors and "
    "bitmap files.",
    cure="Use a vector or a bitmap, or load the Drawable and convert it.",
    in_code=find,
    source="androidx.compose.ui.res.painterResource, in loadVectorResource",
)
