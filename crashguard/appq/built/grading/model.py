"""A grading model: the paper's vote of three classifiers, as plain data. docs/appq-files.md describes the format."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.grading.vector import Subject, vector_of
from crashguard.appq.built.views.graph import ViewGraph
from crashguard.appq.documents import read_document
from crashguard.files import bundled
from crashguard.model.trees import Trees, unpack

FORMAT, VERSION = "appq-model", 1
GRADES = ("low", "average", "high")
EVERY_CATEGORY = ""
Floats = NDArray[np.float64]


class Accuracy(NamedTuple):
    """Cross-validated."""

    apps: int
    micro_f1: float
    dissimilarity: float | None  # how many grades off a wrong answer is; None if there was none
    majority: float  # the share of the largest class
    beats_majority: bool


class Voters(NamedTuple):
    """Each classifier has a score for each grade, one against the rest, and votes for its highest."""

    grades: list[int]
    permissions: list[str]
    mean: Floats
    spread: Floats
    linear: Floats  # a row for each grade, with the intercept last
    support: Floats
    gamma: float
    rbf: Floats  # likewise, with a weight for each support vector
    forests: list[Trees]

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Voters:
        grades, trees = [GRADES.index(grade) for grade in data["grades"]], Trees.from_data(data["forest"]["trees"])
        mean, spread, linear, support, rbf = (
            np.array(unpack("f", data[name]), float) for name in ("mean", "spread", "linear", "support", "rbf")
        )
        return cls(
            *(grades, list(map(str, data["permissions"])), mean, spread, linear.reshape(len(grades), -1)),
            *(support.reshape(-1, len(mean)), float(data["gamma"]), rbf.reshape(len(grades), -1)),
            [trees._replace(value=unpack("f", shares)) for shares in data["forest"]["shares"]],
        )

    def check(self, graph: str) -> None:
        """Damage shows now, and not after an exploration."""
        self.votes(Subject(AppFeatures("", "", [], [], 0, 0, [], 0), ViewGraph({}, [])), graph)
        for trees in self.forests:
            ends = (max(node + skip for node, skip in enumerate(trees.right)), max(trees.roots))
            if (
                max(trees.feature) >= len(self.mean)
                or max(ends) >= len(trees.value)
                or len(self.forests) != len(self.grades)
            ):
                raise ValueError("its trees are incomplete")

    def votes(self, subject: Subject, graph: str) -> dict[str, int]:
        point = (np.log1p(vector_of(subject, graph, self.permissions)) - self.mean) / self.spread
        kernel = np.exp(-self.gamma * ((self.support - point) ** 2).sum(1))
        scores = {
            "linear SVM": self.linear @ [*point, 1],
            "RBF SVM": self.rbf @ [*kernel, 1],
            "random forest": np.array([trees.total(point.tolist()) for trees in self.forests]),
        }
        return {name: self.grades[int(score.argmax())] for name, score in scores.items()}


def category_key(name: str) -> str:
    return " ".join(name.lower().split())


def majority(votes: dict[str, int]) -> int:
    """Three different votes give the middle grade."""
    return sorted(votes.values())[1]


class GradingModel(NamedTuple):
    description: str
    graph: str  # "static" or "explored": the one that it was trained on, and always scores
    categories: dict[str, tuple[Voters, Accuracy]]


def load_grading_model(path: str | None) -> GradingModel:
    return read_document(path or bundled("models", "grade.json"), FORMAT, VERSION, "`appq train`", _from_data)


def _from_data(data: dict[str, Any]) -> GradingModel:
    categories = {
        name: (Voters.from_data(part), _accuracy(part["accuracy"])) for name, part in data["categories"].items()
    }
    if data["graph"] not in ("static", "explored") or EVERY_CATEGORY not in categories:
        raise ValueError("it is incomplete")
    for voters, _ in categories.values():
        voters.check(data["graph"])
    return GradingModel(str(data["description"]), data["graph"], categories)


def _accuracy(data: dict[str, Any]) -> Accuracy:
    off = data["dissimilarity"] and float(data["dissimilarity"])
    return Accuracy(
        int(data["apps"]), float(data["micro_f1"]), off, float(data["majority"]), data["beats_majority"] is True
    )
