"""Undoes what logs, trackers, mail and terminals do to a trace: one row for each exception and each frame."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crashguard.traces.stack import Origin

MAX_ROW = 2000
_TIME = r"(?P<time>[\d/-]{5,10}[ T][\d:.]+|\d+\.\d{3,9})(?: [+-]\d{4})?:?"
_PREFIXES = tuple(
    re.compile(prefix)
    for prefix in (
        # logcat's threadtime, time, brief and tag, and Android Studio's until 2022.
        rf" *(?:{_TIME} +(?:(?:\w+:? +)??(?P<pid>\d+)[ -]+\d+(?:/\S+)? )?|[\w.?]+ (?=[VDIWEFA]/)|\d)?"
        r"[VDIWEFA](?:/| (?! ))(?P<tag>[^\s:][^:(]{0,120}?) *(?:\( *(?P<writer>\d+)\))?[:﹕](?: |$)",
        # Android Studio's columns, any of which may be hidden.
        rf"(?:{_TIME} +)?(?:(?P<pid>\d+)-\d+ +)?(?P<tag>\S*+)(?: ++\S++)?? ++[VDIWEFA](?:  |$)",
        rf"\[ {_TIME} +(?P<pid>\d+): *\w+ [VDIWEFA]/(?P<tag>.*?) *\]$",  # logcat's long
        r"[VDIWEFA]\( *(?P<pid>\d+)(?:: *\w+)?\) ",  # logcat's process and thread
        rf"{_TIME} +(?P<pid>\d+) +\d+ (?:Info|Warn|Error|Fatal) (?P<tag>\S+) ",  # Unity's
        r" *(?P<tag>AndroidRuntime|System\.err|ACRA) *: ",
    )
)
_QUOTE = re.compile(r"(?: *>)+(?! ?\() ?")
_ESCAPED_FRAME = re.compile(r"\\n(?:\\t|\s)*at ")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_MARKUP = re.compile(r"\x1b\[[\d;]*m|[\0\ufeff\u200b]|</?(?:code|pre|details|summary|p)>|<br ?/?>|&(?:\w{2,4}|#\d\d);")
_MEANINGS = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&#39;": "'", "&#36;": "$", "&nbsp;": " "}
_AT = r"at [\w$/@-]++\.[\w$.<>/@-]++"
_START = re.compile(rf"\s*(?:{_AT}|Caused by|Suppressed:|\.\.\. \d)")
_INNER_START = re.compile(rf"(?<=[\s`])(?={_AT} ?\(|Caused by:? [\w$]+\.|Suppressed: [\w$]+\.|\.\.\. \d+ more)")
_MATTERS = re.compile(r"\w(?:Exception|Error)\b|\bNPE\b|\bat \S|^\s*(?:Caused by|Suppressed|\.\.\.|<OR>)")
_BROKEN_AFTER = re.compile(r"(?:(?:^|\s)at|Caused(?: by:?)?|Suppressed:|\((?:Unknown|Native))$")
_OPEN_FRAME = re.compile(rf"(?:^|\s){_AT}(?: ?\([\w.:-]*(?: [SM]?[\w:]*)?)?$")
_REST_OF_FRAME = re.compile(r"\s*(?:[\w$.<>-]* ?\()?[\w.: -]*\)(?:\s|$)")


class Row(NamedTuple):
    origin: Origin
    text: str


def streams_in(text: str) -> Iterator[list[Row]]:
    """Processes write to a log at once, so it is taken apart by process and tag."""
    streams: dict[tuple[str, str], list[Row]] = defaultdict(list)
    origin = Origin()
    for line in _uncut(list(_lines(text))):
        if prefix := _prefix(line):
            parts = prefix.groupdict()
            pid = parts.get("pid") or parts.get("writer") or ""
            if pid or parts.get("tag"):
                origin = Origin(parts.get("time") or "", pid, parts.get("tag") or "")
            line = line[prefix.end() :]
        streams[origin.pid, origin.tag].append(Row(origin, line.rstrip()))
    for rows in streams.values():
        yield [Row(row.origin, part[:MAX_ROW]) for row in _unwrapped(rows) for part in _parts(row.text)]


def _prefix(line: str) -> re.Match[str] | None:
    return next(filter(None, (prefix.match(line, 0, 300) for prefix in _PREFIXES)), None)


def _lines(text: str) -> Iterator[str]:
    text = _MARKUP.sub(lambda found: _MEANINGS.get(found[0], "\n" * found[0].startswith("<br")), text)
    for line in re.split(r"\r{0,2}\n|\r", text.replace("\xa0", " ")):
        if quote := _QUOTE.match(line):
            line = line[quote.end() :]
        if _ESCAPED_FRAME.search(line):  # a string of JSON, or of Java's properties
            yield from _ESCAPE.sub(_unescaped, line.replace('":"', '":\n').replace('": "', '":\n')).split("\n")
        else:
            yield line.replace("\\$", "$")


def _unescaped(found: re.Match[str]) -> str:
    if found[1]:
        return chr(int(found[1], 16)).encode(errors="replace").decode()
    return {"n": "\n", "t": "\t", "r": ""}.get(found[2], found[2])


def _uncut(lines: list[str]) -> Iterator[str]:
    """A terminal cuts every long line at the same column, even within a word."""
    framed = [line for line in lines if "at " in line]
    width = max(map(len, framed), default=0)
    longest = (line[-MAX_ROW:] for line in framed if len(line) == width)
    if not any(_OPEN_FRAME.search(line) and not _BROKEN_AFTER.search(line) for line in longest):
        width = -1
    whole: list[str] = []
    for line in lines:
        if whole and not (len(whole[-1]) == width and line and not _START.match(line) and not _prefix(line)):
            yield "".join(whole)
            whole = []
        whole.append(line)
    yield "".join(whole)


def _unwrapped(rows: Iterable[Row]) -> Iterator[Row]:
    """Mail and editors break a line between words."""
    origin, pieces = Origin(), list[str]()
    for row in rows:
        last, text = "".join(pieces[-3:])[-MAX_ROW:], row.text.lstrip()
        if text and _BROKEN_AFTER.search(last[-12:]) and not _START.match(text):
            pieces.append(f" {text}")
        elif ")" in text and not text.startswith("at ") and _OPEN_FRAME.search(last) and _REST_OF_FRAME.match(text):
            pieces.append(text)
        else:
            if pieces:
                yield Row(origin, "".join(pieces))
            origin, pieces = row.origin, [row.text]
    yield Row(origin, "".join(pieces))


def _parts(text: str) -> list[str]:
    """A form or a chat runs the lines together, and an unknown log puts words of its own before each."""
    head, *rest = _INNER_START.split(text)
    if not rest or _MATTERS.search(head):
        return [text] if head.strip() == "<OR>" else [head.rstrip(), *map(str.rstrip, rest)]
    return [head[len(head.rstrip()) :] + rest[0].rstrip(), *map(str.rstrip, rest[1:])]
