"""Pairs of a fix and its cause, from messages such as "regression from 51c7e02" or "broken by #12".

python benchmarks/szz_pairs.py CLONE... > pairs.csv

A clone's folder is named OWNER+NAME. Whole reverts are left out: any SZZ gets them right, and `label` never meets one.
"""

import argparse
import csv
import re
import sys
from pathlib import Path

from crashguard.git.commits import list_commits
from crashguard.git.repository import repository_at

NAME = r"(?:commit:? |change |PR |in )*[(`]?(?:https://\S+/commit/|(?:https://\S+/pull/|#)(?P<number>\d+)\b|(?=\w{7}))"
NAME += r"(?(number)|(?P<hash>[0-9a-f]{7,40})\b)"
BLAME = r"introduced|caused|broke|broken|regressed|regression|harmful|(?:got|was) lost|(?:accidentally|erroneously) \w+"
CUES = [
    rf"\b(?:{BLAME})(?: \w+){{0,4}}? (?:in|by|with|from|of|since):? {NAME}",
    rf"\b(?:cause:|fixup for|goes back to|(?:bug|crash|typo|error|mistake) (?:from|in)) {NAME}",
    rf"\bfix(?:e[sd])?:? (?!#|https://\S+/pull/){NAME}",
    rf"{NAME}\)?,? (?:\w+ly )?(?:broke|caused|introduced an? (?:bug|crash|regression))\b",
]
NO_FAULT = re.compile(r"(?i)^(?:revert|reland|reapply|merge|am |docs|test|build|ci\b|chore)|\btests?\b|translat|lint")
MAX_MESSAGE = 5000


def pairs_of(history):
    by_hash = {commit.hash[:7]: commit for commit in history}
    by_number = {found[1]: commit for commit in history if (found := re.search(r"\(#(\d+)\)$", commit.subject))}
    place = {commit.hash: number for number, commit in enumerate(history)}
    for fix in history:
        if (
            len(fix.parents) == 1
            and re.search(r"#\d|/pull/|[0-9a-f]{7}", fix.message)
            and not NO_FAULT.search(fix.subject)
        ):
            text = " ".join(re.sub(r"\(#\d+\)$", "", fix.message[:MAX_MESSAGE], flags=re.MULTILINE).split())
            links = [link for cue in CUES for link in re.finditer(cue, text, re.IGNORECASE)]
            named = [by_hash.get(link["hash"][:7]) if link["hash"] else by_number.get(link["number"]) for link in links]
            if causes := {c.hash for c in named if c and len(c.parents) == 1 and place[c.hash] < place[fix.hash]}:
                yield fix.hash, " ".join(sorted(causes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    clones, table = parser.parse_args().clones, csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["repo", "fix", "inducing"])
    for clone in clones:
        history = list_commits(repository_at(str(clone)), ["HEAD"])
        table.writerows((clone.name.replace("+", "/"), *pair) for pair in pairs_of(history))


if __name__ == "__main__":
    main()
