"""Run the popularity study on the authors' table, or on our metrics. popularity/README.md has the figures.

python benchmarks/forecast_study.py DATA [--folds 10] [--headline] [--ours CLONES]
"""

import argparse
import math
import time
from pathlib import Path

import numpy as np
from popularity import study
from popularity.authors import read_features

from crashguard.appq.forecast.model import POPULAR
from crashguard.appq.forecast.training.dataset import measure_releases
from crashguard.appq.rated.labels import read_labels, studied
from crashguard.appq.rated.releases import first_releases


def show(first, *cells, scores):
    if first:
        header = ["Target", "Features", "Learner", *scores]
        print("\n| " + " | ".join(header) + " |\n|" + " --- |" * len(header))
    print("| " + " | ".join([*cells, *(f"{value:.2f}" for value in scores.values())]) + " |", flush=True)


def classification(features, values, feature_sets, options):
    """The paper resamples for the rating only, as the classes of downloads are even."""
    popular, is_rating = values >= POPULAR[values.name], values.name == "rating"
    learners = [(name, how) for how in study.RESAMPLERS[: None if is_rating else 1] for name in study.CLASSIFIERS]
    if options.headline:
        learners = [("mlp", "smote" if is_rating else "none")]
    share = max(popular.mean(), 1 - popular.mean())
    print(f"\n{values.name}: {len(popular)} apps, {popular.sum()} popular", end="; ")
    print(f"always naming the larger class has a macro F1 of {share / (1 + share):.2f}")
    chosen = []
    for feature_set in feature_sets:
        experiment = study.prepare(features, popular, feature_set, options.folds)
        for learner in learners:
            first = (feature_set, learner) == (feature_sets[0], learners[0])
            show(first, values.name, feature_set, " + ".join(learner), scores=study.classify(experiment, *learner))
        if feature_set == "vote-all-rows":
            chosen = list(features.columns[experiment.folds[0].columns])
    if chosen:
        print(f"\nThe vote on all rows chose {', '.join(chosen)}.")


def regression(features, values, feature_sets, options):
    values, bounds = (values[values > 0], (1, 5)) if values.name == "rating" else (values, (0, math.inf))
    for feature_set in feature_sets:
        experiment = study.prepare(features, values, feature_set, options.folds)
        for number, name in enumerate(study.REGRESSORS):
            first = (feature_set, number) == (feature_sets[0], 0)
            show(first, values.name, feature_set, name, scores=study.regress(experiment, name, bounds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds popularity-features.csv.gz, -labels.csv and -repos.csv")
    parser.add_argument("--folds", type=int, help="in place of leave-one-out, which takes hours for all learners")
    parser.add_argument("--headline", action="store_true", help="only the paper's best classifier for each target")
    parser.add_argument("--features", nargs="+", choices=study.FEATURE_SETS, default=study.FEATURE_SETS)
    parser.add_argument("--ours", type=Path, metavar="CLONES", help="use our metrics of the apps cloned there")
    parser.add_argument("--targets", nargs="+", choices=POPULAR, default=POPULAR)
    parser.add_argument("--shuffle", action="store_true", help="a control: deal the features out to other apps")
    options = parser.parse_args()
    features = read_features(str(options.data / "popularity-features.csv.gz"))
    labels = read_labels(str(options.data / "popularity-labels.csv"))
    unpublished = [name for name in options.features if name != "published"]
    if options.ours:
        rated = first_releases(str(options.data / "popularity-repos.csv"), options.ours, offline=True)
        features = measure_releases(rated, options.ours).metrics.join(features.filter(like="genre."))
    if options.shuffle:
        features.index = np.random.default_rng(0).permutation(features.index)
    for target in options.targets:
        values = studied(labels, target)
        values = values[values.index.isin(features.index)]
        classification(features, values, unpublished if options.ours else options.features, options)
        if not options.headline:
            regression(features, values, unpublished, options)
    print(f"\n{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
