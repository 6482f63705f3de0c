"""Train the forecast's model: python -m crashguard.appq.forecast.training.pretrain DATA CLONES OUTPUT"""

import argparse
import sys
from pathlib import Path

import pandas as pd

from crashguard.appq.forecast.model import POPULAR, Model, Outcome, model_bytes
from crashguard.appq.forecast.standings import figures
from crashguard.appq.forecast.training import card
from crashguard.appq.forecast.training.authors import read_genres
from crashguard.appq.forecast.training.dataset import Dataset, measure_releases
from crashguard.appq.forecast.training.fit import fit_predictor
from crashguard.appq.forecast.training.validation import accuracy, held_out
from crashguard.appq.rated.labels import read_labels, studied
from crashguard.appq.rated.releases import first_releases
from crashguard.cli.program import BAD_INPUT
from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.terminal import warn

_FEWEST_OF_A_CLASS = 15


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds popularity-repos.csv, -labels.csv and -features.csv.gz")
    parser.add_argument("clones", type=Path, help="holds OWNER+NAME for each app; missing ones are cloned")
    parser.add_argument("output", type=Path, help="the folder for forecast.json and the end of its card, forecast.md")
    parser.add_argument("--offline", action="store_true", help="clone nothing, and leave the missing apps out")
    parser.add_argument("--jobs", type=int, default=-1, help="processes that measure apps (default: one a core)")
    parser.add_argument("--folds", type=int, choices=range(2, 11), default=10, metavar="2..10")
    parser.add_argument("--repeats", type=int, choices=range(1, 21), default=5, metavar="1..20")
    try:
        _run(parser.parse_args(arguments))
    except (UserError, OSError) as error:
        warn([str(error)], "appq")
        return BAD_INPUT
    return 0


def _run(options: argparse.Namespace) -> None:
    labels = read_labels(str(options.data / "popularity-labels.csv"))
    genres = read_genres(str(options.data / "popularity-features.csv.gz"))
    rated = first_releases(str(options.data / "popularity-repos.csv"), options.clones, options.offline)
    options.output.mkdir(parents=True, exist_ok=True)
    dataset = measure_releases(rated, options.clones, options.jobs or 1)
    model, section = train(dataset, labels, genres, options.folds, options.repeats)
    page = options.output / "forecast.md"
    opening = page.read_text("utf-8").partition(card.HEADING)[0] if page.exists() else ""
    write_atomically(str(options.output / "forecast.json"), model_bytes(model))
    write_atomically(str(page), (opening + section).encode())


def train(
    dataset: Dataset, labels: pd.DataFrame, genres: pd.Series[str], folds: int, repeats: int
) -> tuple[Model, str]:
    """It learns from the outliers that the paper drops too: nobody knows before launch that an app will be one."""
    unlabelled = dataset.metrics.index.difference(labels.index)
    metrics, trials = dataset.metrics.drop(unlabelled), []
    _check(labels.loc[metrics.index])
    placed = pd.DataFrame([figures({str(name): v for name, v in row.items()}) for row in metrics.to_dict("records")])
    model = Model({name: sorted(placed[name].dropna()) for name in placed.columns}, {}, {})
    for target, threshold in POPULAR.items():
        known = pd.DataFrame({"popular": labels[target] >= threshold, "repository": dataset.repositories})
        plain = metrics.join(known.loc[metrics.index].astype({"popular": bool}))
        for title, apps, outcomes in (
            (f"{target.title()}, with genre", plain.join(genres.rename("genre")), model.with_genre),
            (f"{target.title()}, without", plain, model.without_genre),
        ):
            chances = held_out(apps, folds, repeats)
            outcomes[target] = Outcome(fit_predictor(apps), accuracy(apps, chances))
            trials.append(card.Trial(title, apps, chances))
            kept = apps.index.isin(studied(labels, target).index)
            if not kept.all() and apps["popular"][kept].nunique() == 2:
                trials.append(card.Trial(f"{title}, outliers aside", apps[kept], chances[:, kept]))
    return model, card.measured_section(trials, dataset.left_out | dict.fromkeys(unlabelled, "it has no label"), folds)


def _check(labels: pd.DataFrame) -> None:
    for target, threshold in POPULAR.items():
        popular = int((labels[target] >= threshold).sum())
        if min(popular, len(labels) - popular) < _FEWEST_OF_A_CLASS:
            counts = f"{len(labels)} labelled apps could be measured, {popular} of them popular by {target}"
            raise UserError(f"{counts}; training needs {_FEWEST_OF_A_CLASS} of each class, so add apps or their clones")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
