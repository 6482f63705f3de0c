"""What lessons would have said about past changes to single files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import batched

from crashguard.findings.finder import Finder
from crashguard.findings.lessons import Lesson, teach
from crashguard.findings.rule import Finding
from crashguard.git.commits import Commit
from crashguard.git.diff import Diff
from crashguard.history.index import Progress
from crashguard.rules import select_rules
from crashguard.settings import Settings
from crashguard.source.app import Apps
from crashguard.source.change import ChangeReader, Revision
from crashguard.training.lessons.holders import BATCH, Holder

_CITED = re.compile(r"crash that (\d{9}) fixed")


class Replay:
    """It keeps its answers, so that asking about several moments of one history costs little more than one."""

    def __init__(self, reader: ChangeReader, apps: Apps, settings: Settings, progress: Progress) -> None:
        self._reader, self._apps, self._ignored, self._progress = reader, apps, settings.ignore_paths, progress
        taught = (rule for rule in select_rules(settings.ignore_rules) if rule.taught)
        self._rules = [rule._replace(in_code=None, in_app=None, breaks=None) for rule in taught]
        self.said: dict[tuple[Lesson, Holder], list[Finding]] = {}  # with the hints

    def run(self, trials: Iterable[tuple[Lesson, Holder]]) -> None:
        wanted: dict[Commit, list[tuple[Lesson, str]]] = defaultdict(list)
        for lesson, holder in trials:
            if (lesson, holder) not in self.said:
                self.said[lesson, holder] = []
                wanted[holder.commit].append((lesson, holder.path))
        commits = sorted(wanted, key=lambda commit: (commit.time, commit.hash))  # neighbours share files
        with self._progress("Trying the lessons", len(commits)) as advance:
            for batch in batched(commits, BATCH, strict=False):
                for commit, diff in zip(batch, self._reader.diffs(map(Revision.of, batch)), strict=True):
                    self._run_on(commit, diff, wanted[commit])
                    advance(1)
        self._reader.summaries.save()

    def _run_on(self, commit: Commit, diff: Diff, trials: list[tuple[Lesson, str]]) -> None:
        """Each lesson cites its own number in place of a fix, which tells whose a finding is."""
        lessons = list(dict.fromkeys(lesson for lesson, _ in trials))
        numbered = [lesson._replace(fixes=(f"{number:09}",)) for number, lesson in enumerate(lessons)]
        change = self._reader.change(Revision.of(commit), only(diff, {path for _, path in trials}))
        for finding in Finder(self._apps, teach(self._rules, numbered), self._ignored).find(change, None).findings:
            cited = _CITED.search(finding.message)
            if cited and ((lesson := lessons[int(cited[1])]), finding.path) in trials:
                self.said[lesson, Holder(commit, finding.path)].append(finding)


def only(diff: Diff, paths: set[str]) -> Diff:
    """The rest of the app is still known as the commit left it. A file's Java original tells what is not new in it."""
    wanted = paths | {path.removesuffix(".kt") + ".java" for path in paths}
    return diff._replace(compared=[file for file in diff.compared if file.path in wanted])
