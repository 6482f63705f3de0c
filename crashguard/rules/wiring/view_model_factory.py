from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import CONSTRUCTOR, line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import HINT, Claim, Place, Rule
from crashguard.rules.shared.fields import is_marked
from crashguard.rules.shared.life import life_of
from crashguard.rules.shared.stages import APPLICATION, VIEW_MODEL
from crashguard.rules.wiring.shared.routes import declares
from crashguard.rules.wiring.shared.view_models import requests
from crashguard.symbols import Member

_HANDLE = "androidx.lifecycle.SavedStateHandle"
_OWN_FACTORY = ("getDefaultViewModelProviderFactory", "defaultViewModelProviderFactory")


def find(code: Code) -> Iterator[Claim]:
    program = code.program
    for call, model, is_own in requests(code):
        known, constructors = program.find_class(model), program.constructors(model)
        if known and _needs_hilt_in_graph(code, call, known.name):
            yield (
                call,
                f"`{model.rpartition('.')[2]}` is a @HiltViewModel, so a destination needs hiltViewModel",
            )
        if not known or known.annotations or not known.modifiers.isdisjoint(("abstract", "sealed")):
            continue
        marks = {each.name for constructor in constructors for each in constructor.annotations}
        if "ViewModelInject" in marks or any(_is_usable(code, model, each) for each in constructors):
            continue
        is_hilts = call.name == "hiltViewModel" or is_marked(life_of(code, call.scope.owner), "AndroidEntryPoint")
        if not is_hilts and not program.is_known(call.scope.owner) and call.scope.owner:
            continue
        if code.context.app.search(_OWN_FACTORY):
            continue
        name = model.rpartition(".")[2]
        if "Inject" in marks and is_hilts:
            yield call, f"`{name}` has an injected constructor, but no @HiltViewModel"
        elif is_own and (call.name != "viewModel" or not _is_made_by_hand(code, name)):
            yield call, f"`{name}` has constructor parameters, and is asked for without a factory"
        elif not _is_made_by_hand(code, name):
            yield call, f"`{name}` has constructor parameters, and is asked for without a factory", HINT


def _needs_hilt_in_graph(code: Code, call: Use, model: str) -> bool:
    """A back stack entry has the default factory, whatever its activity has."""
    if call.name != "viewModel" or call.arguments or not any(declares(c) for scope in call.scope for c in scope.calls):
        return False
    is_usable = any(_is_usable(code, model, each) for each in code.program.constructors(model))
    return not is_usable and is_marked(life_of(code, model), "HiltViewModel")


def _is_usable(code: Code, model: str, constructor: Member) -> bool:
    """By the default factory."""
    parameters = constructor.parameters or ()
    if all(each.optional for each in parameters) or any(
        each.name == "JvmOverloads" for each in constructor.annotations
    ):
        return True
    types = [each.type.name for each in parameters]
    takes_application = code.program.is_a(model, "androidx.lifecycle.AndroidViewModel")
    return types in ([[APPLICATION], [APPLICATION, _HANDLE]] if takes_application else [[_HANDLE]])


def _is_made_by_hand(code: Code, name: str) -> bool:
    """As in a factory, with which another screen may have asked first."""
    flows = map(code.flow.analysis.file, code.context.app.search([f"{name}("]))
    models = ((flow, code.flow.names.find_class(name, "") or "") for flow in flows)
    return any(flow.callers(each) for flow, model in models for each in code.program.declared(model, CONSTRUCTOR))


def changed_models(context: Context) -> Iterator[tuple[str, Place]]:
    """Those whose annotation or constructor the change touches."""
    for file in context.change.code_files:
        if not file.before.text:
            continue
        for name, tree in file.after.syntax.all_classes.items():
            heads = [each.lines for each in tree.definitions if each.member.name == CONSTRUCTOR]
            heads.append(range(tree.lines.start, line_of(tree.name_at) + 1))
            hunks = [hunk.new for hunk in file.hunks if any(hunk.new.start in head for head in heads)]
            if (
                hunks
                and tree.symbol.supertypes
                and not tree.symbol.annotations
                and context.app.program.is_a(context.app.flow(file.path).names.prefix + name, VIEW_MODEL)
            ):
                yield tree.symbol.name, (file.path, hunks[0].start)


RULE = Rule(
    name="view-model-factory",
    severity="warning",
    exception="RuntimeException (Cannot create an instance)",
    about="A view model whose constructor the default factory cannot call is asked for without a factory, and is "
    "not a @HiltViewModel.",
    cure="Pass a factory, or annotate the class with @HiltViewModel.",
    in_code=find,
    breaks=changed_models,
)
