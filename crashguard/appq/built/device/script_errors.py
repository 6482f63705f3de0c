"""Errors that Dart or JavaScript left unhandled. The process lives on, so Android says nothing of them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from crashguard.appq.built.device.logcat import Line
from crashguard.traces.frames import script_frame
from crashguard.traces.stack import MAX_STACK_LINES, Frame, Origin, Trace

_OPENINGS = {
    "flutter": re.compile(
        r"(?:\[\S+\] )?Unhandled [Ee]xception:(.*)|.*EXCEPTION CAUGHT BY ()|Another exception was thrown: (.*)"
    ),
    # console.error puts an error that was caught in brackets.
    "ReactNativeJS": re.compile(
        r"((?:\w*Error|Invariant Violation): .*)"
        r"|(?:Possible )?[Uu]nhandled (?:[Pp]romise [Rr]ejection|JS Exception)(.*)"
    ),
    # Only the app's own pages: those of the web are full of errors.
    "chromium": re.compile(r'\[.*?\] "Uncaught (.*)", source: (?:file:|https?://(?:localhost|appassets\.))'),
    "Capacitor/Console": re.compile(r".*Msg: Uncaught (.*)"),
}
_DART_FRAME = re.compile(r"#\d+ +(.+?) \((\S+?)(?::(\d{1,9}))?(?::\d+)?\)$")
_HERMES_FRAME = re.compile(r"\s*at ([\w$<>.]+) \((?:address at )?(\S*?):?(\d{1,9})\)$")
_FRAMEWORK = ("dart:", "package:flutter/")
_NAMED = re.compile(r"([\w$]*(?:Error|Exception)|Invariant Violation)\b:? ?(.*)")


def opens_error(line: Line) -> re.Match[str] | None:
    if line.tag == "ReactNativeJS" and line.level != "E" and "nhandled" not in line.text:
        return None
    return opening.match(line.text) if (opening := _OPENINGS.get(line.tag)) else None


def script_errors(lines: Sequence[Line]) -> Iterator[Trace]:
    for writer in dict.fromkeys((line.pid, line.tag) for line in lines if line.tag in _OPENINGS):
        own = [line for line in lines if (line.pid, line.tag) == writer]
        openings = {number: found for number, line in enumerate(own) if (found := opens_error(line))}
        # A rejected promise's error stands on the line below.
        starts = [n for n in openings if n - 1 not in openings or not own[n - 1].text.rstrip().endswith(":")]
        for start, end in pairwise([*starts, len(own)]):
            stack = [line.text for line in own[start:end] if line.level == own[start].level][:MAX_STACK_LINES]
            said = "".join(filter(None, openings[start].groups())).strip()
            later = (text for text in stack[1:] if text.strip() and not text.startswith("The following"))
            said = said if said and not said.endswith(":") else next(later, said)
            named = _NAMED.match(said)
            exception, message = (
                named.groups() if named else ("Dart error" if writer[1] == "flutter" else "Error", said)
            )
            frames = [frame for frame in map(_frame, stack) if frame and not frame.file.startswith(_FRAMEWORK)]
            yield Trace("script", exception, message, frames, stack, None, "", Origin("", *writer))


def _frame(text: str) -> Frame | None:
    if found := _DART_FRAME.match(text) or _HERMES_FRAME.match(text):
        return Frame("", found[1], found[2], int(found[3]) if found[3] else None)
    return script_frame(text)
