"""The smells of classes and methods that take more than their text to see."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from crashguard.appq.forecast.code.links import Links
from crashguard.appq.forecast.code.units import Field, Smell, Unit
from crashguard.appq.forecast.metrics.units import total
from crashguard.appq.forecast.smell_kinds import KINDS

_MOST_PUBLIC_METHODS, _MOST_METHODS, _MOST_PATHS = 20, 30, 100
_MEANT_AS_DATA = frozenset(("data", "sealed", "value", "object"))
_NOT_OPEN_TO_WRITES = frozenset(("final", "const", "guarded", "override"))


def class_smells(unit: Unit, links: Links) -> Iterator[Smell]:
    found = [smell for method in unit.methods for smell in _of_method(method, links)]
    if unit.declared.kind in ("class", "interface"):
        found += [*_of_members(unit, links), *_of_hierarchy(unit, links)]
    return (smell for smell in found if smell.amount >= KINDS[smell.kind].least)


def _of_method(method: Unit, links: Links) -> Iterator[Smell]:
    yield method.smell("complex_method", method.counts["wmc"])
    yield method.smell("long_method", method.counts["loc"])
    yield method.smell("long_parameter_list", method.declared.parameters)
    tested = {found for name in method.tested_types if (found := links.app.find(name, method.file))}
    # Testing the cases of a sealed type is how such a type is meant to be used.
    lineages = [set(links.app.lineage(unit)) for unit in tested]
    lineages = [one for one in lineages if not any("sealed" in unit.declared.modifiers for unit in one)]
    related = {
        n for pair in combinations(range(len(lineages)), 2) if lineages[pair[0]] & lineages[pair[1]] for n in pair
    }
    yield method.smell("unexploited_encapsulation", len(related))
    yield method.smell("missing_hierarchy", len(lineages) - len(related))


def _of_members(unit: Unit, links: Links) -> Iterator[Smell]:
    declared, methods = unit.declared, _methods(unit)
    public = [method for method in methods if "public" in method.declared.modifiers]
    paths = total(unit, "wmc")
    if len(public) >= _MOST_PUBLIC_METHODS or len(methods) >= _MOST_METHODS or paths >= _MOST_PATHS:
        yield unit.smell("insufficient_modularization", paths)
    if len(public) == 1 and not declared.supertypes:
        yield unit.smell("imperative_abstraction", public[0].counts["loc"])
    writable = [field for field in unit.fields if not field.modifiers & _NOT_OPEN_TO_WRITES]
    if exposed := [field.line for field in writable if "public" in field.modifiers]:
        yield unit.smell("deficient_encapsulation", len(exposed), exposed[0])
    has_children = bool(links.app.hierarchy.pred[unit])
    if not unit.members and not declared.supertypes and not declared.modifiers & _MEANT_AS_DATA:
        yield unit.smell("broken_modularization", sum("static" not in field.modifiers for field in unit.fields))
        if not unit.fields and not has_children:
            yield unit.smell("unnecessary_abstraction")
    is_abstract = declared.kind == "interface" or "abstract" in declared.modifiers
    if is_abstract and not has_children and not links.users.get(unit) and not links.app.has_twin(unit):
        yield unit.smell("unutilized_abstraction")


def _of_hierarchy(unit: Unit, links: Links) -> Iterator[Smell]:
    parents, ancestors = list(links.app.hierarchy[unit]), links.app.lineage(unit)[1:]
    if any(parent in links.app.lineage(other)[1:] for parent in parents for other in parents if other is not parent):
        yield unit.smell("multipath_hierarchy")
    own = {_signature(method): method for method in _methods(unit)}
    inherited = {_signature(method): method for ancestor in reversed(ancestors) for method in _methods(ancestor)}
    for signature, method in own.items():
        refuses = method.declared.body in ("empty", "throws")
        if refuses and signature in inherited and inherited[signature].declared.body in ("block", "expression"):
            yield method.smell("rebellious_hierarchy")
    # Where the line of ancestors ends in a library, its methods may be the ones that are overridden.
    all_known = all(len(links.app.hierarchy[one]) == one.declared.supertypes for one in ancestors)
    has_parent = any(
        parent.declared.kind == "class" and "sealed" not in parent.declared.modifiers for parent in parents
    )
    overriding = own.keys() | _accessors(field for field in unit.fields if "override" in field.modifiers)
    properties = (field for one in ancestors if one.file.language == "kotlin" for field in one.fields)
    if (
        has_parent
        and all_known
        and own
        and inherited
        and overriding.isdisjoint(inherited.keys() | _accessors(properties))
    ):
        yield unit.smell("broken_hierarchy")


def _accessors(properties: Iterable[Field]) -> set[tuple[str, int]]:
    """The signatures by which Java, or a property with a body, overrides them."""
    names = [field.name for field in properties]
    nouns = [name[:1].upper() + name[1:] for name in names]
    return {(name, 0) for name in names if name.startswith("is")} | {
        signature for noun in nouns for signature in ((f"get{noun}", 0), (f"set{noun}", 1))
    }


def _methods(unit: Unit) -> list[Unit]:
    return [member for member in unit.members if member.declared.kind == "method"]


def _signature(method: Unit) -> tuple[str, int]:
    return method.declared.name, method.declared.parameters
