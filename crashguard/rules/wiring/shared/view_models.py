"""Where a view model is asked for without a factory."""

from collections.abc import Iterator
from typing import NamedTuple

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.rules.shared.stages import VIEW_MODEL
from crashguard.rules.wiring.shared.type_arguments import class_asked_for

_PROVIDERS = ("androidx.lifecycle.ViewModelProvider", "androidx.lifecycle.ViewModelProviders")
_OWNERS = ("", "ownerProducer", "viewModelStoreOwner", "key", "modelClass")


class Request(NamedTuple):
    call: Use
    model: str
    is_own: bool  # the screen that asks also keeps it, so nobody else can have made it first


def requests(code: Code) -> Iterator[Request]:
    for call in code.named("viewModels", "activityViewModels", "viewModel", "hiltViewModel", "get"):
        is_own = _from_provider(call) if call.name == "get" else _from_function(code, call)
        if (
            is_own is not None
            and code.program.is_a(model := class_asked_for(call) or "?", VIEW_MODEL)
            and code.program.home_of(model)
        ):
            yield Request(call, model, is_own)


def _from_provider(call: Use) -> bool | None:
    made = call.receiver.origin if call.receiver else None
    if (
        made
        and made.name in (CONSTRUCTOR, "of")
        and len(made.arguments) == 1
        and (made.is_on(*_PROVIDERS) or (made.receiver and made.receiver.name in _PROVIDERS))
    ):
        return made.arguments[0].form == "this"
    return None


def _from_function(code: Code, call: Use) -> bool | None:
    homes = [call.member.owner] if call.member else code.flow.names.imports.get(call.name, [])
    if call.kind != "call" or not any(home.startswith("androidx.") for home in homes):
        return None
    labels = call.labels or [""] * len(call.arguments)
    if any(label not in _OWNERS for label in labels) or labels.count("") > (call.name.endswith("Model")):
        return None
    if call.name == "viewModels" and len(labels) > 1:
        return None
    return call.name != "activityViewModels" and all(label == "key" for label in labels)
