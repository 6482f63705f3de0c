"""Merge the sources of AndroidX and Material: compiled code where there is some, then the stubs, then the typings."""

import re
from typing import NamedTuple

from crashguard.facts.generate.api import CONSTRUCTOR, PACKAGE, Api, Entry, by_name, marked, signature
from crashguard.facts.generate.compiled_code import Library
from crashguard.facts.generate.levels import counterpart
from crashguard.facts.generate.merging import completed
from crashguard.symbols import Member

_NOT_FOR_APPS = re.compile(r"^androidx\.(test|constraintlayout\.solver)\b|^org\.chromium|\.(R|lint)(\.|$)")


class Sources(NamedTuple):
    compiled: list[Library]  # the newest first
    stubs: Api
    typings: Api


def androidx_api(sources: Sources) -> Api:
    ranked = [*(each.api for each in sources.compiled), sources.stubs, sources.typings]
    public = {name for each in sources.compiled for name in each.api}
    hidden = {name for each in sources.compiled for name in each.hidden} - public
    names = sorted({name for api in ranked for name in api} - hidden)
    return {name: _entry(name, sources) for name in names if not _NOT_FOR_APPS.search(name)}


def _entry(name: str, sources: Sources) -> Entry:
    compiled = [each.api[name] for each in sources.compiled if name in each.api]
    stub, typed = sources.stubs.get(name), sources.typings.get(name)
    if stub:
        stub = _stub_with_kind(stub, compiled[0] if compiled else typed)
    entries = [*compiled, *filter(None, [stub])] or [sources.typings[name]]
    head = entries[0].head
    if head.kind == PACKAGE:
        return entries[0]
    if stub:  # it is the newest, and a class keeps only one superclass
        parents = {each.name: each for each in head.supertypes}
        head = head._replace(supertypes=tuple(parents.get(each.name, each) for each in stub.head.supertypes))
    members = list(entries[0].members)
    for entry in entries[1:]:
        taken = by_name(members)
        members += [each for each in entry.members if not _is_among(each, taken.get(each.name, []))]
    hints = by_name(each for entry in filter(None, [stub, typed]) for each in entry.members)
    return Entry(head, [_hinted(each, hints.get(each.name, [])) for each in members])


def _is_among(member: Member, others: list[Member]) -> bool:
    """One of Kotlin's functions stands for all that Java sees of it, with defaults and without."""
    in_kotlin = any(each.parameters is not None and each.type and each.type.nullable is not None for each in others)
    return in_kotlin or signature(member) in map(signature, others) or counterpart(member, others) is not None


def _hinted(member: Member, hints: list[Member]) -> Member:
    for hint in hints:
        if member.receiver is None and counterpart(member, [hint]):
            member = marked(completed(member, hint), *hint.modifiers & {"deprecated"})
    return member


def _stub_with_kind(stub: Entry, other: Entry | None) -> Entry:
    """The stubs do not mark an interface. Where no other source does, it has methods and no way to be made."""
    head, members = stub
    methods = [each for each in members if each.parameters is not None]
    if other:
        kind = other.head.kind
        head = head._replace(modifiers=other.head.modifiers)
    else:
        named_so = re.search(r"(Listener|Callback|Provider|Owner|Future|Observer|Operation|Strategy)$", head.name)
        plain = all(each.name != CONSTRUCTOR and "static" not in each.modifiers for each in methods)
        kind = "interface" if named_so and plain and head.kind == "class" else head.kind
    if kind == "interface":
        known = by_name(other.members if other else ())
        members = [
            marked(each, "abstract")
            if each in methods and "static" not in each.modifiers and (not other or each.name in known)
            else each
            for each in members
        ]
    return Entry(head._replace(kind=kind), members)
