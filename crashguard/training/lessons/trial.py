"""Learning lessons from a history, and judging each by what it would have said about the other commits."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from crashguard.findings import doubts
from crashguard.findings.lessons import Lesson, Record
from crashguard.findings.locating import follow, has_callback
from crashguard.findings.rule import HINT, WARNING
from crashguard.git.commits import Commit
from crashguard.git.diff import Diff, Span
from crashguard.history.index import Progress, no_progress
from crashguard.history.messages import Purpose
from crashguard.project.files import UnreadableError
from crashguard.settings import Settings
from crashguard.source.app import Apps
from crashguard.source.change import ChangeReader, Revision
from crashguard.training.labels import Label
from crashguard.training.lessons.holders import Holder, Holders
from crashguard.training.lessons.learning import lessons_of
from crashguard.training.lessons.replay import Replay

# How often a lesson may speak, and how much more often for each further crash that bears it out.
_AS_WARNING, _AT_ALL = (4, 12), (16, 32)
_SAMPLE = 12  # changes to a file, for one lesson
_FEW = 6  # with fewer later ones, as many earlier ones show how often it would speak
_UNSEEN = 0.25  # findings that a sample may have missed, for each time that it fits into the rest


class Tried(NamedTuple):
    lesson: Lesson
    findings: float  # estimated
    with_hints: float
    crashes: int

    @property
    def kept(self) -> Lesson | None:
        as_warning, at_all = (first + further * (self.crashes - 1) for first, further in (_AS_WARNING, _AT_ALL))
        if self.with_hints > at_all:
            return None
        return self.lesson._replace(tier=WARNING if self.findings <= as_warning else HINT)


class School:
    def __init__(
        self,
        reader: ChangeReader,
        settings: Settings,
        history: Sequence[Commit],
        labels: Iterable[Label],
        progress: Progress = no_progress,
    ) -> None:
        gc.set_threshold(500_000, 5, 5)
        self.reader, self.apps, self.failures = reader, Apps(reader), set[str]()
        self.commits = [commit for commit in history if len(commit.parents) < 2]
        crashes = [label for label in labels if label.fix.purpose == Purpose.CRASH_FIX]
        crashes.sort(key=lambda label: label.fix.commit.time)
        # By commit and path: the first crash fix that repaired each line, counted from 1.
        self.repaired: dict[tuple[str, str], dict[int, Commit]] = {}
        for label in crashes:
            for commit, path, row in label.repairs:
                self.repaired.setdefault((commit, path), {}).setdefault(row + 1, label.fix.commit)
        self.taught = list(self._learn([label.fix.commit for label in crashes], progress))
        self.holders = Holders(reader.repo, self.commits, (lesson for _, lesson in self.taught), progress)
        self.replay = Replay(reader, self.apps, settings, progress)

    def _learn(self, fixes: list[Commit], progress: Progress) -> Iterator[tuple[Commit, Lesson]]:
        with progress("Learning from fixes", len(fixes)) as advance:
            for fix, change in zip(fixes, self.reader.changes(list(map(Revision.of, fixes))), strict=True):
                try:
                    yield from ((fix, lesson) for lesson in sorted(lessons_of(self.apps, change)))
                except UnreadableError as error:
                    self.failures.add(f"{fix.hash[:9]} teaches nothing: {doubts.about_file(error)}")
                except doubts.BUGS as error:
                    self.failures.add(f"{fix.hash[:9]} teaches nothing: {doubts.about_failure(error, '')}")
                advance(1)

    def tried(self, head: str, until: float = inf) -> list[Tried]:
        """The lessons of the fixes up to that time whose symbols are still there at `head`, by their names there."""
        app = self.apps.of(self.reader.change(Revision(Span(head, head), "", 0, None), Diff([], [])))
        taught = [(fix, lesson) for fix, lesson in self.taught if fix.time <= until]
        symbols = sorted({text for _, lesson in taught for text in (lesson.symbol, lesson.on)})
        names = {text: text and follow(app, text) for text in symbols}
        fixes: dict[Lesson, list[Commit]] = defaultdict(list)
        for fix, lesson in taught:
            symbol, on = names[lesson.symbol], names[lesson.on]
            if symbol and on is not None and (not lesson.callback or has_callback(app, symbol, lesson.callback)):
                fixes[lesson._replace(symbol=symbol, on=on)].append(fix)
        samples = {lesson: self._sample(lesson, found[0], until) for lesson, found in fixes.items()}
        self.replay.run((lesson, holder) for lesson, sample in samples.items() for holder in sample)
        return [self._judge(lesson, fixes[lesson], samples[lesson], until) for lesson in sorted(fixes)]

    def _sample(self, lesson: Lesson, fix: Commit, until: float) -> dict[Holder, float]:
        """With the number that each stands for. Those that needed a crash fix are too few to leave to chance."""
        holders = [each for each in self.holders.of(lesson) if each.commit.time <= until and each.commit != fix]
        later = [each for each in holders if each.commit.time > fix.time]
        mended, others = ([each for each in later if bool(self._repairs(each, until)) is so] for so in (True, False))
        earlier = [each for each in holders if each.commit.time <= fix.time] if len(later) < _FEW else []
        strata = (mended, _SAMPLE), (others, _SAMPLE), (earlier, _FEW)
        return {each: max(1, len(stratum) / size) for stratum, size in strata for each in stratum[:size]}

    def _repairs(self, holder: Holder, until: float) -> dict[int, Commit]:
        repairs = self.repaired.get((holder.commit.hash, holder.path), {})
        return {line: fix for line, fix in repairs.items() if fix.time <= until}

    def _judge(self, lesson: Lesson, fixes: list[Commit], sample: dict[Holder, float], until: float) -> Tried:
        said = [(holder, finding) for holder in sample for finding in self.replay.said[lesson, holder]]
        warned = [holder for holder, finding in said if finding.severity != HINT]
        later = {holder for holder in self.holders.of(lesson) if fixes[0].time < holder.commit.time <= until}
        menders = [fix for at, f in said if at in later and (fix := self._repairs(at, until).get(f.line))]
        findings = round(sum(sample[holder] for holder, _ in said if holder in later))
        record = Record(len({holder.commit for holder in later}), findings, len(menders))
        unseen = _UNSEEN * (max(sample.values(), default=1) - 1)
        return Tried(
            lesson._replace(fixes=tuple(dict.fromkeys(fix.hash[:12] for fix in fixes)), tested=record),
            findings=sum(sample[holder] for holder in warned) + unseen,
            with_hints=sum(sample[holder] for holder, _ in said),
            crashes=len({fix.time for fix in (*fixes, *menders)}),  # a fix that was cherry-picked counts once
        )
