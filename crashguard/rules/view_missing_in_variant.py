import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.source.file import Source
from crashguard.source.paths import stem_of

_LOOKUP = r"\bfindViewById(?:<[\w.]+>)?\((?=R\.id\.(\w+)\))|\b\w*[bB]inding\.(\w+)(?=!!|\.\w)"
_ALWAYS_RUN = ("onCreate", "onViewCreated", "onStart", "onResume")


def find(context: Context) -> Iterator[Fault]:
    layouts = [file for file in context.changed("resource") if "/layout" in file.path]
    edited = {stem_of(file.path) for file in layouts if "id/" in file.changed_text or not file.before.text}
    varied = [name for name in edited if len(_variants(context, name)) > 1]
    users = context.app.search([word for name in varied for word in (f"R.layout.{name}", f"{_camel(name, 0)}Binding")])
    looks_up = [
        file for file in context.change.code_files if re.search(r"findViewById|inding\.|null", file.changed_text)
    ]
    for path, source in context.app.sources(sorted({*users, *(context.side(file)[0] for file in looks_up)})):
        if lacking := _lacking(context, source):
            for spot in Region.whole(context, path, source).spots(_LOOKUP):
                view = _camel(spot[1], 1) if spot[1] else spot[2]
                if view in lacking and _is_unguarded(spot, view):
                    variant, name = lacking[view]
                    places = ((path, spot.line), *context.mentions(f"id/{name}"), (variant, 0))
                    yield Fault(f"{variant}#{name}", f"{'/'.join(variant.split('/')[-2:])} has no view {name}", places)


def _camel(name: str, skip: int) -> str:
    parts = name.split("_")
    return "".join(parts[:skip] + [part[:1].upper() + part[1:] for part in parts[skip:]])


def _variants(context: Context, layout: str) -> list[str]:
    return [path for path in context.app.named(layout, ".xml") if "/layout" in path]


def _ids(context: Context, path: str, seen: frozenset[str] = frozenset()) -> set[str]:
    code = context.app.source(path).code
    ids = set(re.findall(r'android:id="@\+?id/(\w+)"', code))
    for layout in set(re.findall(r'layout="@layout/(\w+)"', code)) - seen:
        for included in _variants(context, layout):
            ids |= _ids(context, included, seen | {layout})
    return ids


def _lacking(context: Context, source: Source) -> dict[str, tuple[str, str]]:
    """For the ids that the file's layouts have in some variants only: a variant without it, and the id."""
    bindings = (re.sub(r"\B([A-Z])", r"_\1", name[:-7]).lower() for name in source.imports if name.endswith("Binding"))
    layouts = [_variants(context, name) for name in sorted({*re.findall(r"R\.layout\.(\w+)", source.code), *bindings})]
    lacking, everywhere = {}, set()
    for variants in layouts if any(len(variants) > 1 for variants in layouts) else ():
        # The same name in another module or flavour is another layout.
        ids = {
            path: _ids(context, path)
            for path in variants
            if path.split("/layout")[0] == variants[0].split("/layout")[0]
        }
        for name in set().union(*ids.values()):
            if without := [path for path in ids if name not in ids[path]]:
                lacking[_camel(name, 1)] = (without[0], name)
            else:
                everywhere.add(_camel(name, 1))
    return {view: found for view, found in lacking.items() if view not in everywhere}


def _is_unguarded(spot: Spot, view: str) -> bool:
    """Any condition around the use may be a test of the configuration, and so may an early return."""
    variable = re.search(r"(\w+) = (?:\(\w+\) ?)?[\w.()]*$", spot.before[-120:]) if spot[1] else None
    name = variable[1] if variable else view
    declared_nullable = re.search(r"\w\?\s*=\s*[\w.]*$", spot.before[-80:])
    if declared_nullable or re.search(rf"\b{name}(?: [!=]= null|\?)", spot.source.code):
        return False
    first_use = spot.end + max(0, spot.after.find(f"{name}.")) if variable else spot.start
    is_conditional = any(scope.kind in ("if", "switch", "try") for scope in spot.source.scopes_at(first_use))
    if is_conditional or spot.follows(r"\breturn\b"):
        return False
    return spot.is_dereferenced() if spot[1] else spot.function_name.startswith(_ALWAYS_RUN)


RULE = Rule(
    name="view-missing-in-variant",
    severity="error",
    exception="NullPointerException",
    about="Code uses a view without a null check, and one variant of the layout (landscape, tablet, night) does"
    " not have it.",
    cure="Add the view to that variant, or check it for null.",
    in_app=find,
)
