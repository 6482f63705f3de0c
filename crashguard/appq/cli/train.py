import os
from argparse import ArgumentParser, Namespace
from glob import escape, glob

from crashguard.appq.built.exploration import load
from crashguard.appq.built.grading.fit import Example, accuracy_table, train
from crashguard.appq.built.grading.labels import read_store
from crashguard.appq.built.grading.model import FORMAT
from crashguard.appq.built.grading.vector import Subject
from crashguard.cli.output import add_output, file_to_write, show, spare_inputs
from crashguard.cli.program import DONE
from crashguard.errors import UserError
from crashguard.report.document import Document, Listing, Paragraph

_FORMAT_WITHIN = 40  # bytes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("explorations", nargs="+", metavar="FILE|DIR", help="what `appq explore` saved")
    parser.add_argument("--store", required=True, metavar="CSV", help="each package's rating and other store figures")
    parser.add_argument("-o", "--output", type=file_to_write, required=True, metavar="FILE", help="the model to write")
    add_output(parser)


def run(arguments: Namespace) -> int:
    store, examples, left_out = read_store(arguments.store), [], {}
    paths = sorted({os.path.normpath(path) for named in arguments.explorations for path in _explorations(named)})
    spare_inputs(arguments, [arguments.store, *paths], arguments.output)
    for path in paths:
        exploration = load(path)
        if exploration.package not in store:
            left_out[path] = f"{exploration.package} is not in {arguments.store}"
        elif exploration.app is None:
            left_out[path] = "it was imported without its APK"
        elif exploration.problem and not exploration.crashes:
            left_out[path] = "the app could not be explored"
        else:
            subject = Subject(exploration.app, exploration.graph, bool(exploration.crashes))
            examples.append(Example(subject, store[exploration.package]))
    if not examples:
        cause = next(iter(left_out.values()), "there is none")
        raise UserError(
            f"no exploration can be used: {cause}; save some with `appq explore APK`, and list them in the table"
        )
    accuracies = train(examples, "explored", f"trained on {len(examples)} explorations", arguments.output)
    note = f"The model is in {arguments.output}; use it with `appq grade --model`."
    omitted = Listing([f"left out {path}: {why}" for path, why in left_out.items()])
    categories = [{"category": name or None, **accuracy._asdict()} for name, accuracy in accuracies.items()]
    document = Document(
        f"Trained on {len(examples)} explorations", [accuracy_table(accuracies), omitted, Paragraph(note)]
    )
    show(arguments, document, {"model": arguments.output, "categories": categories, "left_out": left_out})
    return DONE


def _explorations(named: str) -> list[str]:
    """A folder may also hold the model of an earlier run."""
    if not os.path.isdir(named):
        return [named]
    return [path for path in glob(os.path.join(escape(named), "*.json")) if not _is_model(path)]


def _is_model(path: str) -> bool:
    with open(path, "rb") as file:
        return f'"{FORMAT}"'.encode() in file.read(_FORMAT_WITHIN)
