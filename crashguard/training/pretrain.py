"""Train the shipped model: python -m crashguard.training.pretrain models/training-apps.csv CLONES OUTPUT"""

import argparse
import json
from pathlib import Path

from crashguard.files import write_atomically
from crashguard.tables import read_rows
from crashguard.terminal import progress
from crashguard.training import evaluation
from crashguard.training.clones import ensure_clone
from crashguard.training.dataset import Dataset
from crashguard.training.fit import Fitter
from crashguard.training.mining import App, Mining, mine
from crashguard.training.rule_report import write_page
from crashguard.training.table import combine

_HEADING = "## Held-out training apps"
_READING = """AUC is the mean over apps, with a 95% interval. The calibration's two parameters were fitted to the votes
that the plot shows."""
_MOST_CLEAN = 600
_PMD_ONE_IN = 32


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", type=Path, help="a CSV file with the columns repo and commit")
    parser.add_argument("clones", type=Path, help="holds OWNER+NAME for each app; missing ones are cloned from GitHub")
    parser.add_argument(
        "output", type=Path, help="the folder for crash.json, the end of its card README.md, and a plot"
    )
    parser.add_argument(
        "--rules-page", type=Path, metavar="FILE", help="also write the page of rules, with their figures"
    )
    parser.add_argument("--no-pmd", action="store_true", help="leave out the forest that uses PMD counts")
    options = parser.parse_args(arguments)
    apps = {}
    for row in read_rows(str(options.apps), ("repo", "commit")):
        folder = options.clones.absolute() / row["repo"].replace("/", "+")
        ensure_clone(f"https://github.com/{row['repo']}.git", folder)
        apps[row["repo"]] = App(str(folder), row["commit"])
    how = Mining(most_clean=_MOST_CLEAN, pmd_one_in=None if options.no_pmd else _PMD_ONE_IN)
    datasets = mine(list(apps.values()), how, progress)
    if options.rules_page:
        write_page(str(options.rules_page), dict(zip(apps, datasets, strict=True)))
    write_model(datasets, options.output)


def write_model(datasets: list[Dataset], output: Path) -> None:
    fitter = Fitter(combine(datasets))
    table = fitter.table
    description = (
        f"{len(datasets)} apps, {table.weights.sum():,.0f} commits, {table.inducing.sum():,} of them crash-inducing"
    )
    output.mkdir(parents=True, exist_ok=True)
    write_atomically(str(output / "crash.json"), json.dumps(fitter.model_data(description), indent=1).encode())
    paragraphs = [
        _HEADING,
        f"The training command writes this section, from {description}.\n{_READING}",
        "\n".join(evaluation.ablation(fitter)),
        *([evaluation.pmd_effect(fitter)] if "pmd.total" in table.columns else []),
        evaluation.line_hits(fitter),
        "![Calibration](calibration.png)",
    ]
    card = output / "README.md"
    opening = card.read_text("utf-8").partition(_HEADING)[0] if card.exists() else ""
    write_atomically(str(card), (opening + "\n\n".join(paragraphs) + "\n").encode())
    evaluation.plot_calibration(fitter, str(output / "calibration.png"))


if __name__ == "__main__":
    main()
