"""The whole answer for each trace."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from crashguard.cache import with_cache
from crashguard.findings.rule import Finding
from crashguard.git.commits import SHALLOW_CURE, resolve, shallow_cuts
from crashguard.git.objects import fetched_packs
from crashguard.git.repository import GitError, Repository
from crashguard.history.index import Index, Progress, no_progress
from crashguard.model.file import load_lessons
from crashguard.rules import select_rules
from crashguard.settings import Settings
from crashguard.source.app import Apps
from crashguard.source.change import ChangeReader
from crashguard.traces.elsewhere import Twin, subject_of, twins_of
from crashguard.traces.fate import Fate, follow
from crashguard.traces.following import Spot
from crashguard.traces.inspecting import Inspector, rules_for
from crashguard.traces.lineage import Lineage
from crashguard.traces.releases import GIVEN, HEAD, Release, Releases
from crashguard.traces.resolving import Located, Resolver
from crashguard.traces.scene import Scene, Watch, scene_of
from crashguard.traces.sightings import sightings
from crashguard.traces.stack import Trace, is_well_known
from crashguard.traces.suspects import Lead, suspects_of

MAX_CRASHES = 50
_FORKED = re.compile(r"com\.android\.(?!internal|org|okhttp)")  # launchers and calendars keep Android's packages
_PARTIAL = "this partial clone lacks earlier versions of the files; run `git fetch --refetch --no-filter`"


class Crash(NamedTuple):
    trace: Trace
    times: int  # that the text holds it
    release: Release
    frames: list[Located]
    spot: Spot | None
    is_exact: bool  # or else `spot` is only the first line of the function
    findings: list[Finding]
    null: str  # the name of what was null, if the trace shows it
    suspects: Sequence[Lead] = ()
    fate: Fate | None = None
    twins: Sequence[Twin] = ()
    unsearched: int = 0  # files that may hold more of those


class Explanation(NamedTuple):
    crashes: list[Crash]
    foreign: int  # different traces without a frame of the app
    missing: list[str]


def explain(
    repo: Repository,
    settings: Settings,
    traces: Sequence[Trace],
    at: str | None = None,
    versions: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Explanation:
    """`versions` are those that the text around the traces names."""
    head = resolve(repo, "HEAD")
    given = Release(resolve(repo, at), GIVEN, at) if at is not None else None

    def work(lineage: Lineage) -> Explanation:
        return Explainer(lineage, settings, head, versions).explain(traces, given, progress)

    return with_lineage(repo, settings, head, work, progress)


def with_lineage[T](
    repo: Repository, settings: Settings, head: str, work: Callable[[Lineage], T], progress: Progress
) -> T:
    def within(folder: str) -> T:
        with (
            closing(ChangeReader(repo, settings.exclude, settings.levels, folder)) as reader,
            closing(Index(repo, folder, settings.exclude)) as index,
        ):
            index.update(head, progress)
            return work(Lineage(index, reader))

    return with_cache(repo, within)


class Explainer:
    def __init__(
        self, lineage: Lineage, settings: Settings, head: str, versions: Sequence[str] = (), seeks_twins: bool = True
    ) -> None:
        self._lineage, self._head, apps = lineage, head, Apps(lineage.reader)
        self._resolver, self._inspector = Resolver(lineage.reader, apps.tree), Inspector(apps)
        self._releases = Releases(lineage, self._resolver, head, versions)
        self._rules = select_rules(settings.ignore_rules, load_lessons(lineage.repo, settings))
        self._missing, self._seeks_twins = set[str](), seeks_twins

    def explain(self, traces: Sequence[Trace], given: Release | None, progress: Progress = no_progress) -> Explanation:
        """Those that ended the app come first, then the most frequent."""
        times = Counter(map(signature, traces))
        first = {signature(trace): trace for trace in reversed(traces)}
        fatal = {signature(trace) for trace in traces if trace.process}
        keys = sorted(times, key=lambda key: (key not in fatal, -times[key]))
        crashes, foreign = list[Crash](), 0
        with progress("Tracing", len(keys)) as advance:
            for done, key in enumerate(keys):
                if len(crashes) == MAX_CRASHES:
                    self._missing.add(
                        f"{len(keys) - done:,} rarer traces are left out; give them in a file of their own"
                    )
                    break
                if crash := self._crash(first[key], times[key], given):
                    crashes.append(crash)
                else:
                    foreign += 1
                advance(1)
        if self._resolver.unreadable:
            self._missing.add(_PARTIAL)
        return Explanation(crashes, foreign, sorted(self._missing | self._inspector.missing))

    def _crash(self, trace: Trace, times: int, given: Release | None) -> Crash | None:
        self._inspector.consulted.clear()
        if not (found := self._scene(trace, given)):
            return None
        release, scene = found
        findings = list({(f.path, f.line, f.rule): f for f, _, _ in scene.fits}.values())
        crash = Crash(
            trace,
            times,
            release,
            scene.frames,
            scene.spot,
            scene.is_exact,
            findings,
            scene.null.title if scene.null else "",
        )
        try:
            return self._with_history(crash, scene) if scene.spot else crash
        except GitError:
            self._lacks_history()
            return crash

    def _lacks_history(self) -> None:
        if not fetched_packs(self._lineage.repo):
            raise
        self._missing.add(_PARTIAL)

    def _scene(self, trace: Trace, given: Release | None) -> tuple[Release, Scene] | None:
        """A fix often leaves the line where it was, so of releases that fit alike, one with a finding is taken."""
        try:
            releases = [given] if given else self._releases.fitting(trace)
        except GitError:
            self._lacks_history()
            releases = [Release(self._head, HEAD)]
        first = None
        for release in releases:
            if self._resolver.paths(sightings(trace), release.commit):
                rules = rules_for(trace, self._rules)
                scene = scene_of(trace, release.commit, self._resolver, self._inspector, rules)
                if scene.fits:
                    return release, scene
                first = first or (release, scene)
        return first

    def _with_history(self, crash: Crash, scene: Scene) -> Crash:
        lineage, inspector, watch = self._lineage, self._inspector, None
        lineage.index.update(scene.commit)
        subject, files = subject_of(scene) if self._seeks_twins else None, set(inspector.consulted)
        if scene.fits:
            finding = scene.fits[0].finding
            lines = lineage.lines(lineage.blobs([(scene.commit, finding.path)])[0])
            watch = Watch(scene.fits[0], Spot(finding.path, lines, finding.line - 1), lineage, inspector)
        suspects = suspects_of(scene, lineage, watch, files)
        if cuts := shallow_cuts(lineage.repo, scene.commit):
            self._missing.add(f"this clone is shallow, so older causes and tags are unknown; {SHALLOW_CURE}")
        fate = follow(scene, lineage, self._head, watch, files)
        near = (fate.today or scene.spot or scene.frames[0]).path
        twins = twins_of(subject, near, fate.today, self._head, inspector) if subject else ([], 0)
        suspects = [lead for lead in suspects if lead.commit.hash not in cuts]
        return crash._replace(suspects=suspects, fate=fate, twins=twins[0], unsearched=twins[1])


def signature(trace: Trace) -> tuple[object, ...]:
    """Android's own frames differ from phone to phone, and messages from user to user."""
    frames = (sighting.frame for sighting in sightings(trace))
    return trace.exception, *((*f[:2], f.line) for f in frames if not is_well_known(f.owner) or _FORKED.match(f.owner))
