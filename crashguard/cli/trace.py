import gc
import json
import os
import sys
from argparse import ArgumentParser, Namespace

from crashguard import terminal
from crashguard.cli.program import DONE
from crashguard.errors import UserError
from crashguard.git.repository import current_repository
from crashguard.report.document import as_markdown, as_text
from crashguard.settings import load_settings
from crashguard.traces.explaining import explain
from crashguard.traces.mapping import Mapping
from crashguard.traces.parsing import traces_in, versions_in
from crashguard.traces.reading import read_text
from crashguard.traces.report import as_data, as_document
from crashguard.traces.retracing import is_of_another_build, retrace
from crashguard.traces.stack import Trace, is_well_known


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="text with stack traces (default: standard input)")
    parser.add_argument("--at", metavar="REV", help="the release that crashed (default: the tag that fits the frames)")
    parser.add_argument("--mapping", metavar="FILE", help="that release's mapping.txt, to undo R8")
    parser.add_argument("--format", type=str.lower, choices=("text", "json", "markdown"), default="text")


def run(arguments: Namespace) -> int:
    gc.set_threshold(500_000)
    repo = current_repository()
    if not arguments.files and sys.stdin.isatty():
        raise UserError("name a file with a stack trace, pipe one in, or give - and paste it")
    mapping = Mapping(os.path.expanduser(arguments.mapping)) if arguments.mapping else None
    texts = [read_text(name) for name in arguments.files or ["-"]]
    traces = [trace for text in texts for trace in traces_in(text)]
    if mapping:
        if any(is_of_another_build(trace, mapping) for trace in traces):
            raise UserError(f"a trace is not of the build that {arguments.mapping} maps; give that of its r8-map-id")
        traces = [retrace(trace, mapping) for trace in traces]
    if not traces:
        where = " or ".join(arguments.files[:3]) if arguments.files not in ([], ["-"]) else "the input"
        raise UserError(f"there is no stack trace in {where}; give the exception with its `at ...` lines")
    versions = [version for text in texts for version in versions_in(text)]
    found = explain(repo, load_settings(repo), traces, arguments.at, versions, terminal.progress)
    if not found.crashes:
        raise UserError(_why_foreign(traces, arguments, found.missing))
    if arguments.format == "json":
        print(json.dumps(as_data(found)), flush=True)
    else:
        print((as_text if arguments.format == "text" else as_markdown)(as_document(found)), flush=True)
    terminal.warn(found.missing)
    return DONE


def _why_foreign(traces: list[Trace], arguments: Namespace, missing: list[str]) -> str:
    owners = [frame.owner for trace in traces for frame in trace.frames if not is_well_known(frame.owner)]
    at = f" at {arguments.at}" if arguments.at else ""
    if missing:
        cure = missing[0]
    elif not any(trace.causes for trace in traces):
        cure = "a native crash or an ANR needs the stack of its Java thread"
    elif not owners:
        cure = "it lies wholly in Android and its libraries, so look for a `Caused by` that was cut off"
    elif any(len(owner.rpartition(".")[2]) <= 3 for owner in owners):
        cure = f"it seems obfuscated, so give {'the same' if arguments.mapping else 'that'} build's mapping.txt"
        cure += " with --mapping"
    else:
        cure = f"run crashguard in the repository that holds {owners[0]}"
    return f"no frame of the trace is in this app{at}; {cure}"
