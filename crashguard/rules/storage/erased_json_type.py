from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared import json_models
from crashguard.rules.shared.saved_types import simple

_RAW = ("java.util.List", "java.util.ArrayList", "java.util.Map", "java.util.HashMap", "java.util.Set")


def find(code: Code) -> Iterator[Claim]:
    for call in code.calls(json_models.GSON, "fromJson"):
        asked = json_models.asked_for(call)
        if asked and asked.name in _RAW and not asked.arguments:
            casts = (use.result.type for use in call.result.uses if use.name == "as")
            expected = (*casts, json_models.expected_of(call))
            if model := next((each for known in expected for each in json_models.named_in(code.program, known)), None):
                yield (
                    call,
                    f"Gson is asked for a bare `{simple(asked.name)}`, so it makes maps, not `{simple(model.name)}`",
                )
        elif asked and (variable := _erased(call, {each.name.lstrip("?") for each in (asked, *asked.arguments)})):
            yield call, f"The TypeToken names `{variable}`, which is erased, so Gson cannot tell what to make"


def _erased(call: Use, names: set[str]) -> str:
    function = call.function
    asking = call.arguments[-1].origin if call.arguments else None
    token = asking.receiver if asking and asking.name == "getType" else None
    # One that is handed in was made where the class is known.
    has_token = token and token.origin and token.origin.name == CONSTRUCTOR
    if not has_token or not function or "inline" in function.modifiers:
        return ""
    return next((each.name for each in function.type_parameters if each.name in names), "")


RULE = Rule(
    name="erased-json-type",
    severity="warning",
    exception="ClassCastException",
    about="Gson is asked for a collection without the class of its elements, or with a type variable in its place. It "
    "fills the collection with maps, and the first use of an element fails.",
    cure="Name the class in a TypeToken, or use TypeToken.getParameterized.",
    in_code=find,
)
