"""Exceptions and their causes, among the rows that one process wrote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from crashguard.traces.frames import frame_in_a_sentence, java_frame, script_frame
from crashguard.traces.rows import MAX_ROW, Row
from crashguard.traces.stack import MAX_STACK_LINES, Frame, Thrown, Trace

THREAD = "thread"  # in place of the exception of one that was only running
_MESSAGE_ROWS = 30
_LINK = re.compile(r"[\s`*]*(?:(Caused by):? |(Suppressed): |ComposedException (\d+) ?:|(\|--) )\s*(.*)")
_LEAD = r"[\s`*#\"]*(?:(?:Fatal|Non-fatal) Exception: |Exception (?:in thread \".*?\" )?|STACK_TRACE ?[=:] ?)?"
_HEADING = re.compile(rf"{_LEAD}((?:[a-zA-Z_]\w*+\.)*+[\w$]++)(?::(.*)|[\s`*]*)$")
_NAMED = re.compile(r"(?<![\w.$])((?:[a-z_]\w*+\.)*+[A-Z][\w$]*(?:Exception|Error)|NPE)\b(?::(.*))?")
_THROWABLE = re.compile(r"\w(?:Exception|Error)|Throwable|\.(?:Exception|Error)$")
_FATAL = re.compile(r"FATAL EXCEPTION|\bProcess: (?P<process>[\w.:]+)|ACRA caught an? \S+ for (?P<reporter>[\w.]+)")
_MORE = re.compile(r"\s*\.\.\. ?\d+ (?:more|common)")
_THREAD = re.compile(r"\s*(?:\"(.*)\" (?:daemon )?(?:prio=\d+ )?|(.*) \([a-z ]+\): ?)tid=\d")


@dataclass
class _Chain:
    """A trace that is being read, its outermost exception first."""

    start: int
    end: int
    indent: int
    process: str | None = None
    links: list[Thrown] = field(default_factory=list)
    suppressed: list[Thrown] = field(default_factory=list)
    aside: int | None = None  # within a suppressed exception, the indent of its causes
    is_open: bool = True  # rows may still belong to the last message


def exceptions_in(rows: list[Row]) -> Iterator[Trace]:
    for chain in _Reader([row.text for row in rows]).read():
        texts = (row.text for row in rows[chain.start : chain.end + 1])
        stack = [text for text in texts if text.strip() and not _FATAL.search(text)][:MAX_STACK_LINES]
        kind = "anr" if chain.links[0].exception == "ANR" else "exception"
        origin = rows[chain.start].origin
        trace = Trace(kind, "", "", [], stack, chain.process, f"{origin.time} {origin.pid}", origin)
        trace = trace.caused_by([*reversed(chain.links), *chain.suppressed])
        if trace.frames or trace.process:
            yield trace


class _Reader:
    """Frames are unmistakable and headings are not, so a heading is looked for only once a frame follows it."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        self._chains: list[_Chain] = []
        self._waiting: list[int] = []  # the rows since the last that had a meaning

    def read(self) -> list[_Chain]:
        announced = None
        for number, text in enumerate(self._texts):
            if announced and (heading := _HEADING.match(text)) and not _FATAL.search(text):
                self._begin(number, _thrown(heading)).process = announced["process"] or announced["reporter"]
            elif link := _LINK.match(text):
                self._link(number, link)
            elif frame := java_frame(text) or self._script_frame(text):
                self._frame(number, frame)
            elif _MORE.match(text) and self._chains:
                self._chains[-1].is_open, self._chains[-1].end, self._waiting = False, number, []
            elif "<OR>" not in text:
                self._waiting.append(number)
            announced = _FATAL.search(text) or (None if text else announced)
        return self._chains or list(self._sentences())

    def _script_frame(self, text: str) -> Frame | None:
        """Such a row could be prose, so it counts only after an exception or another like it."""
        if not (frame := script_frame(text)) or self._in_message():
            return frame
        if any(_is_throwable(self._texts[row]) for row in self._waiting[-_MESSAGE_ROWS:]):
            return frame
        last = self._chains[-1].links[-1].frames[-1:] if self._chains else []
        return frame if last and not last[0].owner else None

    def _in_message(self) -> bool:
        if not self._chains or not self._chains[-1].is_open:
            return False
        return len(self._waiting) < _MESSAGE_ROWS and not self._is_interrupted()

    def _is_interrupted(self) -> bool:
        """By prose or the next thread's name, unlike a stray line or one that marks a gap."""
        texts = [self._texts[number].strip() for number in self._waiting[-_MESSAGE_ROWS:]]
        if any(_FATAL.search(text) or text.startswith("```") for text in texts):
            return True
        if self._chains[-1].is_open:
            return "" in texts and any(_is_throwable(text) for text in texts[texts.index("") :])
        return any(re.search(r"\w:$", text) or ("" in texts and re.match(r"[\w\"#]", text)) for text in texts)

    def _begin(self, number: int, thrown: Thrown) -> _Chain:
        self._chains.append(_Chain(number, number, _indent(self._texts[number]), links=[thrown]))
        self._waiting = [later for later in self._waiting if later > number]
        return self._chains[-1]

    def _current(self, number: int) -> _Chain | None:
        """The trace that this row goes on with, which may begin in the rows that wait."""
        if self._waiting and not self._in_message():
            if heading := self._heading(number):
                self._begin(*heading)
            elif not self._chains or self._is_interrupted():
                return None
        if not self._chains:
            return None
        chain = self._chains[-1]
        if chain.is_open and chain.aside is None and self._waiting and chain.links[-1].exception not in ("ANR", THREAD):
            more = [self._texts[waiting] for waiting in self._waiting]
            if heading_row := not chain.links[-1].exception and _HEADING.match(more[0]):
                chain.links[-1], more = _thrown(heading_row), more[1:]
            message = " ".join(" ".join([chain.links[-1].message, *more]).split())
            chain.links[-1] = chain.links[-1]._replace(message=message[:MAX_ROW])
        chain.end, self._waiting = number, []
        return chain

    def _heading(self, number: int) -> tuple[int, Thrown] | None:
        """The first exception of the last paragraph that has one: later ones are part of its message."""
        near = [(row, self._texts[row]) for row in self._waiting[-_MESSAGE_ROWS:]]
        best = None
        for row, text in reversed(near):
            if not text.strip() and best:
                break
            if thread := _THREAD.match(text):
                return row, Thrown("ANR" if "main" in thread.groups() else THREAD, "", [])
            found = _HEADING.match(text)
            if found and (_THROWABLE.search(found[1]) or (row == number - 1 and not best and _is_obfuscated(found))):
                best = row, _thrown(found)
        named = ((row, _thrown(found)) for row, text in reversed(near) if (found := _NAMED.search(text)))
        if not best and (best := next(named, None)) and not all(text.strip() for row, text in near if row > best[0]):
            self._waiting = []  # prose, and no message
        return best

    def _link(self, number: int, link: re.Match[str]) -> None:
        _, suppressed, composed, listed, rest = link.groups()
        heading = _HEADING.match(rest) or _NAMED.match(rest)
        if not heading and not composed:
            self._waiting.append(number)
            return
        thrown = _thrown(heading) if heading else Thrown("", "", [])
        chain, indent = self._current(number), _indent(link.string)
        if not chain or int(composed or 1) > 1 or (listed and chain.links[-1].frames):
            self._begin(number, thrown)
            return
        chain.is_open = True
        if suppressed:
            chain.aside = min(chain.aside or MAX_ROW, indent if indent > chain.indent else MAX_ROW)
        elif chain.aside is not None and indent < chain.aside:
            chain.aside = None
        (chain.links if chain.aside is None else chain.suppressed).append(thrown)

    def _frame(self, number: int, frame: Frame) -> None:
        is_named = (
            self._texts[number - 1].endswith(":") and self._texts[max(0, number - 2)] == "" and self._chains != []
        )
        chain = self._current(number) or self._begin(number, Thrown(THREAD * is_named, "", []))
        chain.is_open &= not frame.owner and "." in chain.links[-1].exception  # Java's message holds a script's frames
        (chain.links if chain.aside is None else chain.suppressed)[-1].frames.append(frame)

    def _sentences(self) -> Iterator[_Chain]:
        for number, text in enumerate(self._texts):
            if frame := frame_in_a_sentence(text):
                named = _NAMED.search(text)
                yield _Chain(number, number, 0, links=[Thrown(named[1] if named else "", "", [frame])])


def _thrown(heading: re.Match[str]) -> Thrown:
    return Thrown(heading[1], " ".join((heading[2] or "").split()), [])


def _is_throwable(text: str) -> bool:
    return bool((heading := _HEADING.match(text)) and _THROWABLE.search(heading[1]))


def _is_obfuscated(heading: re.Match[str]) -> bool:
    """Or just oddly named. A thread's name ends in a bare colon."""
    return "." in heading[1] or (len(heading[1]) <= 3 and heading[2] != "")


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
