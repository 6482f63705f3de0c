from collections.abc import Iterator

from crashguard.code.flow.moments import STARTED
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.lateness import SLOW, SOON, first_claims
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS, ILLEGAL_STATE
from crashguard.rules.shared.surroundings import entries, is_guarded, method_name, neighbours
from crashguard.rules.shared.waits import Waits

_COMMITS = {
    "FragmentTransaction": ("commit", "commitNow"),
    "FragmentManager": ("commit", "commitNow", "popBackStack", "popBackStackImmediate"),
    "DialogFragment": ("show", "showNow", "dismiss"),
}
_RESULTS = ("onActivityResult", "onRequestPermissionsResult")
_UNTIED = ("onLoadFinished", "onReceive", "handleMessage")
_STOPPING = ("onStop", "onDestroy", "onSaveInstanceState")
_NOT_SAVED = {"isStateSaved": False, "isResumed": True, "isAtLeast": True}


def find(code: Code) -> Iterator[Claim]:
    waits = Waits(code, STARTED, _NOT_SAVED, ILLEGAL_STATE)
    waiting = []
    for owner, names in _COMMITS.items():
        for call in code.calls((f"androidx.fragment.app.{owner}", f"android.app.{owner}"), *names):
            allows_loss = call.argument("allowStateLoss")
            if (allows_loss and allows_loss.constant is not False) or (call.member and call.member.key):
                continue
            late = next(filter(None, map(_late_method, entries(call))), "")
            if (wait := waits.before(call)) and wait.grade == SLOW:
                late = ""
            if late and not is_guarded(call, _NOT_SAVED) and not call.is_caught(ILLEGAL_STATE):
                severity = HINT if late in (*_RESULTS, *_UNTIED) else WARNING
                yield call, f"A fragment transaction is committed in `{late}`, when the state may be saved", severity
            elif wait and wait.grade >= SOON:
                detail = f"A fragment transaction is committed {wait.text}, so the state may be saved"
                waiting.append((call, detail, wait))
    yield from first_claims(waiting)


def _late_method(use: Use) -> str:
    name = method_name(use)
    if name in (*_RESULTS, "onSaveInstanceState"):
        after_super = any(each.name == name and each.order < use.order for each in neighbours(use))
        if name in _RESULTS:  # FragmentActivity's own marks the state as not saved, before it tells a fragment
            return name if use.is_in(ACTIVITY) and not after_super else ""
        return name if after_super else ""
    is_stopping = name in _STOPPING and use.is_in(ACTIVITY, *FRAGMENTS)
    return name if is_stopping or name in _UNTIED else ""


RULE = Rule(
    name="commit-after-state-saved",
    severity="warning",
    exception="IllegalStateException",
    about="A fragment transaction or dialog fragment is committed from a callback, or as the screen stops, when"
    " its state may already be saved.",
    cure="Check isStateSaved first, or use commitAllowingStateLoss.",
    in_code=find,
)
