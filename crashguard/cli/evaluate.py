import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from functools import partial

from crashguard import terminal
from crashguard.assessment.assessor import find_pmd
from crashguard.cli.mining_options import add_mining, apps_of, mining_of, workers
from crashguard.cli.options import positive
from crashguard.cli.output import add_output, file_to_write, show, spare_inputs
from crashguard.cli.program import DONE
from crashguard.cli.repository_inputs import inputs_of
from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.git.repository import repository_at
from crashguard.model.file import OWN_MODEL, Model, load_model, shipped_model
from crashguard.settings import Settings, load_settings
from crashguard.tables import read_bytes
from crashguard.training.folds import VALIDATIONS
from crashguard.training.mining import mine
from crashguard.training.study.comparison import Design
from crashguard.training.study.inputs import GROUPS, PAPER
from crashguard.training.study.report import study_data, study_document
from crashguard.training.study.run import as_csv, run_study

_CHOICES = {
    "classifiers": ("all", ("logistic", "bayes", "tree", "forest", "mlp", "adaboost", "xgboost")),
    "resamplers": ("hybrid", ("under", "over", "smote", "hybrid")),
    "validations": ("walk-forward", tuple(VALIDATIONS)),
}


def configure(parser: ArgumentParser) -> None:
    add_mining(parser)
    for option, (default, choices) in _CHOICES.items():
        about = f"all, none, or some of {', '.join(choices)} (default: {default})"
        parser.add_argument(f"--{option}", type=partial(_some, choices), default=default, metavar="A,B", help=about)
    parser.add_argument("--inputs", type=str.lower, choices=("paper", "all"), default="paper")
    parser.add_argument("--search", type=positive, default=4, metavar="N", help="settings to try (default: 4)")
    parser.add_argument("--selection", action=BooleanOptionalAction, default=True, help="select inputs in each fold")
    parser.add_argument("--model", metavar="FILE", help="default: the one that the hook uses")
    parser.add_argument("--csv", type=file_to_write, metavar="FILE", help="also write the dataset")
    add_output(parser)


def _some(choices: Sequence[str], text: str) -> tuple[str, ...]:
    words = text.lower().replace(",", " ").split()
    if unknown := set(words) - {*choices, "all", "none"}:
        raise ArgumentTypeError(f"{min(unknown)!r} is not one of {', '.join(choices)}")
    return tuple(choice for choice in choices if choice in words or "all" in words)


def run(arguments: Namespace) -> int:
    apps = apps_of(arguments)
    own = repository_at(apps[0].location) if len(apps) == 1 and not apps[0].is_remote else None
    settings = load_settings(own) if own else Settings()
    own_model = os.path.join(own.root, os.path.expanduser(settings.model or OWN_MODEL)) if own else None
    spare_inputs(
        arguments, inputs_of(apps, arguments.fixes, arguments.model, own_model, *arguments.traces), arguments.csv
    )
    if arguments.model:
        model = Model(arguments.model, read_bytes(arguments.model))
    else:
        model = load_model(own, settings) if own else shipped_model()
    if not arguments.resamplers:
        raise UserError("the paper's classifiers need a resampler; name one, or pass --classifiers none")
    if len(apps) < 2 and arguments.validations == ("leave-one-app-out",):
        raise UserError("leave-one-app-out validation needs several apps; name more repositories")
    validations = tuple(name for name in arguments.validations if len(apps) > 1 or name != "leave-one-app-out")
    groups = PAPER if arguments.inputs == "paper" else tuple(GROUPS)
    design = Design(
        arguments.classifiers, arguments.resamplers, validations, groups, arguments.search, arguments.selection
    )
    pmd = settings.pmd if arguments.pmd is None else arguments.pmd
    with workers(arguments):
        how = mining_of(arguments, 1 if pmd or (pmd is None and find_pmd()) else None, fewest_fixes=1)
        study = run_study(mine(apps, how, terminal.progress), model, design, terminal.progress)
    if arguments.csv:
        write_atomically(arguments.csv, "".join(f"{row}\n" for row in as_csv(study)).encode(errors="replace"))
    terminal.warn(study.warnings if arguments.format != "text" else ())
    show(arguments, study_document(study), study_data(study))
    return DONE
