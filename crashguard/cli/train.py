import json
import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress

import numpy as np

from crashguard import terminal
from crashguard.cli.mining_options import add_mining, apps_of, mining_of, workers
from crashguard.cli.output import add_output, file_to_write, show, spare_inputs
from crashguard.cli.program import DONE
from crashguard.cli.repository_inputs import inputs_of
from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.git.repository import Repository, current_repository
from crashguard.model.file import OWN_MODEL, Model, shipped_model
from crashguard.settings import load_settings
from crashguard.training.adapt import adapt, recalibrate, without_names
from crashguard.training.mining import App, mine
from crashguard.training.table import combine
from crashguard.training.trial import FEWEST_FIXES, RECIPE, objection, run_trial
from crashguard.training.trial_report import day_of, trial_data, trial_document

_ELSEWHERE = "crashguard-model.json"
_PMD_ONE_IN = 16


def configure(parser: ArgumentParser) -> None:
    add_mining(parser)
    parser.add_argument("-o", "--output", type=file_to_write, metavar="FILE", help=f"default: the app's {OWN_MODEL}")
    add_output(parser)


def run(arguments: Namespace) -> int:
    apps, shipped = apps_of(arguments), shipped_model().data
    home = _home(apps)
    path = arguments.output or _default_path(home)
    spare_inputs(arguments, inputs_of(apps, arguments.fixes), path)
    with workers(arguments):
        how = mining_of(arguments, _PMD_ONE_IN if arguments.pmd else None, FEWEST_FIXES)
        datasets = mine(apps, how, terminal.progress)
    authors = {commit.author for dataset in datasets for commit in dataset.plan.sample}
    table = without_names(combine(datasets, min_apps=1), shipped, authors)
    trial = run_trial(shipped, table)
    if reason := objection(trial, apps.index(App(home.root)) if home else None):
        outcome = f"No model was written: {reason}. "
        outcome += (
            f"{path} is from an earlier run; delete it to go back to the shipped model." if _is_adapted(path) else ""
        )
    else:
        until = max(dataset.plan.until for dataset in datasets)
        model = recalibrate(adapt(shipped, table, np.ones(len(table.app), bool), RECIPE), table)
        description = (
            f"the shipped model, adapted to {table.inducing.sum():,} crash-inducing commits on {day_of(until)}"
        )
        model |= {"description": description, "trained_until": until, "adapted": True}
        write_atomically(path, json.dumps(model, indent=1).encode())
        outcome = f"The adapted model wins, and is in {path}. "
        if home and not arguments.output:
            outcome += "The hook uses it from now on; commit it for your team and the pull-request bot."
        else:
            outcome += "To use it, name it as `model` in an app's .crashguard.toml."
    written = None if reason else path
    show(arguments, trial_document(datasets, trial, outcome), trial_data(datasets, trial, written, reason))
    return DONE


def _home(apps: list[App]) -> Repository | None:
    """The app whose hook is to use the model. It must be one that the model was tested on."""
    with suppress(UserError):
        if App((here := current_repository()).root) in apps and not here.bare:
            return here
    return only if len(apps) == 1 and not apps[0].is_remote and not (only := apps[0].open()).bare else None


def _default_path(home: Repository | None) -> str:
    named = home and load_settings(home).model
    path = os.path.join(home.root, os.path.expanduser(named or OWN_MODEL)) if home else os.path.abspath(_ELSEWHERE)
    if named and os.path.exists(path) and not _is_adapted(path):
        raise UserError(f"the settings name {named}, which `train` did not write and will not replace; pass --output")
    if not os.access(os.path.dirname(path), os.W_OK):
        raise UserError(f"cannot write {path}; pass --output, with a folder that you may write to")
    return path


def _is_adapted(path: str) -> bool:
    with suppress(OSError, UserError), open(path, "rb") as file:
        return bool(Model(path, file.read()).data.get("adapted"))
    return False
