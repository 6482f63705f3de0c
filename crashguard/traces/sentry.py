"""An event of Sentry's as JSON, which has a record for each frame."""

import json
from typing import Any

from crashguard.traces.frames import java_frame
from crashguard.traces.stack import Frame, Thrown, Trace


def sentry_traces(text: str) -> list[Trace]:
    """Nothing, if the text is no such event. It lists the root cause first, and the innermost frame last."""
    if not text.lstrip().startswith("{") or '"stacktrace"' not in text:
        return []
    try:
        causes = [_thrown(value) for value in json.loads(text)["exception"]["values"]]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return []
    return [Trace("exception", "", "", [], [], None, "").caused_by(causes).printed()] if causes else []


def _thrown(value: dict[str, Any]) -> Thrown:
    frames = map(_frame, reversed((value.get("stacktrace") or {}).get("frames", ())))
    name = ".".join(filter(None, (value.get("module"), value["type"])))
    return Thrown(name, str(value.get("value") or ""), list(filter(None, frames)))


def _frame(frame: dict[str, Any]) -> Frame | None:
    line = f":{frame['lineno']}" if frame.get("lineno") else ""
    return java_frame(f"at {frame.get('module')}.{frame.get('function')}({frame.get('filename', '')}{line})")
