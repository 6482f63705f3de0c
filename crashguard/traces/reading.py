"""Traces from files, and from a folder of them."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crashguard.errors import UserError
from crashguard.traces.mapping import Mapping
from crashguard.traces.parsing import traces_in, versions_in
from crashguard.traces.retracing import is_of_another_build, retrace
from crashguard.traces.stack import Trace

MAX_BYTES = 50_000_000
MAX_FILES = 20_000
_MAPPING = "mapping.txt"


class Report(NamedTuple):
    """The traces of one text."""

    name: str
    traces: Sequence[Trace]
    versions: tuple[str, ...]  # of the app, that it names


def read_text(name: str) -> str:
    try:
        if name == "-":
            content = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with open(os.path.expanduser(name), "rb") as file:
                content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {name}: {error.strerror}; name a text file with a stack trace") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{name} is over {MAX_BYTES // 10**6} MB; keep only the crashes, as `adb logcat -b crash` does")
    return content.decode(json.detect_encoding(content), "replace")  # PowerShell's `>` writes UTF-16


def report_of(name: str, text: str, mapping: Mapping | None = None) -> Report:
    traces = [retrace(t, mapping) if mapping and not is_of_another_build(t, mapping) else t for t in traces_in(text)]
    plain = [trace._replace(readings=dict(trace.readings)) for trace in traces]  # a worker gets them pickled
    return Report(name, plain, tuple(versions_in(text)))


def read_folder(path: str) -> tuple[list[Report], list[str]]:
    """Its reports, and a note on each file that gives none. A mapping.txt serves the files beside it."""
    folders = list(_folders(os.path.expanduser(path)))
    reports, notes = [], []
    for folder, names in folders:
        mapping = Mapping(os.path.join(folder, _MAPPING)) if _MAPPING in names else None
        for file in (os.path.join(folder, name) for name in names if name != _MAPPING):
            try:
                report = report_of(file, read_text(os.path.join(".", file)) if os.path.isfile(file) else "", mapping)
            except UserError as error:
                notes.append(str(error))
                continue
            if report.traces:
                reports.append(report)
            else:
                notes.append(f"there is no stack trace in {file}, so it is left out")
    return reports, notes if reports or notes else [f"there are no files in {path}"]


def _folders(path: str) -> Iterator[tuple[str, list[str]]]:
    """Each with its files. Hidden ones are passed over."""

    def refuse(error: OSError) -> None:
        raise UserError(f"cannot read {error.filename}: {error.strerror}; name a folder of stack traces")

    if os.path.isfile(path):
        yield os.path.dirname(path), [os.path.basename(path)]
        return
    count = 0
    for folder, inner, names in os.walk(path, onerror=refuse):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        if (count := count + len(names)) > MAX_FILES:
            raise UserError(f"{path} has over {MAX_FILES:,} files; name a folder with only the stack traces")
        yield folder, sorted(name for name in names if not name.startswith("."))
