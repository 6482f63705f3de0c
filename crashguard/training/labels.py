"""Labels: for each fix, the commits that caused the fault and the lines that it repaired."""

import gc
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from crashguard.git.commits import Commit
from crashguard.git.diff import Diff
from crashguard.history.index import Progress, no_progress
from crashguard.history.messages import Purpose
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.change import ChangeReader, Revision
from crashguard.traces.resolving import Resolver
from crashguard.training.fixes import Fix
from crashguard.training.quoted import quoted_frames
from crashguard.training.szz.clues import clues_in, clues_of, repaired_files
from crashguard.training.szz.evidence import REPAIRED, Evidence, Written
from crashguard.training.szz.signs import signs_of
from crashguard.training.szz.suspects import likeliest, shipped_weights
from crashguard.training.szz.trace import Start, trace

# A larger commit does other things too, and blames bystanders.
MAX_FIX_FILES = 6
MAX_FIX_LINES = 80
_BATCH = 250
_IGNORED_REVISION = re.compile(r"^[ \t]*([0-9a-f]{40,64})\b", re.MULTILINE)


class Repair(NamedTuple):
    """A line that a fix rewrote or guarded, where the commit that wrote it left it."""

    commit: str
    path: str
    line: int  # from 0


class Label(NamedTuple):
    fix: Fix
    inducing: list[str]  # the likeliest first; sought for crash fixes only
    repairs: list[Repair]


def label_fixes(
    reader: ChangeReader, history: Sequence[Commit], fixes: Sequence[Fix], progress: Progress = no_progress
) -> list[Label]:
    """`history` holds the fixes' ancestors, parents first. A fix that is too large to trust gets no label."""
    times = {commit.hash: commit.time for commit in history}
    return [_label(fix, evidence, times) for fix, evidence in evidence_of(reader, history, fixes, progress).items()]


def evidence_of(
    reader: ChangeReader, history: Sequence[Commit], fixes: Sequence[Fix], progress: Progress = no_progress
) -> dict[Fix, list[Evidence]]:
    gc.set_threshold(50_000, 5, 5)  # a walk makes many tuples, and few cycles
    resolver, usable = Resolver(reader), dict(_usable(reader, fixes))
    clues = {fix.commit.hash: _clues(resolver, fix, diff) for fix, diff in usable.items()}
    evidence: dict[str, list[Evidence]] = defaultdict(list)
    for item in trace(reader.repo, history, clues, _cosmetic_commits(reader), progress):
        evidence[item.clue.fix].append(item)
    return {fix: evidence[fix.commit.hash] for fix in usable}


def label_with_pydriller(reader: ChangeReader, fixes: Sequence[Fix]) -> list[Label]:
    from crashguard.training.szz.baseline import blamed_by_pydriller

    usable = [fix for fix, _ in _usable(reader, fixes)]
    blamed = blamed_by_pydriller(reader.repo, [fix.commit.hash for fix in usable])
    return [Label(fix, list(fix.inducing or sorted(found)), []) for fix, found in zip(usable, blamed, strict=True)]


def _usable(reader: ChangeReader, fixes: Sequence[Fix]) -> Iterator[tuple[Fix, Diff]]:
    for start in range(0, len(fixes), _BATCH):
        batch = fixes[start : start + _BATCH]
        for fix, diff in zip(batch, reader.diffs(Revision.of(fix.commit) for fix in batch), strict=True):
            own = [file for file, _ in reader.own_files(Revision.of(fix.commit).span, diff)]
            code = [file for file in own if file.path.endswith(CODE_SUFFIXES)]
            files = code or (own if fix.purpose == Purpose.CRASH_FIX else [])
            changed = sum(len(hunk.old) + len(hunk.new) for file in files for hunk in file.hunks)
            if fix.source == "list" or (0 < len(files) <= MAX_FIX_FILES and changed <= MAX_FIX_LINES):
                yield fix, diff


def _clues(resolver: Resolver, fix: Fix, diff: Diff) -> Iterator[Start]:
    reader, is_crash = resolver.reader, fix.purpose == Purpose.CRASH_FIX
    files = repaired_files(reader, reader.change(Revision.of(fix.commit), diff))
    yield from clues_of(fix.commit, files, only_repairs=not is_crash)
    if is_crash:
        yield from clues_in(fix.commit, quoted_frames(resolver, fix.commit))


def _cosmetic_commits(reader: ChangeReader) -> frozenset[str]:
    listed = reader.repo.read_file(".git-blame-ignore-revs") or b""
    return frozenset(_IGNORED_REVISION.findall(listed.decode("utf-8-sig", "replace").lower()))


def _label(fix: Fix, evidence: list[Evidence], times: Mapping[str, int]) -> Label:
    def may_be_cause(name: str) -> bool:
        return name in fix.inducing if fix.inducing else fix.reported is None or times[name] <= fix.reported

    evidence = [item for item in evidence if may_be_cause(item.commit.hash)]
    written = [item for item in evidence if isinstance(item, Written) and item.clue.role in REPAIRED]
    repairs = sorted({Repair(item.commit.hash, *item.place) for item in written})
    if fix.inducing or fix.purpose != Purpose.CRASH_FIX:
        return Label(fix, list(fix.inducing), repairs)
    traces = [t._replace(suspects=tuple(each for each in t.suspects if may_be_cause(each[0]))) for t in fix.traces]
    return Label(fix, likeliest(signs_of(fix.commit, evidence), shipped_weights(), traces), repairs)
