"""Fitting a grading model, and measuring it on apps that it has not seen."""

import json
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC, LinearSVC

from crashguard.appq.built.grading.labels import Listing, families, label_apps
from crashguard.appq.built.grading.model import EVERY_CATEGORY, FORMAT, GRADES, VERSION, Accuracy, Voters, majority
from crashguard.appq.built.grading.vector import Subject, usual_permissions, vector_of
from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.model.trees import pack
from crashguard.report.document import Table
from crashguard.training.forest import export_trees

FEWEST_APPS, FEWEST_IN_CATEGORY = 12, 40
_FOLDS, _REPEATS = 4, 3  # the paper tests on a quarter
_CHANCE = 0.05


class Example(NamedTuple):
    subject: Subject
    listing: Listing


def train(examples: Sequence[Example], graph: str, description: str, path: str) -> dict[str, Accuracy]:
    """Writes a model for all the apps, and one for each category that has enough."""
    groups = {EVERY_CATEGORY: list(examples)}
    for example in examples:
        if example.listing.category:
            groups.setdefault(example.listing.category, []).append(example)
    categories, accuracies = {}, {}
    for name, members in groups.items():
        family = families([example.subject.app for example in members])
        grades = label_apps([example.listing for example in members], family)
        if len(set(family)) >= (FEWEST_IN_CATEGORY if name else FEWEST_APPS) and len(set(grades)) > 1:
            subjects = [example.subject for example in members]
            accuracies[name] = _cross_validate(subjects, grades, family, graph)
            categories[name] = fit_voters(subjects, grades, graph) | {"accuracy": accuracies[name]._asdict()}
        elif not name:
            raise UserError(
                f"found {len(set(family))} different apps, and {FEWEST_APPS} with varied figures are needed; add more"
            )
    data = {"format": FORMAT, "version": VERSION, "description": description, "graph": graph, "categories": categories}
    write_atomically(path, json.dumps(data, indent=1).encode())
    return accuracies


def fit_voters(subjects: Sequence[Subject], grades: Sequence[int], graph: str) -> dict[str, Any]:
    permissions = usual_permissions(subjects, graph)
    points = np.log1p([vector_of(subject, graph, permissions) for subject in subjects])
    # A rare permission would otherwise stand many deviations out, and outweigh the whole graph.
    mean, spread = points.mean(0).astype(np.float32), points.std(0).clip(0.3).astype(np.float32)
    points, classes = (points - mean) / spread, sorted(set(grades))
    gamma, linear, rbf = 1 / max(1e-9, points.var(0).sum()), [], np.zeros((len(classes), len(points) + 1))
    for row, grade in enumerate(classes):
        straight = LinearSVC(C=0.01, random_state=0).fit(points, np.equal(grades, grade))
        curved = SVC(gamma=gamma).fit(points, np.equal(grades, grade))
        linear += [*straight.coef_[0], *straight.intercept_]
        rbf[row, [*curved.support_, -1]] = [*curved.dual_coef_[0], *curved.intercept_]
    forest = RandomForestClassifier(min_samples_leaf=3, random_state=0).fit(points, grades)
    shares = np.concatenate([tree.tree_.value[:, 0] for tree in forest.estimators_]).T
    used = rbf[:, :-1].any(0)
    arrays: dict[str, ArrayLike] = {
        "mean": mean,
        "spread": spread,
        "linear": linear,
        "support": points[used],
        "rbf": rbf[:, np.append(used, True)],
    }
    return {
        "grades": [GRADES[grade] for grade in classes],
        "permissions": permissions,
        **{name: pack("f", np.ravel(values).tolist()) for name, values in arrays.items()},
        "gamma": gamma,
        "forest": {"trees": export_trees(forest).to_data(), "shares": [pack("f", row.tolist()) for row in shares]},
    }


def _cross_validate(subjects: list[Subject], grades: list[int], family: list[int], graph: str) -> Accuracy:
    """An app's versions and look-alikes stay in one fold."""
    errors = []
    for repeat in range(_REPEATS):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            folds = list(
                StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=repeat).split(subjects, grades, family)
            )
        for seen, tested in folds:
            known = [grades[i] for i in seen]
            voters = (
                Voters.from_data(fit_voters([subjects[i] for i in seen], known, graph)) if len(set(known)) > 1 else None
            )
            errors += [
                abs(grades[i] - (majority(voters.votes(subjects[i], graph)) if voters else known[0])) for i in tested
            ]
    wrong, apps = [error for error in errors if error], len(set(family))
    right, largest = 1 - len(wrong) / len(errors), max(map(grades.count, set(grades))) / len(grades)
    beats = binomtest(round(right * apps), apps, largest, alternative="greater").pvalue < _CHANCE
    return Accuracy(len(subjects), right, float(np.mean(wrong)) if wrong else None, largest, bool(beats))


def accuracy_table(accuracies: dict[str, Accuracy]) -> Table:
    rows = [
        (
            name or "all",
            str(apps),
            f"{right:.1%}",
            f"{largest:.1%}",
            f"{off:.2f}" if off else "",
            "yes" if beats else "no",
        )
        for name, (apps, right, off, largest, beats) in accuracies.items()
    ]
    return Table(("Category", "Apps", "Micro-F1", "Majority class", "Dissimilarity", "Can grade"), rows)
