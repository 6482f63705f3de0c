"""When, in the life of an object, a piece of its code runs: found by going up its callers and its base classes."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from crashguard.code.flow import timing
from crashguard.code.flow.circumstances import takers
from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, READ, REFERENCE, WRITE, Use
from crashguard.code.syntax.tree import CONSTRUCTOR, INITIALISER, SETTER
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.stages import CONSTRUCTION, EVENT, Stage, stage_of
from crashguard.rules.shared.surroundings import neighbours
from crashguard.symbols import Member

# What stands between a stage and the code.
AT_ONCE, LISTENER, POSTED, OBSERVED, OUTSIDE, UNKNOWN = "", "listener", "posted", "observed", "outside", "unknown"
_ANSWERS = (  # given in a later turn of the main thread
    *("onServiceConnected", "onMapReady", "getMapAsync", "onResponse", "onPostExecute", "onLoadFinished"),
    *("onGlobalLayout", "surfaceCreated", "surfaceChanged", "onSurfaceTextureAvailable", "onPrepared"),
    *("onLocationChanged", "onBillingSetupFinished", "doOnLayout", "doOnPreDraw"),
)
_LAZY = "lazy"
_STREAMS = ("rx.", "io.reactivex.")
_MAX_DEPTH, _MAX_MOMENTS = 5, 12


class Moment(NamedTuple):
    stage: Stage
    start: tuple[int, ...]  # the place of an initialiser or constructor among the others
    path: tuple[Use, ...]  # the calls from the stage's method on, and the use itself
    wait: str = AT_ONCE
    callback: str = ""  # the name of what is waited for

    @property
    def position(self) -> tuple[int, ...]:
        return self.stage.rank, *self.start, *(use.order for use in self.path)

    @property
    def names(self) -> set[str]:
        """Of its stage or callback, and of the functions on the way."""
        functions = [use.function.name for use in self.path if use.function]
        return {self.callback, *functions[-1:]} if self.callback else {self.stage.name, *functions}

    @property
    def title(self) -> str:
        return (
            f"`{self.callback or self.stage.name}`"
            if self.callback or self.stage != CONSTRUCTION
            else "the constructor"
        )


@remembered
def life_of(code: Code, owner: str) -> Life:
    return Life(code, owner)


def _is_super(use: Use) -> bool:
    return use.receiver is not None and use.receiver.name == "super"


def class_of(use: Use) -> str:
    """The class of the `this` that it is on."""
    if _is_super(use):
        return use.scope.owner
    return use.receiver.type_name if use.receiver else ""


class Life:
    """Of the instances of one class."""

    def __init__(self, code: Code, owner: str) -> None:
        self.app, self.flow, self.program, self.owner = code.context.app, code.flow, code.program, owner
        self._entries: dict[int, list[Moment]] = {}

    @cached_property
    def lineage(self) -> list[str]:
        """The class and the app's own classes that it extends, nearest first."""
        found, name = list[str](), self.owner
        while name not in found and (known := self.program.find_class(name)) and self.program.home_of(name):
            found.append(name)
            name = known.supertypes[0].name if known.supertypes else name
        return found

    def files(self, word: str) -> Iterator[FileFlow]:
        """Those of the lineage that hold the word. The others are not parsed."""
        homes = (home.path for name in self.lineage if (home := self.program.home_of(name)))
        for path in dict.fromkeys(homes):
            if path == self.flow.path:
                yield self.flow
            elif word in self.app.source(path).text:
                yield self.flow.analysis.file(path)

    @remembered
    def uses_named(self, name: str) -> list[Use]:
        return [use for file in self.files(name) for use in file.uses_named(name)]

    def moments(self, use: Use, depth: int = 0) -> list[Moment]:
        wait = callback = ""
        for scope in use.scope:
            member = scope.member
            if member and member.owner in self.lineage and scope.parent and scope.parent.kind == "class":
                if wait == _LAZY and member.parameters is not None:
                    return [Moment(EVENT, (), (use,), UNKNOWN, member.name)]
                if wait == _LAZY:
                    wait = callback = ""
                    entries = self._callers(member, depth)
                else:
                    entries = self._entries_of(member, depth)
                return [_extended(entry, use, wait, callback) for entry in entries]
            if (
                (member or (scope.kind == "lambda" and not scope.inline))
                and (kind := _wait(scope, use))
                and wait in (AT_ONCE, UNKNOWN)
            ):
                wait, callback = kind if not wait or kind != _LAZY else wait, scope.name
        return [Moment(EVENT, (), (use,), wait if wait in (POSTED, LISTENER) else UNKNOWN, callback)]

    def start_of(self, member: Member) -> tuple[int, ...]:
        """Base classes are built first, and initialisers run in their order, before the body of a constructor."""
        definition = self.program.definition(member)
        step = 1 if member.name != CONSTRUCTOR else 2 * member.modifiers.isdisjoint(("primary", "implicit"))
        return -self.lineage.index(member.owner), step, definition.at.range().start.index if definition else 0

    def _entries_of(self, member: Member, depth: int) -> list[Moment]:
        if member.key not in self._entries:
            self._entries[member.key] = []  # a function that calls itself
            self._entries[member.key] = self._find_entries(member, depth)[:_MAX_MOMENTS]
        return self._entries[member.key]

    def _find_entries(self, member: Member, depth: int) -> list[Moment]:
        name, program = member.name, self.program
        if "static" in member.modifiers or depth > _MAX_DEPTH:
            return [Moment(EVENT, (), (), UNKNOWN, name)]
        if name.startswith(SETTER):
            name = name.removeprefix(SETTER)
            writes = (use for use in self.uses_named(name) if use.kind == WRITE and use.is_on_this)
            found = [moment for use in writes for moment in self.moments(use, depth + 1)]
            return found or [Moment(EVENT, (), (), OUTSIDE, name)]
        if name in (CONSTRUCTOR, INITIALISER) or (member.parameters is None and "computed" not in member.modifiers):
            return [Moment(CONSTRUCTION, self.start_of(member), ())]
        twins = [each for each in program.members(self.owner, name) if _is_like(each, member)]
        if below := [each for each in twins if each.owner in self.lineage[: self.lineage.index(member.owner)]]:
            supers = (use for use in self.uses_named(name) if _is_super(use))
            return [m for use in supers if use.scope.owner == below[-1].owner for m in self.moments(use, depth)]
        is_foreign = any(each.owner not in self.lineage for each in twins)
        found = self._callers(member, depth)
        if (stage := stage_of(program, self.owner, name)) and (is_foreign or not found):
            return [Moment(stage, (), ()), *(each for each in found if each.wait != OUTSIDE)]
        if name == "onCreatePreferences":  # the library's onCreate calls it
            return [Moment(Stage(name, 21, 20), (), ())] if not self.uses_named("onCreate") else self._in_create(name)
        if is_foreign or all(map(_overrides, twins or [member])):  # then a library declares it
            kind = POSTED if name in _ANSWERS else LISTENER if name in ("onClick", "onItemClick") else UNKNOWN
            return [Moment(EVENT, (), (), kind, name), *found]
        is_hidden = member.annotations and any(each.name != "Override" for each in member.annotations)
        return found or [
            Moment(EVENT, (), (), UNKNOWN if is_hidden or "private" in member.modifiers else OUTSIDE, name)
        ]

    def _in_create(self, name: str) -> list[Moment]:
        calls = (use for use in self.uses_named("onCreate") if use.is_on_this and use.member and not use.member.key)
        return [each for use in calls for each in self.moments(use)] or [Moment(EVENT, (), (), UNKNOWN, name)]

    def _callers(self, member: Member, depth: int) -> list[Moment]:
        found: list[Moment] = []
        uses = self.flow.uses_named(member.name) if self._is_last(member) else self.uses_named(member.name)
        for use in uses:
            if not use.member or use.kind not in (CALL, READ, REFERENCE) or use.state.dead:
                continue
            if use.member.key != member.key and not (use.member.owner != member.owner and _is_like(use.member, member)):
                continue
            if member.receiver or (use.is_on_this and class_of(use) in self.lineage and not _is_super(use)):
                found += self.moments(use, depth + 1)
            elif use.member.key == member.key and not use.is_on_this:
                found.append(Moment(EVENT, (), (use,), OUTSIDE, use.function.name if use.function else ""))
        return found

    def _is_last(self, member: Member) -> bool:
        """Whether no base class can call it."""
        return member.owner == self.owner and all(
            each.owner == self.owner for each in self.program.members(self.owner, member.name)
        )


def _overrides(method: Member) -> bool:
    return "override" in method.modifiers or any(each.name == "Override" for each in method.annotations)


def _is_like(one: Member, other: Member) -> bool:
    first, second = one.parameters, other.parameters
    if one.owner != other.owner and "private" in one.modifiers | other.modifiers:
        return False
    if first is None or second is None or len(first) != len(second):
        return first == second
    return one.owner != other.owner or first == second


def _extended(entry: Moment, use: Use, wait: str, callback: str) -> Moment:
    if not wait or (wait == UNKNOWN and entry.wait in (POSTED, LISTENER)):
        wait, callback = entry.wait, entry.callback
    return Moment(entry.stage, entry.start, (*entry.path, use), wait, callback)


def _wait(scope: Scope, use: Use) -> str:
    """For a lambda, or a method of a class within the class."""
    if member := scope.member:
        known = timing.of_callback(use.file.program, member)
        if member.name in _ANSWERS or (known and known.later):
            return POSTED
        is_handed_on = scope.parent and scope.parent.kind == "object"
        return _wait(scope.parent, use) or UNKNOWN if scope.parent and is_handed_on else UNKNOWN
    for call in takers(use, scope):
        if call.member and call.member.key:
            if use.kind == WRITE and use.callback is scope:
                return POSTED
            continue
        owner = call.member.owner if call.member else ""
        if call.name == "lazy":
            return _LAZY
        if call.name in ("launch", "async", "withContext") and owner == "kotlinx.coroutines":
            return _wait_of_coroutine(call, scope, use)
        if call.name in ("observe", "launchWhenStarted", "launchWhenResumed", "repeatOnLifecycle"):
            return OBSERVED
        if call.name == "registerForActivityResult" or (owner and _is_for_input(call.name)):
            return LISTENER
        if owner.startswith(_STREAMS):
            made = call.receiver.ingredients() if call.receiver else ()
            return POSTED if any(v.origin and v.origin.name in ("observeOn", "subscribeOn") for v in made) else UNKNOWN
        known = timing.of_call(call)
        if call.name in _ANSWERS or (
            known and known.later and call.name != "runOnUiThread" and known.thread != timing.SAME
        ):
            return POSTED
    return UNKNOWN


def _is_for_input(name: str) -> bool:
    return name.startswith("set") and name.endswith(("ClickListener", "Button", "TouchListener", "RefreshListener"))


def _wait_of_coroutine(call: Use, scope: Scope, use: Use) -> str:
    """The scopes of Jetpack run a coroutine at once, until it first suspends."""
    earlier = [each for each in neighbours(use) if each.order < use.order and scope in each.scope]
    known, made = timing.of_call(call), call.receiver.origin if call.receiver else None
    if known and known.thread == timing.BACKGROUND:
        return POSTED
    if waits := [each for each in earlier if each.member and "suspend" in each.member.modifiers]:
        is_immediate = all(each.name.startswith("collect") for each in waits)  # a StateFlow has a value at hand
        return UNKNOWN if is_immediate else OBSERVED if any(e.name == "repeatOnLifecycle" for e in waits) else POSTED
    is_tied = made and made.member and made.member.owner == "androidx.lifecycle" and len(call.arguments) == 1
    return AT_ONCE if is_tied and all(each.member or each.kind != CALL for each in earlier) else UNKNOWN
