"""The parts of a scan. Each starts afresh, so its outcome is the same in any process and in any order."""

import gc
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from crashguard.findings.finder import Finder
from crashguard.findings.lessons import Lesson
from crashguard.findings.rule import Finding, Rule
from crashguard.git.diff import Diff, FileDiff, Span
from crashguard.git.listing import Listing
from crashguard.git.repository import GitError, Repository
from crashguard.project.layout import CODE_SUFFIXES, Kind
from crashguard.rules import select_rules
from crashguard.settings import Settings
from crashguard.source.app import App, Apps
from crashguard.source.change import Change, ChangeReader, Revision, Skipped
from crashguard.source.search import Query

_SHARE = 12  # files; larger shares save little, and an edit repeats each share that has read the file
_MAX_SHARES = 64  # each lists the app anew
GC_THRESHOLD = 500_000
_SMALL_APP = 1000  # files of code; its garbage fits in memory, and collecting it would take a tenth of the time
_FULL_COLLECTION = 4  # parts


class Part(NamedTuple):
    """The rules about code on a share of the files, or those that look across the app on all of them."""

    paths: tuple[str, ...]
    across: bool = False


class Outcome(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]
    missing: list[str]
    unread: list[str]


class Inputs(NamedTuple):
    """What an outcome depends on."""

    consulted: list[str]  # the content of these files
    summarised: list[str]  # the declarations of these
    searches: list[tuple[Query, list[str]]]  # that these find the same files


def divide(paths: list[str]) -> list[Part]:
    """By the paths alone: neither an edit nor the number of cores moves a file to another share."""
    code = [path for path in paths if path.endswith(CODE_SUFFIXES)]
    size = max(_SHARE, len(code) // _MAX_SHARES + 1)
    return [Part(tuple(paths), across=True), *(Part(tuple(code[i : i + size])) for i in range(0, len(code), size))]


class Scanner:
    def __init__(
        self, repo: Repository, settings: Settings, listing: Listing, folder: str | None, lessons: Sequence[Lesson] = ()
    ) -> None:
        self._lessons = lessons
        self._settings, self._listing, self._span = settings, listing, Span(None, listing.commit)
        self._listed = [FileDiff(path, path, None, blob) for path, blob in listing.blobs.items()]
        self.reader = ChangeReader(repo, settings.exclude, settings.levels, folder)
        self.reader.blobs.unstored = listing.unstored
        self._runs = 0
        self._is_small = sum(path.endswith(CODE_SUFFIXES) for path in listing.blobs) <= _SMALL_APP

    @property
    def gc_threshold(self) -> int:
        return GC_THRESHOLD * (6 if self._is_small else 1)

    def close(self) -> None:
        self.reader.close()

    def own_paths(self) -> list[str]:
        return sorted(file.path for file, _ in self.reader.own_files(self._span, Diff(self._listed, self._listed)))

    def adding(self, paths: tuple[str, ...]) -> Change:
        """The change that adds the whole app, of which only these files are to be read."""
        compared = []
        for path in paths:
            file = FileDiff(path, path, None, self._listing.blobs[path], (), self._listing.unreadable.get(path))
            compared.append(file if file.unreadable else self.reader.one_side(file, added=True))
        return self.reader.change(Revision(self._span, "", 0, None), Diff(self._listed, compared))

    def survives(self, inputs: Inputs, edited: dict[str, str]) -> bool:
        """Whether edits, given by the blob that each file had, change none of the inputs."""
        if not edited.keys().isdisjoint(inputs.consulted):
            return False
        for (words, suffixes, whole), found in inputs.searches:
            query = Query(tuple(words), tuple(suffixes), whole)
            searched = [path for path in edited if path.endswith(query.suffixes)]
            if searched and set(self.app.matching(query, searched)) != edited.keys() & found:
                return False
        return all(self._declares_as(path, edited[path]) for path in edited.keys() & inputs.summarised)

    @cached_property
    def app(self) -> App:
        return Apps(self.reader).of(self.adding(()))

    def _declares_as(self, path: str, earlier: str) -> bool:
        """Whether a file declares what that blob did."""
        blob, summary = self._listing.blobs[path], self.reader.summaries.of
        language: Kind = "kotlin" if path.endswith(".kt") else "java"
        try:
            return summary(blob, language).as_row() == summary(earlier, language).as_row()
        except GitError:
            return False

    def run(self, part: Part) -> tuple[Outcome, Inputs]:
        """A part's flow stays in use until it ends, so garbage is collected between parts and seldom within one."""
        if self._runs and not self._is_small:
            gc.collect(0 if self._runs % _FULL_COLLECTION else 2)
        self._runs += 1
        change, apps = self.adding(part.paths), Apps(self.reader)
        rules = select_rules(self._settings.ignore_rules, self._lessons)
        finder = Finder(
            apps, [half for rule in rules if (half := _half(rule, part.across))], self._settings.ignore_paths
        )
        found = finder.find(change, None)
        self.reader.summaries.save()  # for the other workers
        app = apps.of(change)
        app.forget_flow()
        consulted = {*part.paths, *app.consulted, *self.reader.build_files}
        searches = [(query, paths) for query, (paths, _) in app.searches.items()]
        inputs = Inputs(sorted(consulted), sorted(app.summarised - consulted), searches)
        skipped, unread = change.skipped if part.across else [], change.unread + [path for path, _ in finder.unparsed]
        return Outcome(found.findings, skipped + finder.unparsed, found.missing, unread), inputs


def _half(rule: Rule, across: bool) -> Rule | None:
    if across:
        return rule._replace(in_code=None) if rule.in_app else None
    return rule._replace(in_app=None) if rule.in_code else None
