"""The API level at which a call first works, found by looking for it in each level's declarations."""

from collections.abc import Iterable, Iterator

from crashguard.facts.generate.api import CONSTRUCTOR, OBJECT, STRING, Api, by_name, declared_type, is_variable
from crashguard.symbols import ARRAY, Member, Type

OLDEST = 21
_ANY = "any"
_BLURRED = {
    **dict.fromkeys(["byte", "short", "long", "float", "double"], "int"),
    **dict.fromkeys(["char", "java.lang.CharSequence"], STRING.name),
    OBJECT.name: _ANY,
}
_WRITTEN_AS_ANY = tuple(
    """java.util.function. android.app.job. android.app.SharedElementCallback android.content.pm.ShortcutInfo
    android.graphics.Outline android.graphics.drawable.Icon android.media.AudioAttributes android.media.MediaMetadata
    android.media.Rating android.media.browse android.media.session android.os.LocaleList android.os.PersistableBundle
    android.print android.service.media android.telephony.mbms android.text.PrecomputedText
    android.text.TextDirectionHeuristic android.util.Pair android.util.Size android.view.KeyboardShortcutGroup
    android.app.Person android.app.RemoteAction android.view.PointerIcon android.view.View.AccessibilityDelegate
    android.view.SearchEvent android.view.ViewStructure android.view.textclassifier""".split()
)

Shape = tuple[str, ...] | None


def _blurred(kind: Type) -> str:
    """A type as far as TypeScript's declarations tell it from others."""
    if kind.name == ARRAY:
        return _blurred(kind.arguments[0]) + "[]"
    if is_variable(kind):
        return "*"
    return _ANY if kind.name.startswith(_WRITTEN_AS_ANY) else _BLURRED.get(kind.name, kind.name)


def shape(member: Member) -> Shape:
    return None if member.parameters is None else tuple(_blurred(declared_type(each)) for each in member.parameters)


def alike(one: Shape, other: Shape) -> bool:
    if one is None or other is None or one == other:
        return one == other
    return len(one) == len(other) and all(map(_fits, one, other, strict=False))


def _fits(one: str, other: str) -> bool:
    """A type variable is written as itself, as `any` or as its bound."""
    if one.endswith("[]") and other.endswith("[]"):
        return _fits(one[:-2], other[:-2])
    pair = {one, other}
    return one == other or (
        "*" in pair and not pair & {"int", "boolean"} and not any(each.endswith("[]") for each in pair)
    )


def counterpart(member: Member, candidates: Iterable[Member]) -> Member | None:
    wanted = shape(member)
    found = [each for each in candidates if alike(wanted, shape(each))]
    return min(found, key=lambda each: shape(each) != wanted, default=None)


class Level:
    """The shapes of what one API level declares."""

    def __init__(self, number: int, api: Api) -> None:
        self.number = number
        self.parents = {name: [each.name for each in entry.head.supertypes] for name, entry in api.items()}
        self.shapes = {
            (owner, name): tuple(map(shape, group))
            for owner, entry in api.items()
            for name, group in by_name(entry.members).items()
        }

    def has(self, owner: str, name: str, wanted: Shape) -> bool:
        owners = [owner] if name == CONSTRUCTOR else self._lineage(owner)
        return any(alike(wanted, each) for parent in owners for each in self.shapes.get((parent, name), ()))

    def _lineage(self, name: str) -> Iterator[str]:
        yield name
        for parent in self.parents.get(name, ()):
            yield from self._lineage(parent)


def first_with_class(levels: list[Level], name: str) -> int | None:
    return next((level.number for level in levels if name in level.parents), None)


def first_with_member(levels: list[Level], owner: str, member: Member) -> int | None:
    wanted = shape(member)
    return next((level.number for level in levels if level.has(owner, member.name, wanted)), None)
