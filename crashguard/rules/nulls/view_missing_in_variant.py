from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import RESOURCE
from crashguard.code.names.view_binding import field_name, layout_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.nulls.shared.passed_on import first_throw
from crashguard.rules.shared import mentions
from crashguard.rules.shared.configurations import may_depend_on_configuration
from crashguard.rules.shared.inflation import named_layouts
from crashguard.rules.shared.layouts import variants
from crashguard.source.app import App
from crashguard.source.paths import stem_of
from crashguard.source.xml import elements

_ALWAYS_RUN = ("onCreate", "onCreateView", "onViewCreated", "onStart", "onResume", "onFinishInflate")
_Lack = tuple[str, str]  # a variant, and the id that it does not have


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for use, lack in _misses(code):
        if stem_of(lack[0]) not in _edited(code.context.latest):
            yield use, _detail(*lack)


def across(context: Context) -> Iterator[Fault]:
    """A layout changes under code that may stay as it is."""
    edited = _edited(context.latest)
    varied = [name for name in edited if len(variants(context.app, name)) > 1 and _views(context.app, name)[0]]
    words = [word for name in varied for word in mentions.spellings(f"layout/{name}")]
    for path in context.app.users([*words, *(f"{field_name('_' + name)}Binding" for name in varied)]):
        for use, (variant, view) in _misses(Code(context, path)):
            if stem_of(variant) in edited:
                places = ((path, use.line), *context.mentions(f'id/{view}"'), (variant, 0))
                yield Fault(f"{variant}#{view}", _detail(variant, view), places)


def _detail(variant: str, view: str) -> str:
    return f"{'/'.join(variant.split('/')[-2:])} has no view `{view}`"


@remembered
def _edited(context: Context) -> set[str]:
    layouts = [file for file in context.changed("resource") if "/layout" in file.path]
    new = [file.path for file in context.change.diff.listed if not file.old_blob and "/layout" in file.path]
    return {stem_of(path) for path in (*new, *(file.path for file in layouts if "id/" in file.changed_text))}


def _misses(code: Code) -> Iterator[tuple[Use, _Lack]]:
    app, layouts = code.context.app, None
    for lookup in code.uses:
        member, lack = lookup.member, None
        if lookup.name == "findViewById" and lookup.arguments and lookup.arguments[0].defined.form == RESOURCE:
            if layouts is None:
                names = named_layouts(code, code.path)
                is_varied = any(len(variants(app, name)) > 1 for name in names)
                layouts = [_views(app, name) for name in names] if is_varied else []
            view = field_name(lookup.arguments[0].defined.name.partition("/")[2])
            if not any(view in everywhere for _, everywhere in layouts):
                lack = next((lacking[view] for lacking, _ in layouts if view in lacking), None)
        elif member and member.type and member.type.nullable and (layout := layout_of(member.owner)):
            lack = _views(app, layout)[0].get(member.name)
        if lack and (use := first_throw(lookup.result)) and _always_runs(use):
            yield use, lack


def _always_runs(use: Use, depth: int = 2) -> bool:
    """Any other function may be chosen by the configuration, as a class for each orientation is."""
    member = use.function
    if not member or may_depend_on_configuration(use):
        return False
    if member.name in _ALWAYS_RUN:
        return True
    return depth > 0 and any(_always_runs(caller, depth - 1) for caller in use.file.callers(member))


def _views(app: App, layout: str) -> tuple[dict[str, _Lack], set[str]]:
    """By the name of its field in a binding: each view that some variant lacks, and those that all have."""
    paths = variants(app, layout)
    # The same name in another module or flavour is another layout.
    paths = [path for path in paths if path.split("/layout")[0] == paths[0].split("/layout")[0]]
    ids = {path: _ids(app, path, {layout}) for path in paths}
    lacking, everywhere = {}, set()
    for view in set().union(*ids.values()):
        if without := [path for path in ids if view not in ids[path] and elements(app.source(path))]:
            lacking[field_name(view)] = (without[0], view)
        else:
            everywhere.add(field_name(view))
    return lacking, everywhere


def _ids(app: App, path: str, seen: set[str]) -> set[str]:
    ids = set()
    for element in elements(app.source(path)) or ():
        attributes = element.attributes
        ids |= {attributes[key].rpartition("/")[2] for key in ("android:id", "android:inflatedId") if key in attributes}
        layout = attributes.get("layout", attributes.get("android:layout", "")).rpartition("/")[2]
        if layout and layout not in seen:
            seen.add(layout)
            ids.update(*(_ids(app, included, seen) for included in variants(app, layout)))
    return ids


RULE = Rule(
    name="view-missing-in-variant",
    severity="error",
    exception="NullPointerException",
    about="Code uses a view without a null check, and one variant of the layout (landscape, tablet, night) does"
    " not have it.",
    cure="Add the view to that variant, or check it for null.",
    in_code=find,
    in_app=across,
)
