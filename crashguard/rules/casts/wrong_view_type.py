from collections.abc import Iterator

from crashguard.code.flow.base import NEED
from crashguard.code.flow.use import CAST, WRITE, Use
from crashguard.code.names.view_binding import layout_of
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import ERROR, WARNING, Claim, Rule, Severity
from crashguard.rules.shared.casts import cannot_be, is_unchecked, simple
from crashguard.rules.shared.configurations import may_depend_on_configuration
from crashguard.rules.shared.inflation import (
    LOOKUPS,
    UNKNOWN,
    layouts_of,
    named_layouts,
    resource,
    sought,
    views_behind,
)
from crashguard.rules.shared.layouts import View, class_of, inflated_as, views
from crashguard.source.paths import stem_of

_VIEW = "android.view.View"
_REPARENTING = (
    "com.google.android.material.textfield.TextInputLayout",
    "com.google.android.material.search.SearchView",
)


def find(code: Code) -> Iterator[Claim]:
    bound = [cast.receiver.origin for cast in code.named("as") if cast.receiver and cast.receiver.origin]
    bound = [read for read in bound if read.member and layout_of(read.member.owner)]
    for lookup in [*filter(sought, code.named(*LOOKUPS)), *bound]:
        if taken := next(((use, name) for use, name in _taken_as(code, lookup) if name not in ("", _VIEW)), None):
            yield from _check_view(code, lookup, *taken)
    for cast in code.named("as"):
        getter = cast.receiver.origin if cast.receiver else None
        if getter and getter.name in ("getLayoutParams", "getParent") and is_unchecked(cast):
            yield from _check_parent(code, getter, cast, cast.result.type_name)
    for setter in code.calls(_VIEW, "setLayoutParams"):
        if (made := setter.arguments[0].origin if setter.arguments else None) and made.name == CONSTRUCTOR:
            yield from _check_parent(code, setter, setter, made.result.type_name)


def _taken_as(code: Code, lookup: Use) -> Iterator[tuple[Use, str]]:
    """A cast may be written out, or follow from a type argument or from the type of a variable."""
    result, holder = lookup.result, lookup.function
    if lookup.name in LOOKUPS:
        yield lookup, result.type_name
    uses = [each for each in result.uses if each.kind != NEED]
    for use in uses[:1]:
        if use.kind == CAST:
            yield use, use.result.type_name if is_unchecked(use) else ""
        elif use.kind == WRITE and use.member and use.member.type and use.arguments[0].key == result.key:
            yield use, use.member.type.name
        else:
            yield from ((lookup, each.type_name) for each in use.inputs if each.key == result.key)
    if not uses and holder and holder.type and lookup.scope.name == "lazy":
        yield lookup, holder.type.name
    elif not uses and holder and holder.type:
        given = code.flow.analysis.result_of(holder)
        if given and given.origin and given.origin.name in LOOKUPS and given.origin.line == lookup.line:
            yield lookup, holder.type.name


def _check_view(code: Code, lookup: Use, use: Use, target: str) -> Iterator[Claim]:
    def is_wrong(view: View) -> bool:
        actual = class_of(code.program, view.tag)
        return all(cannot_be(code.program, name, target) for name in (actual, *inflated_as(view.tag)))

    # Most lookups are right for every layout that the file names, which spares working out which one it is.
    named, wanted = _named(code, sought(lookup)), sought(lookup)
    if (named and not any(map(is_wrong, named))) or not code.program.is_a(target, _VIEW):
        return
    tier: Severity = ERROR
    found = views_behind(code, lookup.result)
    if not found and named and all(map(is_wrong, named)) and not _is_given_in_code(code, wanted):
        holders = {stem_of(path) for path in code.context.app.users([f'id/{wanted}"'], (".xml",)) if "/layout" in path}
        found = [view for name in sorted(holders) for view in views(code.context.app, name) if view.id == wanted]
        found, tier = found if all(map(is_wrong, found)) else [], WARNING
    wrong = [view for view in found if is_wrong(view)]
    if wrong and len(wrong) < len(found):
        layouts = layouts_of(code, lookup.receiver, lookup) - {UNKNOWN} if lookup.receiver and wanted else set()
        is_twice = any(view.path == wrong[0].path for view in found if view not in wrong)
        if len(layouts) > 1 or is_twice or _is_mixed(found) or may_depend_on_configuration(use):
            return
        tier = WARNING
    if wrong and not use.is_caught("java.lang.ClassCastException"):
        view = wrong[0]
        yield (
            use,
            f"`{view.id}` has the class `{simple(view.tag)}` in `{view.place}`, and is cast to `{simple(target)}`",
            tier,
        )


def _is_given_in_code(code: Code, wanted: str) -> bool:
    return any(resource(each, "id") == wanted for use in code.flow.uses_named("setId") for each in use.arguments)


def _is_mixed(found: list[View]) -> bool:
    """Whether several included layouts have the id, and not several variants of one."""
    return len({stem_of(view.path) for view in found}) > 1


def _named(code: Code, wanted: str) -> list[View]:
    return [
        view
        for layout in named_layouts(code, code.path)
        for view in views(code.context.app, layout)
        if wanted and view.id == wanted
    ]


def _check_parent(code: Code, call: Use, use: Use, target: str) -> Iterator[Claim]:
    program = code.program
    if target.startswith("android.view.View") and call is not use:
        return
    found = views_behind(code, call.receiver) if call.receiver and call.is_on(_VIEW) else []
    parents = [class_of(program, view.parent) for view in found]
    if not parents or any(not name or program.home_of(name) or program.is_a(name, *_REPARENTING) for name in parents):
        return
    held = (
        parents if call.name == "getParent" else [program.nested_class(name, "LayoutParams") or "" for name in parents]
    )
    pairs = [(target, name) if call is use else (name, target) for name in held]
    if all(cannot_be(program, *pair) for pair in pairs) and not code.flow.uses_named("removeView"):
        what = (
            "is given" if call is use else "its parent is taken as" if call.name == "getParent" else "is taken to have"
        )
        name = ".".join(part for part in target.split(".") if part[:1].isupper())
        yield (
            use,
            f"`{found[0].id}` lies in a `{simple(parents[0])}` in `{found[0].place}`, and {what} `{name}`",
            WARNING,
        )


RULE = Rule(
    name="wrong-view-type",
    severity="error",
    exception="ClassCastException",
    about="A view is taken as a class that its tag in the layout is not, or its parent or layout parameters as those "
    "of another kind of group.",
    cure="Use the class that the layout has.",
    in_code=find,
    source="The Java Language Specification, 5.1.6.3: a narrowing reference conversion is checked at run time",
)
