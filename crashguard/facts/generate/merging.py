"""Join what several sources say of one class or member."""

from collections.abc import Container

from crashguard.facts.generate.api import CONSTRUCTOR, OBJECT, Api, Entry
from crashguard.symbols import PRIMITIVES, Class, Member, Type


def merged_head(heads: list[Class], known: Container[str]) -> Class:
    """The first, with the supertypes that only the others have."""
    supertypes: dict[str, Type] = {}
    for head in heads:
        for parent in head.supertypes:
            if parent.name in known:
                supertypes.setdefault(parent.name, parent)
    return heads[0]._replace(supertypes=tuple(supertypes.values()))


def superclass_first(api: Api) -> Api:
    """A class then starts with its superclass, an interface names only interfaces, and every supertype is known."""

    def rank(parent: Type) -> tuple[bool, bool]:
        head, members = api[parent.name]
        return head.kind in ("interface", "annotation"), all(each.name != CONSTRUCTOR for each in members)

    def ordered(head: Class) -> Class:
        parents = [each for each in head.supertypes if each.name in api and each.name != OBJECT.name]
        classes = sorted((each for each in parents if not rank(each)[0]), key=rank)  # the stubs' interfaces may be here
        if not classes and head.kind in ("class", "object") and head.name != OBJECT.name:
            classes = [OBJECT]
        return head._replace(supertypes=(*classes, *(each for each in parents if each not in classes)))

    return {name: Entry(ordered(head), members) for name, (head, members) in api.items()}


def completed(member: Member, *others: Member) -> Member:
    """With the parameters' names and the nullability that it lacks, and the others' value."""
    for other in others:
        parameters = member.parameters and tuple(
            mine._replace(
                name=mine.name or theirs.name,
                type=mine.type if mine.variadic else _with_nullness(mine.type, theirs.type),
            )
            for mine, theirs in zip(member.parameters, other.parameters or (), strict=True)
        )
        value = member.value if other.value is None else other.value
        if member.type and member.type.name == "int" and other.type and other.type.name == "long":
            member = member._replace(type=other.type)
        kind = member.type and other.type and _with_nullness(member.type, other.type)
        member = member._replace(type=kind, parameters=parameters, value=value)
    return member


def _with_nullness(kind: Type, other: Type) -> Type:
    return kind._replace(nullable=other.nullable) if kind.nullable is None and kind.name not in PRIMITIVES else kind
