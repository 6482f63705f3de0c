"""From the traces in a folder and in crash issues to their fixes and suspects, as `crashguard trace` finds them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from crashguard.git.commits import Commit
from crashguard.git.repository import Repository
from crashguard.history.index import Progress
from crashguard.history.messages import Purpose
from crashguard.settings import load_settings
from crashguard.traces.explaining import Crash, Explainer, signature, with_lineage
from crashguard.traces.lineage import Lineage
from crashguard.traces.reading import Report
from crashguard.training.fixes import Fix, Testimony, fix_of, is_in_time

if TYPE_CHECKING:
    from crashguard.github.issues import CrashReport

type Told = tuple[Report, CrashReport | None]


def with_traces(
    repo: Repository, history: Sequence[Commit], found: Sequence[Fix], told: Sequence[Told], progress: Progress
) -> list[Fix]:
    """The fixes that were `found`, and those that the traces lead to, each with what its traces say of the cause."""
    fixes = {fix.commit.hash: fix for fix in found}
    order = {commit.hash: number for number, commit in enumerate(history)}
    linked = {fix.issue: fix for fix in found if fix.issue}
    for report, issue, crash in _crashes(repo, history[-1].hash, told, progress):
        if fix := linked.get(issue.number) if issue and issue.number in linked else _fix_of(crash, issue):
            name = fix.commit.hash
            if name in fixes and fixes[name].purpose == Purpose.CRASH_FIX:
                fix = fixes[name]
            testimony = _testimony(report.name, crash, order, order[name])
            fixes[name] = fix._replace(traces=tuple(dict.fromkeys([*fix.traces, testimony])))
    return list(fixes.values())


def _crashes(
    repo: Repository, head: str, told: Sequence[Told], progress: Progress
) -> Iterator[tuple[Report, CrashReport | None, Crash]]:
    """A crash that many reports hold is explained once."""
    settings, known = load_settings(repo), dict[object, list[Crash]]()

    def explain_all(lineage: Lineage) -> None:
        explainer = lru_cache(maxsize=1)(partial(Explainer, lineage, settings, head, seeks_twins=False))
        with progress("Reading traces", len(told)) as advance:
            for report in sorted((report for report, _ in told), key=lambda report: report.versions):
                for trace in report.traces:
                    if (key := (signature(trace), *report.versions)) not in known:
                        known[key] = explainer(report.versions).explain([trace], None).crashes
                advance(1)

    with_lineage(repo, settings, head, explain_all, progress)
    for report, issue in told:
        for key in dict.fromkeys((signature(trace), *report.versions) for trace in report.traces):
            yield from ((report, issue, crash) for crash in known[key])


def _fix_of(crash: Crash, issue: CrashReport | None) -> Fix | None:
    for lead in crash.fate.fixes if crash.fate else ():
        if not issue:
            return Fix(lead.commit, Purpose.CRASH_FIX, "trace")
        if is_in_time(lead.commit, issue):
            return fix_of(lead.commit, issue)._replace(source="trace")
    return None


def _testimony(name: str, crash: Crash, order: Mapping[str, int], fix: int) -> Testimony:
    """Where several releases fit, the one that was read may lie after the fix."""
    leads = [lead for lead in crash.suspects if order.get(lead.commit.hash, fix) < fix]
    if leads and leads[0].brought:
        return Testimony(name, ((leads[0].commit.hash, 1.0),), is_sure=True)
    total = sum(lead.score for lead in leads)
    return Testimony(name, tuple((lead.commit.hash, lead.score / total) for lead in leads))
