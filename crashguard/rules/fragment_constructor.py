import re
from collections.abc import Iterator

from crashguard.findings.code import Region
from crashguard.findings.context import FRAGMENTS, Context
from crashguard.findings.rule import Fault, Rule
from crashguard.source.scope import Scope

_DECLARATION = r"class |constructor|\bva[lr] \w+:|(?m:^[ \t]*+(?:public |private |protected )?[A-Z]\w*\()"
_LIKE_FRAGMENTS = ("Fragment", "FragmentCompat", "Dialog", "Sheet")
_NO_EMPTY = "has no public empty constructor"


def find(context: Context) -> Iterator[Fault]:
    for file in context.change.code_files:
        path, source = context.side(file)
        if "Fragment" not in source.code or not re.search(_DECLARATION, file.changed_text):
            continue
        for name, offset in source.class_names.items():
            scope = source.find_class(name)
            if (
                not scope
                or not scope.superclass.endswith(_LIKE_FRAGMENTS)
                or re.search("abstract |sealed ", scope.header)
            ):
                continue
            region = Region(context, path, source, scope.start, scope.end)
            problem = _kotlin_problem(region, scope) if region.is_kotlin else _java_problem(scope)
            if problem and context.is_a(source, scope, FRAGMENTS) and not _is_built_otherwise(context, name):
                yield Fault(name, f"{name} {problem}", ((path, source.line_at(offset)),))


def _java_problem(scope: Scope) -> str:
    if scope.parent and "static" not in scope.header:
        return "is an inner class"
    if "public" not in scope.header:
        return "is not public"
    declared = re.findall(rf"(?m)^[ \t]*+(?:@\w+ )*(public |protected |private )?{scope.name}\(\s*(\)?)", scope.text)
    return _NO_EMPTY if declared and ("public ", ")") not in declared else ""


def _kotlin_problem(region: Region, scope: Scope) -> str:
    if re.search(r"\binner\b", scope.header):
        return "is an inner class"
    if "class " not in scope.header:
        return "is an object"
    primary = region.spots(rf"class {scope.name}(?:<[^>]*>)?\s*(?:@\w+ )?(private )?(?:\w+ )?(?:constructor)?\(")
    secondary = re.findall(r"(?m)^[ \t]*+constructor\(\s*(\)?)", scope.text)
    if spot := next(primary, None):
        usable = not spot[1] and all("=" in rest for rest in re.split(r"\w ?: ", ",".join(spot.arguments))[1:])
    else:
        usable = not secondary
    return "" if usable or ")" in secondary else _NO_EMPTY


def _is_built_otherwise(context: Context, name: str) -> bool:
    """By a factory, or as a base class."""
    subclasses = [f"extends {name} ", f"extends {name}<", f": {name}(", f": {name}<"]
    return bool(context.app.search(["ragmentFactory", *subclasses]))


RULE = Rule(
    name="fragment-constructor",
    severity="error",
    exception="Fragment.InstantiationException or IllegalStateException",
    about="A fragment has no public constructor without arguments, so Android cannot make it again after a "
    "rotation or when the process restarts. One that is not public, or is an inner class, is refused as soon as "
    "it is added. An app with a FragmentFactory is left alone.",
    cure="Make it a public top-level or static class without constructor arguments, and pass values in its "
    "`arguments` Bundle.",
    in_app=find,
)
