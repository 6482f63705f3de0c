"""One build's grade, and what changed since another."""

from typing import NamedTuple

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.coverage import FIRST_ACTIVITY, LOGIN, NOTHING_SHOWN, Coverage, own_activities
from crashguard.appq.built.crashes import Crash, unmatched
from crashguard.appq.built.exploration import Exploration
from crashguard.appq.built.grading.model import EVERY_CATEGORY, GRADES, Accuracy, GradingModel, majority
from crashguard.appq.built.grading.vector import Subject
from crashguard.appq.built.views.graph import ViewGraph

UNRATED = "unrated"
GATES = ("never", "new-crash", "crash", "low", "average")
_CURES = {
    LOGIN: "give it an account that works under [login] in .appq.toml",
    FIRST_ACTIVITY: "give it more time, or deep links in .appq.toml",
    NOTHING_SHOWN: "see whether the app can load on this device",
}


class Build(NamedTuple):
    app: AppFeatures
    layouts: ViewGraph
    exploration: Exploration | None  # None with --no-device

    @property
    def crashes(self) -> list[Crash] | None:
        return self.exploration.crashes if self.exploration else None

    @property
    def problem(self) -> str | None:
        return self.exploration.problem if self.exploration else None

    @property
    def coverage(self) -> Coverage | None:
        return self.exploration.coverage if self.exploration else None

    @property
    def stuck(self) -> str | None:
        """An exploration of version 1 has no activities, but one screen cannot have been two of them."""
        if self.coverage or not self.exploration:
            return self.coverage.stuck if self.coverage else None
        has_several = len(own_activities(self.app.package, self.app.activities)) > 1
        return FIRST_ACTIVITY if has_several and len(self.exploration.screens) == 1 else None


class Gate(NamedTuple):
    fail_on: str = "never"
    min_coverage: float | None = None
    allow_stuck: bool = False
    is_release: bool = False


class Graded(NamedTuple):
    build: Build
    grade: str
    reason: str
    votes: dict[str, str]  # nothing where the model has no say
    model: GradingModel
    category: str
    accuracy: Accuracy


def grade(build: Build, model: GradingModel, category: str, must_crash: bool = False) -> Graded:
    category = category if category in model.categories else EVERY_CATEGORY
    voters, accuracy = model.categories[category]
    explored = build.exploration.graph if build.exploration else ViewGraph({}, [])
    graph = build.layouts if model.graph == "static" else explored
    can_vote = bool(graph.views) and accuracy.beats_majority and not build.problem
    votes = voters.votes(Subject(build.app, graph, bool(build.crashes)), model.graph) if can_vote else {}
    if build.crashes:
        verdict = GRADES[0], "it crashed"
    elif must_crash:
        verdict = GRADES[0], "its files show a certain crash"
    elif build.problem:
        verdict = UNRATED, "it could not be explored"
    elif not graph.views:
        verdict = UNRATED, "it has no layouts" if model.graph == "static" else "this model needs an exploration"
    elif not votes:
        verdict = UNRATED, "the model does no better than always naming the commonest grade"
    else:
        verdict = (
            GRADES[majority(votes)],
            f"the model finds its {'layouts' if graph is build.layouts else 'screens'} so",
        )
    return Graded(build, *verdict, {name: GRADES[vote] for name, vote in votes.items()}, model, category, accuracy)


def new_crashes(now: Build, before: Build | None) -> list[Crash]:
    """All of them, if nobody watched the baseline."""
    return unmatched(now.crashes or (), (before and before.crashes) or ())


def failing_crashes(now: Build, before: Build | None, gate: Gate) -> list[Crash]:
    return [] if gate.fail_on == "never" else new_crashes(now, before if gate.fail_on == "new-crash" else None)


def shortfalls(build: Build, gate: Gate) -> list[str]:
    """Why this walk cannot vouch for the app, if a gate relies on it."""
    if not build.exploration or (gate.fail_on == "never" and gate.min_coverage is None):
        return []
    if build.problem:
        return ["the walk was cut short"]
    reasons, percent = [], build.coverage.percent if build.coverage else None
    if build.stuck and not gate.allow_stuck:
        cure = _CURES.get(build.stuck, "explore it again")
        reasons.append(f"the walk {'is ' * (build.stuck == LOGIN)}{build.stuck}; {cure}, or pass --allow-stuck")
    if gate.min_coverage and (percent or 0) < gate.min_coverage:
        reached = "an unknown share" if percent is None else f"{int(10 * percent) / 10:g}%"
        reasons.append(f"it reached {reached} of the activities, and --min-coverage is {gate.min_coverage:g}%")
    return reasons


def failures(graded: Graded, baseline: Graded | None, gate: Gate) -> list[str]:
    """Why the gate is tripped."""
    reasons = []
    if failing_crashes(graded.build, baseline.build if baseline else None, gate):
        reasons.append(
            "it has a crash that the baseline did not show"
            if baseline and gate.fail_on == "new-crash"
            else "it crashed"
        )
    elif gate.fail_on in GRADES and graded.grade in GRADES[: GRADES.index(gate.fail_on) + 1]:
        reasons.append(f"its grade is {graded.grade}")
    return reasons + shortfalls(graded.build, gate)
