"""Whether code can run when the screen that wrote it down has stopped, lost its view, or gone."""

from collections.abc import Iterable, Mapping

from crashguard.code.flow import coroutines
from crashguard.code.flow.circumstances import takers, timing_of, ways_in
from crashguard.code.flow.moments import FOREVER, OWNER, STARTED, Timing
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.timing import of_call
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.handlers import handler_of
from crashguard.rules.shared import cancellation, handovers, slowness, strangers
from crashguard.rules.shared.lateness import KEPT, SLOW, SOON, Wait, despite_cancellation, request_of
from crashguard.rules.shared.surroundings import is_guarded
from crashguard.symbols import Member

_MAX_DEPTH = 3
_COLLECTING = (*slowness.EVENTS, "onEach")
_BRIEF = ("yield", "emit", "send", "withLock", "coroutineScope", "supervisorScope")


def _strongest(waits: Iterable[Wait | None]) -> Wait | None:
    return max(filter(None, waits), key=lambda wait: wait.grade, default=None)


class Waits:
    """For something that lasts until a moment of `moments`, whose presence `answers` show, and whose lack throws."""

    def __init__(self, code: Code, lasts: int, answers: Mapping[str, bool], exception: str) -> None:
        self._code, self._lasts, self._answers, self._exception = code, lasts, answers, exception
        self._known: dict[tuple[Use, bool, Use | None], Wait | None] = {}

    def before(self, use: Use, depth: int = 0, within: bool = False, waited: Use | None = None) -> Wait | None:
        """`within` a function that was handed the code; `waited` is a suspending call that the code has made."""
        key = (use, within, waited)
        if key not in self._known:
            self._known[key] = None
            found = self._outwards(use, depth, within, waited) if depth <= _MAX_DEPTH else None
            self._known[key] = found and self._unless_guarded(use, found)
        return self._known[key]

    def _unless_guarded(self, use: Use, wait: Wait) -> Wait | None:
        if use.is_caught(self._exception):
            return None
        tests = [value.origin for value in use.tested() if value.origin]
        # What was tested before a coroutine last waited no longer holds.
        waiting = self._suspensions(use, wait.scope) if tests else []
        since = max((each.order for each in waiting if each.order < use.order), default=0)
        if (not since or any(test.order > since for test in tests)) and is_guarded(use, self._answers):
            return None
        if any(test.name in ("isCancelled", "isCanceled") for test in tests):
            return wait.at_most(KEPT)
        flags = [test for test in tests if test.order > since and strangers.is_flag(test, self._answers)]
        return None if any(wait.scope not in use.scope or wait.scope in flag.scope for flag in flags) else wait

    def _unless_handled(self, way: Use, wait: Wait | None) -> Wait | None:
        """A function may have a handler on the late way to it, such as an Rx chain's, and on no other."""
        context = self._code.context
        is_handled = wait and wait.grade == SLOW and context.after and handler_of(context, way, self._exception)
        return wait.at_most(SOON) if wait and is_handled else wait

    def _suspensions(self, use: Use, scope: Scope) -> list[Use]:
        found = cancellation.suspensions(use, scope) if use.file.is_kotlin and scope in use.scope else []
        return [each for each in found if each.name not in _BRIEF]

    def _outwards(self, use: Use, depth: int, within: bool, waited: Use | None) -> Wait | None:
        found: Wait | None = None  # in the scopes passed so far
        method: Member | None = None
        limit, is_direct, has_host = SLOW, True, False
        for scope in use.scope:
            if scope.inline or scope.kind not in ("lambda", "object", "function"):
                continue
            known, method = timing_of(use, scope), scope.member or (method if scope.kind == "object" else None)
            limit = SOON if known and known.catches and is_direct else limit
            goes_on = False
            if known and (known.later or known.until):
                wait, goes_on = self._in_timed(use, scope, known, within, waited)
            elif scope.member:
                if not known and scope.parent and scope.parent.kind == "object" and not ways_in(use, scope, 0):
                    continue
                is_wrapper = within and use.receiver is not None and use.receiver.form == "parameter"
                wait = None if is_wrapper else self._in_function(use, scope, depth, within, waited)
            elif known:
                is_coroutine = scope.name in coroutines.BUILDERS and not _is_nested(scope)
                wait, goes_on = self._in_unknown_scope(use, scope) if is_coroutine else None, not is_coroutine
            else:
                wait, goes_on = self._in_handed(use, scope, method, depth, waited)
            found = _strongest([found, wait and wait.at_most(limit)])
            if not goes_on or (found and found.grade == SLOW):
                break
            if wait:
                is_direct = False
                calls = takers(use, scope)
                has_host |= any(map(_is_made_on_host, calls))
                is_asked = any(is_guarded(call, self._answers) for call in calls if not call.safe or not has_host)
                # If the screen was still there when the code was queued, only a short race is left.
                if wait.grade == KEPT or is_asked or (has_host and self._lasts >= OWNER):
                    limit = SOON
        return found._replace(until=OWNER) if found and has_host else found

    def _in_timed(
        self, use: Use, scope: Scope, known: Timing, within: bool, waited: Use | None
    ) -> tuple[Wait | None, bool]:
        """With whether the code around it still bears on when it runs."""
        until = known.until if known.until <= self._lasts else cancellation.called_off(use, scope, known)
        until = until or (FOREVER if within and scope.member else 0)  # it is for the caller to call it off
        waiting = self._suspensions(use, scope)
        name = next((_title(call) for call in takers(use, scope) if of_call(call)), scope.name)
        if 0 < until <= self._lasts:
            return despite_cancellation(self._code, use, scope, waiting), False
        if waited := waited or next(iter(waiting), None):
            work = slowness.of_coroutine(self._code, use, [waited, *waiting])
            text = f"after `{(work or waited).name}` in a coroutine that {_OUTLIVES[until == FOREVER]}"
            is_slow = known.slow or bool(work)
        else:
            is_slow, work = slowness.of_callback(self._code, use, scope, known)
            text = f"in `{name}`" + (f", after the wait for `{work.name}`" if work and work.name != name else "")
            if not known.later and not is_slow:
                return None, False
        source = next((call for call in (work, *scope.calls) if call and call.name in _COLLECTING), None)
        if source and self._lasts == STARTED:  # a flow mostly answers the user, who is away while the screen is stopped
            is_slow = bool(slowness.of_flow(self._code, source))
        if until == 0:
            is_awaited = scope.member and (is_slow or name == "onPostExecute")
            return Wait(scope, SOON if is_awaited else KEPT, text), False
        if is_slow:
            return Wait(scope, SLOW, f"{text}, which nothing cancels in time", until), True
        return Wait(scope, SOON, text, until), True

    def _in_unknown_scope(self, use: Use, scope: Scope) -> Wait | None:
        waiting = self._suspensions(use, scope)
        return Wait(scope, KEPT, f"after `{waiting[0].name}` in a coroutine") if waiting else None

    def _in_function(self, use: Use, scope: Scope, depth: int, within: bool, waited: Use | None) -> Wait | None:
        function = scope.member
        if function is None:
            return None
        if "suspend" in function.modifiers:
            waited = waited or next(iter(self._suspensions(use, scope)), None)
        if ways := ways_in(use, scope, 0):
            found = _strongest(self._unless_handled(way, self.before(way, depth + 1, within, waited)) for way in ways)
            return found if found and (found.grade > KEPT or within or depth == 0) else None
        if within:
            return None
        if registered := strangers.registration(use, function):
            call, until = registered
            text = f"in `{function.name}`, which `{call.name}` has registered for longer than the screen lasts"
            return Wait(scope, SLOW, text, until) if until > self._lasts else None
        if not strangers.is_called_from_outside(use, scope):
            return None
        calls, lets_go = handovers.calls_of_base(use, function), cancellation.lets_go_in_teardown(use)
        if (found := _strongest(self.before(way, depth + 1, True) for way in calls)) and found.grade >= SOON:
            is_sure = self._all_wait_long(calls, depth) and not lets_go
            text = f"in `{function.name}`, which is called from `{found.scope.name or 'a callback'}`"
            return Wait(scope, SLOW if is_sure else SOON, text)
        if lets_go and (base := handovers.overridden(use, function)) and base.key:
            return None
        return Wait(scope, KEPT, f"in `{function.name}`, which another object may call back at any time")

    def _all_wait_long(self, calls: list[Use], depth: int) -> bool:
        waits = (self.before(call, depth + 1, True) for call in calls)
        return all(wait and wait.grade == SLOW for wait in waits)

    def _in_handed(
        self, use: Use, scope: Scope, method: Member | None, depth: int, waited: Use | None
    ) -> tuple[Wait | None, bool]:
        may_keep = strangers.may_keep(use, scope, method)
        if not may_keep and not any(map(_is_own_extension, scope.calls)):
            return None, strangers.runs_in_place(scope)
        at_once, kept = handovers.runs(scope, method)
        is_traced = bool(at_once or kept)
        if method and not is_traced:
            kept = handovers.calls_of_base(use, method)
        waited = waited or next(iter(self._suspensions(use, scope)), None)
        found = _strongest(self.before(run, depth + 1, True, waited) for run in [*at_once, *kept])
        name = scope.name or (method.name if method else "a callback")
        if found and found.grade >= SOON:
            until = cancellation.touched_in_teardown(use, scope)
            is_sure = is_traced or self._all_wait_long(kept, depth)
            grade = KEPT if until != FOREVER else found.grade if is_sure else SOON
            return Wait(scope, grade, found.when, found.until, name), True
        if at_once and not found:
            return None, all(run.callback is None and not _is_in_lambda(run) for run in at_once)
        if may_keep and (work := request_of(self._code, use, scope)):
            return Wait(scope, SLOW, f"in the answer to `{work.name}`, which nothing cancels in time"), False
        return Wait(scope, KEPT, f"in a callback that `{name}` may keep") if may_keep else None, False


_OUTLIVES = {True: "is tied to no screen", False: "goes on until the screen is destroyed"}


def _title(call: Use) -> str:
    """An anonymous class goes by the one that it extends."""
    made = call.file.program.find_class(call.result.type_name) if call.name == "<init>" else None
    is_anonymous = made and made.supertypes and call.title.startswith("$")
    return made.supertypes[0].name.rpartition(".")[2] if made and is_anonymous else call.title


def _is_made_on_host(call: Use) -> bool:
    source = call.receiver.origin if call.receiver else None
    return bool(source and source.name in ("getActivity", "requireActivity"))


def _is_own_extension(call: Use) -> bool:
    member = call.member
    return bool(member and member.key and member.receiver and all(a.name != "Composable" for a in member.annotations))


def _is_nested(scope: Scope) -> bool:
    """Whether a coroutine is the child of the one around it."""
    return any(call.receiver and call.receiver.form == "parameter" and not call.receiver.name for call in scope.calls)


def _is_in_lambda(run: Use) -> bool:
    return any(scope.kind in ("lambda", "object") and not scope.inline for scope in run.scope)
