"""How late code may run, and which of its places are reported."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crashguard.code.flow.circumstances import timing_of
from crashguard.code.flow.moments import BACKGROUND, FOREVER, MAIN
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Severity
from crashguard.rules.shared import cancellation, slowness
from crashguard.rules.shared.surroundings import entries

# How strong the evidence is: code that we cannot follow keeps it, it is queued, or it waits for long.
KEPT, SOON, SLOW = range(3)
_MAX_CLAIMS = 2


class Wait(NamedTuple):
    """`scope` is the callback or coroutine, and `through` the app's function that is handed it."""

    scope: Scope
    grade: int
    when: str
    until: int = FOREVER
    through: str = ""

    @property
    def text(self) -> str:
        """It continues "... is used"."""
        return f"in a callback that `{self.through}` runs {self.when}" if self.through else self.when

    @property
    def severity(self) -> Severity:
        return WARNING if self.grade == SLOW else HINT

    def at_most(self, grade: int) -> Wait:
        return self._replace(grade=min(self.grade, grade))


def first_claims(found: Iterable[tuple[Use, str, Wait]]) -> Iterator[Claim]:
    """The first place that a callback reaches throws, and hides the others. The next may be on another branch."""
    claims: dict[Scope, list[Claim]] = {}
    functions = set()
    for use, detail, wait in sorted(found, key=lambda each: (-each[2].grade, _place(each[0], each[2].scope))):
        earlier = claims.setdefault(wait.scope, [])
        if len(earlier) < _MAX_CLAIMS and (wait.scope, use.function) not in functions:
            functions.add((wait.scope, use.function))
            earlier.append((use, detail, HINT if earlier else wait.severity))
    return (claim for each in claims.values() for claim in each)


def off_main_thread(use: Use, wait: Wait) -> Wait:
    """`getActivity().runOnUiThread` tells that another thread calls back, when its own work is done."""
    if wait.grade != KEPT or use.name != "runOnUiThread" or use.threads == {MAIN}:
        return wait
    is_let_go = cancellation.touched_in_teardown(use, wait.scope) < FOREVER or cancellation.lets_go_in_teardown(use)
    return wait if is_let_go else Wait(wait.scope, SLOW, f"{wait.when}, off the main thread", FOREVER, wait.through)


def behind_dialog(call: Use, wait: Wait) -> Wait:
    """A task that ends by dismissing a dialog has made its user wait. One that is cancelled has `onCancelled`."""
    task = wait.scope.member
    if call.name != "dismiss" or not task or task.name != "onPostExecute" or wait.through or wait.until != FOREVER:
        return wait
    is_cancelled = wait.grade == KEPT or call.file.program.declared(task.owner, "onCancelled")
    return wait if is_cancelled else wait._replace(grade=SLOW)


def despite_cancellation(code: Code, use: Use, scope: Scope, waiting: list[Use]) -> Wait | None:
    if not waiting:
        return None
    for inner in use.scope:
        if inner is scope:
            break
        known = timing_of(use, inner) if inner.kind == "lambda" else None
        if known and known.thread == BACKGROUND and slowness.of_thread(code, use, inner):
            return Wait(scope, SOON, "on a background thread, which goes on when its coroutine is cancelled")
    enclosing = {call for each in use.scope for call in each.calls}
    passed = [each for each in waiting if each not in enclosing and each.order < use.order]
    if passed and passed[-1].name != "awaitCancellation" and (how := cancellation.goes_on_after(passed[-1], use)):
        # A cancelled `delay` resumes at once, before the view is taken down.
        is_late = any(each.name != "delay" and cancellation.goes_on_after(each, use) for each in passed)
        return Wait(scope, SLOW if is_late else SOON, how)
    return None


def request_of(code: Code, use: Use, scope: Scope) -> Use | None:
    """The app's function that is handed the callback, if it goes on to the network and returns meanwhile."""
    calls = [call for call in scope.calls if call.member and "suspend" not in call.member.modifiers]
    if cancellation.touched_in_teardown(use, scope) != FOREVER:
        return None
    return None if cancellation.lets_go_in_teardown(use) else slowness.among(code, calls)


def _place(use: Use, callback: Scope) -> tuple[int, int]:
    return min((entry.line for entry in entries(use) if callback in entry.scope), default=use.line), use.order
