"""All that can be told of a build with no device: the crashes that it is sure to have, and its faults as an update."""

from collections.abc import Sequence
from typing import NamedTuple

from crashguard.appq.built.apk.contents import Contents
from crashguard.appq.built.apk.faults import Fault
from crashguard.appq.built.apk.missing_components import missing_components
from crashguard.appq.built.apk.missing_views import missing_views
from crashguard.appq.built.apk.native import native_faults
from crashguard.appq.built.apk.other_code import OtherCode
from crashguard.appq.built.apk.update import Update, compare
from crashguard.errors import UserError


class Checks(NamedTuple):
    crashes: Sequence[Fault] = ()  # the certain ones
    doubtful: Sequence[Fault] = ()
    unreadable: Sequence[str] = ()  # encrypted DEX files
    known: Sequence[Fault] = ()  # the baseline's certain crashes
    update: Update | None = None  # None without the baseline's APK

    @property
    def new(self) -> list[Fault] | None:
        known = {(fault.kind, fault.subject) for fault in self.known}
        return [fault for fault in self.crashes if (fault.kind, fault.subject) not in known] if self.update else None

    def failing(self, fail_on: str) -> Sequence[Fault]:
        if fail_on == "never":
            return ()
        return self.new if fail_on == "new-crash" and self.new is not None else self.crashes

    def failures(self, fail_on: str, is_release: bool) -> list[str]:
        """Why the gate is tripped."""
        reasons = []
        if self.failing(fail_on):
            since = " that the baseline lacks" if self.update else ", and --baseline names no APK to tell if it is new"
            reasons.append(f"its files show a certain crash{since * (fail_on == 'new-crash')}")
        if is_release and self.update:
            reasons += [f"it cannot be released: {fault.title}" for fault in self.update.faults]
        return reasons


def check(app: Contents, baseline: Contents | None = None) -> Checks:
    if baseline and baseline.package != app.package:
        raise another_app(baseline.package, app.package)
    other = OtherCode(app)
    faults = [*missing_components(app, other), *missing_views(app, other), *native_faults(app)]
    crashes = [fault for fault in faults if not fault.doubt]
    checks = Checks(crashes, [fault for fault in faults if fault.doubt], other.unreadable)
    return checks._replace(known=check(baseline).crashes, update=compare(app, baseline)) if baseline else checks


def another_app(baseline: str, package: str) -> UserError:
    return UserError(f"the baseline is {baseline}, another app than {package}; name an earlier build of this app")
