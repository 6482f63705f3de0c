"""What the lessons that `crashguard train` would have left in use find on later commits. See docs/lessons.md.

python benchmarks/lessons.py APP [APP ...] [--runs N] [--one-in N] [--lessons-one-in N] [--list FILE]

Every file in which a commit wrote a line that a crash fix repaired is read. Findings are counted in a random share of
the commits, which stands for the rest.
"""

import argparse
import json
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from crashguard.findings.finder import Finder
from crashguard.findings.rule import HINT, WARNING
from crashguard.rules import select_rules
from crashguard.source.change import Revision
from crashguard.training.lessons.replay import only
from crashguard.training.lessons.teaching import keep, school_of
from crashguard.training.measuring import MAX_ADDED_LINES
from crashguard.training.mining import Mining, app_at, plan_all

FIRST = 0.4
COLUMNS = ("Lessons", "Repaired lines", "Found, shipped", "Found, with lessons", "Findings, shipped", "With lessons")


def stretches(repo, plan, runs):
    """`train` is run at the start of each, at the commit that the main line had reached."""
    times, weights = [commit.time for commit in plan.sample], list(plan.sample.values())
    cuts = np.quantile(times, np.linspace(FIRST, 1, runs + 1), weights=weights, method="inverted_cdf")
    for start, end in pairwise(map(int, cuts)):
        head = repo.text("rev-list", "-1", "--first-parent", f"--before={start}", plan.head)
        yield head, start, [commit for commit in plan.sample if start < commit.time <= end]


def replay(repo, plan, school, options):
    finder, total, listed = Finder(school.apps, select_rules(())), Counter(), []

    def shipped(commit, paths=None):
        """The places with a finding, or None for an import of code."""
        (diff,) = school.reader.diffs([revision := Revision.of(commit)])
        code = (file for file in diff.compared if file.path.endswith((".java", ".kt")))
        if sum(len(hunk.new) for file in code for hunk in file.hunks) > MAX_ADDED_LINES:
            return None
        found = finder.find(school.reader.change(revision, only(diff, paths) if paths else diff), None).findings
        return [(each.path, each.line) for each in found if each.severity != HINT]

    def stands_for(commit, one_in):
        return one_in * plan.sample[commit] * (int(commit.hash[-6:], 16) % one_in == 0)

    repaired = defaultdict(set)
    for (commit, path), lines in school.repaired.items():
        repaired[commit] |= {(path, line) for line in lines}
    for head, cut_off, commits in stretches(repo, plan, options.runs):
        kept = keep(school, head, cut_off).kept if head else []
        lessons = [lesson for lesson in kept if lesson.tier == WARNING]
        weights = {commit: stands_for(commit, options.lessons_one_in) for commit in commits}
        held = [(lesson, each) for lesson in lessons for each in school.holders.of(lesson) if each.commit in weights]
        trials = [
            (lesson, at) for lesson, at in held if weights[at.commit] or (at.commit.hash, at.path) in school.repaired
        ]
        school.replay.run(trials)
        taught = defaultdict(dict)
        for lesson, holder in trials:
            said = (each for each in school.replay.said[lesson, holder] if each.severity != HINT)
            taught[holder.commit] |= {(each.path, each.line): lesson.text for each in said}
        total["Lessons"] = len(lessons)
        for commit in commits:
            lines, weight = repaired[commit.hash], stands_for(commit, options.one_in)
            paths = {path for path, _ in (*lines, *taught[commit])}
            if not (weight or paths) or (before := shipped(commit, None if weight else paths)) is None:
                continue
            more, findings = taught[commit].keys() - {*before}, weight * len(before)
            found = (len(lines & {*before}), len(lines & {*before, *more}))
            row = (len(lines), *found, findings, findings + weights[commit] * len(more))
            total.update(dict(zip(COLUMNS[1:], row, strict=True)))
            listed += [(commit.hash, *place, taught[commit][place], place in lines) for place in sorted(more)]
    return total, listed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("apps", nargs="+", type=app_at)
    parser.add_argument("--runs", type=int, default=4, help="of `train`, over the latest 60%% of the commits")
    parser.add_argument("--one-in", type=int, default=16, help="of the commits, for the shipped rules")
    parser.add_argument("--lessons-one-in", type=int, default=2, help="and for the lessons")
    parser.add_argument("--list", type=argparse.FileType("w"), help="write what only the lessons found, as JSON lines")
    options, whole = parser.parse_args(), Counter()
    print(f"| App | {' | '.join(COLUMNS)} |\n|" + " --- |" * (len(COLUMNS) + 1))
    for app in options.apps:
        (plan,) = plan_all([app], Mining(most_clean=10**9))
        with school_of(repo := app.open(), plan) as school:
            total, listed = replay(repo, plan, school, options)
        whole.update(total)
        print(f"| {app.name} |", *(f"{total[column]:,.0f} |" for column in COLUMNS), flush=True)
        if options.list:
            options.list.writelines(f"{json.dumps([app.name, *row])}\n" for row in listed)
    print("| All |", *(f"{whole[column]:,.0f} |" for column in COLUMNS))
    found, findings = (whole[COLUMNS[i + 1]] / max(whole[COLUMNS[i]], 1) - 1 for i in (2, 4))
    print(f"With lessons: {found:+.0%} repaired lines found, and {findings:+.0%} findings.")


if __name__ == "__main__":
    main()
