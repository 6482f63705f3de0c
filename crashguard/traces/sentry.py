"""An event of Sentry's as JSON, which has a record for each frame."""

import json
from typing import Any

from crashguard.traces.stack import Frame, Thrown, Trace


def sentry_traces(text: str) -> list[Trace]:
    """Nothing, if the text is no such event. It lists the root cause first, and the innermost frame last."""
    if not text.lstrip().startswith("{") or '"stacktrace"' not in text:
        return []
    try:
        causes = [_thrown(value) for value in json.loads(text)["exception"]["values"]]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError:
        return []
    return [Trace("exception", "", "", [], [], None, "").caused_by(causes).printed()] if causes else []


def _thrown(value: dict[str, Any]) -> Thrown:
    frames = [
        Frame(str(frame.get("module", "")), str(frame.get("function")), str(frame.get("filename", "")), _line(frame))
        for frame in reversed((value.get("stacktrace") or {}).get("frames", ()))
    ]
    return Thrown(".".join(filter(None, (value.get("module"), value["type"]))), str(value.get("value") or ""), frames)


def _line(frame: dict[str, Any]) -> int | None:
    return max(0, int(frame.get("lineno") or 0)) or None
