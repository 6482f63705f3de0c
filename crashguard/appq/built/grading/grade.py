"""One build's grade, and what changed since another."""

from typing import NamedTuple

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.exploration import Crash, Exploration
from crashguard.appq.built.grading.model import EVERY_CATEGORY, GRADES, Accuracy, GradingModel, majority
from crashguard.appq.built.grading.vector import Subject
from crashguard.appq.built.views.graph import ViewGraph

UNRATED = "unrated"
GATES = ("never", "new-crash", "crash", "low", "average")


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


class Graded(NamedTuple):
    build: Build
    grade: str
    reason: str
    votes: dict[str, str]  # nothing where the model has no say
    model: GradingModel
    category: str
    accuracy: Accuracy


def grade(build: Build, model: GradingModel, category: str) -> Graded:
    category = category if category in model.categories else EVERY_CATEGORY
    voters, accuracy = model.categories[category]
    explored = build.exploration.graph if build.exploration else ViewGraph({}, [])
    graph = build.layouts if model.graph == "static" else explored
    can_vote = bool(graph.views) and accuracy.beats_majority and not build.problem
    votes = voters.votes(Subject(build.app, graph, bool(build.crashes)), model.graph) if can_vote else {}
    if build.crashes:
        verdict = GRADES[0], "it crashed"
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
    known = {crash.signature for crash in (before and before.crashes) or ()}
    return [crash for crash in now.crashes or () if crash.signature not in known]


def trips(graded: Graded, baseline: Graded | None, gate: str) -> bool:
    if gate in GRADES:
        return graded.grade in GRADES[: GRADES.index(gate) + 1]
    crashes = new_crashes(graded.build, baseline and baseline.build) if gate == "new-crash" else graded.build.crashes
    return gate != "never" and bool(crashes)
