from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import CONSTRUCTOR, line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import ERROR, HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.shared import mentions
from crashguard.rules.shared.lifecycle import FRAGMENTS
from crashguard.symbols import Class, Member

_INNER = "is an inner class"
_CLOSING = ("dismiss", "dismissAllowingStateLoss")


def find(code: Code) -> Iterator[Claim]:
    for name, tree in code.classes.items():
        if not tree.symbol.modifiers.isdisjoint(("abstract", "sealed")) or not code.program.is_a(name, *FRAGMENTS):
            continue
        refusal = _refusal(code, name, tree.symbol)
        problem = refusal or _no_constructor(code, name, tree.symbol)
        if problem and not _is_extended(code, name, tree.symbol):
            severity = _when_added(code, name, refusal) if refusal else _when_remade(code, name)
            yield line_of(tree.name_at), f"`{tree.symbol.name}` {problem}", severity
    for function in code.functions:
        for scope in function.scopes:
            made = scope.value.origin if scope.kind == "object" and scope.value else None
            if made and code.program.is_a(scope.owner, *FRAGMENTS):
                yield made, "A fragment is an anonymous class"


def _when_added(code: Code, name: str, refusal: str) -> Severity:
    """An inner class that its own file never makes is not in use yet."""
    if refusal != _INNER:
        return ERROR
    functions = code.flow.syntax.words.naming(name.rpartition(".")[2])
    made = (use.result.type_name for index in functions for use in code.flow.named_in(index, CONSTRUCTOR))
    return ERROR if name in made else WARNING


def _when_remade(code: Code, name: str) -> Severity:
    """Android makes one that XML names at once, and any other only if it is there when its activity is made again."""
    app, simple = code.context.app, name.rpartition(".")[2]
    if any(mentions.spells_class(source, simple) for _, source in app.sources(app.users([simple], (".xml",)))):
        return ERROR
    for path in {home.path for owner in code.program.ancestors(name) if (home := code.program.home_of(owner))}:
        uses = (use for use in Code(code.context, path).named("setRetainInstance", *_CLOSING) if use.is_on_this)
        if any(code.program.is_a(name, use.scope.owner) and _avoids_remaking(use) for use in uses):
            return HINT
    return WARNING


def _avoids_remaking(use: Use) -> bool:
    if use.name in _CLOSING:
        return use.function is not None and use.function.name == "onPause"
    return any(value.constant is True for value in use.arguments)


def _refusal(code: Code, name: str, symbol: Class) -> str:
    """Why a transaction does not take it."""
    if code.is_kotlin:
        is_inner, is_public = "inner" in symbol.modifiers, "private" not in symbol.modifiers
    else:
        outer = code.flow.syntax.all_classes.get(name[len(code.flow.names.prefix) :].rpartition(".")[0])
        if outer and outer.symbol.kind == "interface":
            return ""
        is_inner, is_public = bool(outer) and "static" not in symbol.modifiers, "public" in symbol.modifiers
    return _INNER if is_inner else "" if is_public else "is not public"


def _no_constructor(code: Code, name: str, symbol: Class) -> str:
    declared = code.program.declared(name, CONSTRUCTOR)
    is_generated = any(annotation.name == "NoArgsConstructor" for annotation in symbol.annotations)
    if symbol.kind != "object" and (not declared or is_generated or any(_is_usable(code, each) for each in declared)):
        return ""
    if code.context.app.search(["FragmentFactory", "fragmentFactory"]):
        return ""
    return "is an object" if symbol.kind == "object" else "has no public empty constructor"


def _is_usable(code: Code, constructor: Member) -> bool:
    modifiers, parameters = constructor.modifiers, constructor.parameters or ()
    if not code.is_kotlin:
        return "public" in modifiers and not parameters
    has_overloads = "primary" in modifiers or any(each.name == "JvmOverloads" for each in constructor.annotations)
    takes_nothing = all(has_overloads and parameter.optional for parameter in parameters)
    return takes_nothing and modifiers.isdisjoint(("private", "protected"))


def _is_extended(code: Code, name: str, symbol: Class) -> bool:
    """A base class need not be one that Android can make."""
    if "final" in symbol.modifiers or (code.is_kotlin and "open" not in symbol.modifiers):
        return False
    files = map(code.program.names, code.context.app.search([symbol.name]))
    others = (file.prefix + each for file in files for each in file.summary.classes)
    return any(other != name and code.program.is_a(other, name) for other in others)


RULE = Rule(
    name="fragment-constructor",
    severity="error",
    exception="Fragment.InstantiationException or IllegalStateException",
    about="A fragment has no public constructor without arguments, so Android cannot make it again after a "
    "rotation or when the process restarts: a warning, unless XML names it. One that is not public, or is an inner "
    "class, is refused as soon as it is added. An app with a FragmentFactory is left alone.",
    cure="Make it a public top-level or static class without constructor arguments, and pass values in its "
    "`arguments` Bundle.",
    in_code=find,
    source="android.app.Fragment.instantiate and BackStackRecord.doAddOp",
)
