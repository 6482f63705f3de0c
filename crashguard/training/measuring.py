"""Measuring a batch of commits, by the same code that the hook runs. Labels play no part here."""

import gc
from array import array
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from crashguard.cache import with_cache
from crashguard.features.lines import NUMBERS
from crashguard.features.measure import measure
from crashguard.findings.finder import Finder
from crashguard.findings.rule import Finding
from crashguard.git.commits import Commit
from crashguard.git.diff import Diff
from crashguard.git.repository import Repository
from crashguard.history.index import Index
from crashguard.history.past import History
from crashguard.rules import select_rules
from crashguard.settings import Settings
from crashguard.source.app import Apps
from crashguard.source.change import ChangeReader, Revision

MAX_ADDED_LINES = 4000  # above it a commit is an import of code, and its lines would swamp the rest


class Measured(NamedTuple):
    """Of the commits that add code."""

    commits: list[str]
    inputs: list[dict[str, float]]
    findings: list[list[Finding]]
    places: list[dict[str, tuple[int, array[int]]]]  # for each file of a commit: its first line's position, its rows
    vocabulary: list[str]
    line_commit: NDArray[np.int32]  # for each added line, the position of its commit
    line_tokens: csr_matrix
    line_numbers: NDArray[np.float32]


def measure_commits(repo: Repository, settings: Settings, head: str, commits: Sequence[Commit]) -> Measured:
    gc.set_threshold(500_000, 5, 5)

    def work(folder: str) -> Measured:
        with ExitStack() as stack:
            index = stack.enter_context(closing(Index(repo, folder, settings.exclude)))
            index.update(head)
            reader = stack.enter_context(closing(ChangeReader(repo, settings.exclude, settings.levels, folder)))
            apps = Apps(reader)
            rules = Finder(apps, select_rules(settings.ignore_rules), settings.ignore_paths)
            return _measure(reader, apps, History(index), rules, commits)

    return with_cache(repo, work)


def update_index(repo: Repository, exclude: tuple[str, ...], head: str) -> None:
    def work(folder: str) -> None:
        with closing(Index(repo, folder, exclude)) as index:
            index.update(head)

    with_cache(repo, work)


def _added_lines(reader: ChangeReader, revision: Revision, diff: Diff) -> int:
    code = (file for file, kind in reader.own_files(revision.span, diff) if kind in ("java", "kotlin"))
    return sum(len(hunk.new) for file in code for hunk in file.hunks)


def _measure(reader: ChangeReader, apps: Apps, history: History, rules: Finder, commits: Sequence[Commit]) -> Measured:
    kept: list[str] = []
    inputs, findings, places = [], [], []
    vocabulary: dict[str, int] = defaultdict(lambda: len(vocabulary))
    tokens, ends, numbers, owners = array("i"), array("i", [0]), array("f"), array("i")
    revisions = list(map(Revision.of, commits))
    for commit, revision, diff in zip(commits, revisions, reader.diffs(revisions), strict=True):
        if not 0 < _added_lines(reader, revision, diff) <= MAX_ADDED_LINES:
            continue
        past = history.past_of(change := reader.change(revision, diff))
        found = rules.find(change, past).findings
        measured = measure(change, apps.of(change), past, found)
        if not measured.lines:
            continue
        files: dict[str, tuple[int, array[int]]] = {}
        for line in measured.lines:
            files.setdefault(line.path, (len(owners), array("i")))[1].append(line.row)
            tokens.extend(map(vocabulary.__getitem__, line.words + line.context))
            ends.append(len(tokens))
            numbers.extend(line.numbers)
            owners.append(len(kept))
        kept.append(commit.hash)
        inputs.append(measured.inputs)
        findings.append(found)
        places.append(files)
    matrix = csr_matrix((np.ones(len(tokens), np.int8), tokens, ends), shape=(len(owners), len(vocabulary)))
    lines = (np.array(owners), matrix, np.array(numbers).reshape(-1, len(NUMBERS)))
    return Measured(kept, inputs, findings, places, list(vocabulary), *lines)
