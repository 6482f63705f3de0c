import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

import numpy as np

from crashguard import terminal
from crashguard.cli.mining_options import add_mining, apps_of, mining_of, workers
from crashguard.cli.output import add_output, file_to_write, show, spare_inputs
from crashguard.cli.program import DONE
from crashguard.cli.repository_inputs import inputs_of
from crashguard.errors import UserError
from crashguard.git.repository import Repository, current_repository
from crashguard.model.file import OWN_MODEL, shipped_model
from crashguard.model.own_file import open_own, own_path
from crashguard.settings import Settings, load_settings
from crashguard.training.adapt import adapt, recalibrate, without_names
from crashguard.training.dataset import Dataset, Plan
from crashguard.training.lessons.teaching import Taught, keep, school_of
from crashguard.training.mining import App, measure_all, plan_all, too_few_fixes
from crashguard.training.table import combine
from crashguard.training.trial import FEWEST_FIXES, RECIPE, Trial, objection, run_trial
from crashguard.training.trial_report import Outcome, day_of, trial_data, trial_document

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
    spare_inputs(arguments, inputs_of(apps, arguments.fixes, *arguments.traces), path)
    open_own(path, replaceable=True)  # a slip in a lesson must not cost a long run
    own = apps.index(App(home.root)) if home else 0 if len(apps) == 1 else None
    with workers(arguments):
        how = mining_of(arguments, _PMD_ONE_IN if arguments.pmd else None, FEWEST_FIXES)
        plans = plan_all(apps, how, terminal.progress)
        lack = too_few_fixes(plans, how)
        datasets = [] if lack else measure_all(apps, plans, how, terminal.progress)
    taught = None if own is None else _learn(apps[own], plans[own])
    if lack and not (taught and (taught.kept or taught.dropped)):
        raise UserError(lack)
    trial, reason, adapted = (Trial([]), lack, None) if lack else _adapt(datasets, shipped, own if home else None)
    file = open_own(path, replaceable=True)
    book = file.book.relearnt(taught.kept) if taught else file.book
    if is_written := bool(adapted or book.lessons or book != file.book):
        file.write(book, adapted)
    outcome = Outcome(
        *([app.name for app in apps], plans, datasets, trial, reason, taught, book.lessons, path, is_written),
        is_in_use=bool(home and not arguments.output),
        has_earlier_forest=not adapted and bool(file.data.get("adapted")),
    )
    show(arguments, trial_document(outcome), trial_data(outcome))
    return DONE


def _learn(app: App, plan: Plan) -> Taught:
    with school_of(app.open(), plan, terminal.progress) as school:
        terminal.warn(sorted(school.failures))
        return keep(school, plan.head)


def _adapt(
    datasets: list[Dataset], shipped: dict[str, Any], home: int | None
) -> tuple[Trial, str | None, dict[str, Any] | None]:
    """The trial, and either the objection to the adapted model or that model."""
    authors = {commit.author for dataset in datasets for commit in dataset.plan.sample}
    table = without_names(combine(datasets, min_apps=1), shipped, authors)
    trial = run_trial(shipped, table)
    if reason := objection(trial, home):
        return trial, reason, None
    until = max(dataset.plan.until for dataset in datasets)
    model = recalibrate(adapt(shipped, table, np.ones(len(table.app), bool), RECIPE), table)
    description = f"the shipped model, adapted to {table.inducing.sum():,} crash-inducing commits on {day_of(until)}"
    return trial, None, model | {"description": description, "trained_until": until, "adapted": True}


def _home(apps: list[App]) -> Repository | None:
    """The app whose hook is to use the model. It must be one that the model was tested on."""
    with suppress(UserError):
        if App((here := current_repository()).root) in apps and not here.bare:
            return here
    return only if len(apps) == 1 and not apps[0].is_remote and not (only := apps[0].open()).bare else None


def _default_path(home: Repository | None) -> str:
    settings = load_settings(home) if home else Settings()
    path = own_path(home, settings) if home else os.path.abspath(_ELSEWHERE)
    if settings.model and os.path.exists(path):
        file = open_own(path, replaceable=True)
        if not file.data or (file.scores and not file.data.get("adapted")):
            raise UserError(
                f"the settings name {settings.model}, which `train` did not write and will not replace; pass --output"
            )
    if not os.access(os.path.dirname(path), os.W_OK):
        raise UserError(f"cannot write {path}; pass --output, with a folder that you may write to")
    return path
