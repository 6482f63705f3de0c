"""Merge the sources of Android's own classes. The typings say what exists; the others know more of each member."""

from typing import NamedTuple

from crashguard.facts.generate.api import (
    CONSTRUCTOR,
    OBJECT,
    Api,
    Entry,
    ancestors,
    by_name,
    marked,
    seen_through,
    signature,
)
from crashguard.facts.generate.levels import OLDEST, Level, counterpart, first_with_class, first_with_member
from crashguard.facts.generate.merging import completed, merged_head, superclass_first
from crashguard.symbols import Member

STUBS_LEVEL = 36
NEWEST = 37


class Sources(NamedTuple):
    typings: Api  # every level, merged
    exact: list[Api]  # the best first
    stubs: Api
    levels: list[Level]


def android_api(sources: Sources) -> Api:
    sources = sources._replace(typings=_untyped(sources) | sources.typings)
    api = {name: _entry(name, sources) for name in sources.typings}
    api = superclass_first(api)
    for name, entry in api.items():
        entry.members.extend(_only_in_typings(api, name, sources.typings[name]))
    api = {name: _dated(entry, sources) for name, entry in api.items()}
    moved = {name: _moved_up(api, name, sources.levels) for name in api}
    return {name: Entry(head, members + moved[name]) for name, (head, members) in api.items()}


def _untyped(sources: Sources) -> Api:
    """The newer typings leave out a few packages, such as android.app.job. There the stubs say what exists."""
    api = {}
    for name, (head, members) in sources.stubs.items():
        if name not in sources.typings:
            unseen = max((level.number + 1 for level in sources.levels if name in level.parents), default=OLDEST)
            api[name] = Entry(head._replace(since=unseen), [each._replace(since=unseen) for each in members])
    return api


def _entry(name: str, sources: Sources) -> Entry:
    typed = sources.typings[name]
    exact = [source[name] for source in sources.exact if name in source]
    stub = [sources.stubs[name]] if name in sources.stubs else []
    head = merged_head([each.head for each in [*exact, *(stub or [typed])]], sources.typings)
    if not exact and head.kind == "class":
        head = head._replace(kind=typed.head.kind, modifiers=typed.head.modifiers)
    head = head._replace(modifiers=head.modifiers - {"deprecated"} | typed.head.modifiers & {"deprecated"})
    existing = by_name(typed.members)
    named = by_name(member for each in stub for member in each.members)
    members: list[Member] = []
    for source in [*exact, *stub]:
        taken = by_name(members)
        for member in source.members:
            twin = counterpart(member, existing.get(member.name, ()))
            if twin and not _is_among(member, taken.get(member.name, []), roughly=any(source is each for each in stub)):
                if any(source is each for each in stub):
                    member = marked(member, *twin.modifiers)
                stubbed = [each for each in named.get(member.name, ()) if signature(each) == signature(member)]
                member = completed(member, twin, *stubbed)
                members.append(
                    member._replace(modifiers=member.modifiers - {"deprecated"} | twin.modifiers & {"deprecated"})
                )
    return Entry(head, members)


def _is_among(member: Member, others: list[Member], roughly: bool) -> bool:
    """The stubs write a CharSequence or a boxed number as they do a String or a primitive."""
    if any(signature(each) == signature(member) for each in others):
        return True
    return roughly and counterpart(member, others) is not None


def _only_in_typings(api: Api, name: str, typed: Entry) -> list[Member]:
    """The typings repeat in a class the constructors and interfaces' methods above it, and those are left out."""
    own = by_name(api[name].members)
    missing = [each for each in dict.fromkeys(typed.members) if not counterpart(each, own.get(each.name, ()))]
    if CONSTRUCTOR in own:
        missing = [each for each in missing if each.name != CONSTRUCTOR]
    if not missing:
        return []
    parents = [OBJECT.name, *(parent.name for parent in ancestors(api, name))]
    inherited = by_name(each for parent in parents for each in api[parent].members if each.name != CONSTRUCTOR)
    return [each for each in missing if not counterpart(each, inherited.get(each.name, ()))]


def _dated(entry: Entry, sources: Sources) -> Entry:
    name = entry.head.name
    typed, stub = sources.typings[name], sources.stubs.get(name)
    since = _level(first_with_class(sources.levels, name), typed.head.since, stub is not None)
    stated, stubbed = by_name(typed.members), by_name(stub.members if stub else ())
    members = []
    for member in entry.members:
        twin = counterpart(member, stated[member.name])
        in_stubs = counterpart(member, stubbed.get(member.name, ())) is not None
        seen = first_with_member(sources.levels, name, member)
        if member.name == CONSTRUCTOR and twin and twin.since and name in sources.levels[-1].parents:
            seen = None  # it may have been seen only as a copy of the superclass's
        level = _level(seen, twin.since if twin else 0, in_stubs)
        members.append(member._replace(since=max(since, level)))
    return Entry(entry.head._replace(since=since), members)


def _level(seen: int | None, stated: int, in_stubs: bool) -> int:
    level = min(filter(None, [seen, stated]), default=STUBS_LEVEL if in_stubs else NEWEST)
    return level if level > OLDEST else 0


def _moved_up(api: Api, name: str, levels: list[Level]) -> list[Member]:
    """Members that worked on this class before the ancestor that now declares them had them."""
    head, own = api[name]
    seen, moved = set(map(signature, own)), []
    for parent in ancestors(api, name):
        for member in api[parent.name].members:
            if member.name == CONSTRUCTOR or (key := signature(seen_through(api, parent, member))) in seen:
                continue
            seen.add(key)
            if member.since > head.since and "static" not in member.modifiers:
                if counterpart(member, [each for each in own if each.name == member.name]):
                    continue
                level = first_with_member(levels, name, member)
                if level and level < member.since:
                    since = max(head.since, _level(level, 0, in_stubs=False))
                    moved.append(seen_through(api, parent, member)._replace(owner=name, since=since))
    return moved
