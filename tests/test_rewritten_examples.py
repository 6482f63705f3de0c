"""No verdict depends on how an example is written.

REWRITE_SEED=7 tries other mixes, and REWRITE_ONLY=wrap_lines tries one rewrite on every example.
"""

import os
import random
from collections import Counter
from contextlib import closing

import pytest
from rewrites import REWRITES, rewrite_app
from rewrites.file import LANGUAGES, File

from crashguard.findings import finder
from examples import ALL, IDS, Branches

SEED, ONLY = os.environ.get("REWRITE_SEED", "1"), os.environ.get("REWRITE_ONLY")
FLOORS = {  # how many examples each must change, in each language
    "return_early": 12,
    "flip_comparisons": 8,
    "extract_locals": 60,
    "extract_constants": 40,
    "rename_variables": 60,
    "insert_base_classes": 80,
    "wrap_lines": 80,
}


def rewritten(example):
    """Also the rewrites that changed it, each with the suffixes of the files."""
    chance, applied = random.Random(f"{SEED} {example.rule} {example.title}"), set()
    left_out = chance.sample(REWRITES, 2)
    for rewrite in REWRITES:
        if rewrite.__name__ == ONLY if ONLY else rewrite not in left_out:
            sides = example.before, example.after
            new = [rewrite_app(side, rewrite, SEED) for side in sides]
            changed = [path for old, side in zip(sides, new, strict=True) for path in old if old[path] != side[path]]
            applied |= {(rewrite.__name__, path.rpartition(".")[2]) for path in changed}
            example = example._replace(before=new[0], after=new[1])
    return example, applied


@pytest.fixture(scope="module")
def mixes():
    return [rewritten(example) for example in ALL]


@pytest.fixture(scope="module")
def branches(tmp_path_factory, mixes):
    with closing(Branches(tmp_path_factory.mktemp("examples"), [*ALL, *(example for example, _ in mixes)])) as made:
        yield made


def code_of(side):
    return {path: text for path, text in side.items() if path.rpartition(".")[2] in LANGUAGES}


def unparsed(side):
    return {path for path, text in code_of(side).items() if File(path, text, SEED).root.find(kind="ERROR")}


@pytest.mark.parametrize("index", range(len(ALL)), ids=IDS)
def test_no_verdict_changes(branches, mixes, monkeypatch, index):
    monkeypatch.setattr(finder, "distinct", list)  # a report merges the warnings of a line, and rewrites split lines
    old, (new, _) = ALL[index], mixes[index]
    print(*(text for side in (new.before, new.after) for text in code_of(side).values()), sep="\n")
    assert unparsed(new.before) <= unparsed(old.before)
    assert unparsed(new.after) <= unparsed(old.after)
    plain, varied = (
        sorted((f.rule, (f.path, f.severity)) for f in branches.findings(i)) for i in (index, len(ALL) + index)
    )
    assert varied == plain
    assert (old.rule in dict(plain)) == bool(old.expected)


@pytest.mark.parametrize("name", [ONLY] if ONLY else [rewrite.__name__ for rewrite in REWRITES])
def test_a_rewrite_changes_many_examples(mixes, name):
    counts = Counter(language for _, applied in mixes for rewrite, language in applied if rewrite == name)
    assert min(counts[language] for language in LANGUAGES) >= FLOORS[name], counts
