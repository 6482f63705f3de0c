"""Fits SZZ's weights, and measures it beside PyDriller's: accuracy on apps held out, and speed. See docs/labels.md.

python benchmarks/szz.py CLONES [PAIRS.csv ...] [--write] [--keep FOLDER] [--time APP]
"""

import argparse
import csv
import json
import os
import pickle
import random
import statistics
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from crashguard.files import write_atomically
from crashguard.git.commits import find_commit, list_commits
from crashguard.git.repository import repository_at
from crashguard.history.messages import Purpose
from crashguard.source.change import ChangeReader
from crashguard.training.fixes import Fix
from crashguard.training.labels import evidence_of, label_with_pydriller
from crashguard.training.szz.fit import fitted
from crashguard.training.szz.signs import signs_of
from crashguard.training.szz.suspects import WEIGHTS, likeliest

FLOW = ("unsafe", "origin", "call", "unguarded")


class Pair(NamedTuple):
    table: str
    app: str
    causes: set
    suspects: list  # for each commit of the fix
    pydriller: set


def gathered(folder, rows):
    """The rows whose commits the clone has, and for each fix its evidence and PyDriller's answer."""
    repo = repository_at(str(folder))
    pairs = [(table, *([find_commit(repo, name) for name in cell.split()] for cell in cells)) for table, *cells in rows]
    pairs = [(table, fixes, causes) for table, fixes, causes in pairs if all(fixes) and all(causes)]
    wanted = {fix for _, fixes, _ in pairs for fix in fixes}
    history = list_commits(repo, wanted)
    fixes = [Fix(commit._replace(message=""), Purpose.CRASH_FIX, "list") for commit in history if commit.hash in wanted]
    with closing(ChangeReader(repo)) as reader:
        blamed = {label.fix: label.inducing for label in label_with_pydriller(reader, fixes)}
        found = evidence_of(reader, history, fixes)
    return pairs, {fix.commit.hash: (fix.commit, evidence, blamed[fix]) for fix, evidence in found.items()}


def pairs_of(options):
    rows = defaultdict(list)
    for file in options.pairs:
        for row in csv.DictReader(file.read_text().splitlines()):
            rows[row["repo"].replace("/", "+")].append((file.stem, row["fix"], row["inducing"]))
    for app in rows:
        kept = options.keep and options.keep / f"{app}.pickle"
        if kept and kept.exists():
            pairs, found = pickle.loads(kept.read_bytes())
        else:
            pairs, found = gathered(options.clones / app, rows[app])
            if kept:
                kept.parent.mkdir(exist_ok=True)
                write_atomically(str(kept), pickle.dumps((pairs, found)))
        for table, fixes, causes in pairs:
            suspects = [signs_of(*found[fix][:2]) for fix in fixes]
            yield Pair(table, app, set(causes), suspects, {name for fix in fixes for name in found[fix][2]})


def weights_from(pairs):
    return fitted((suspects, pair.causes) for pair in pairs for suspects in pair.suspects)


def held_out(pairs):
    """Each app is answered with weights from all the others."""
    weights = {app: weights_from([p for p in pairs if p.app != app]) for app in {pair.app for pair in pairs}}
    return [{name for each in pair.suspects for name in likeliest(each, weights[pair.app])} for pair in pairs]


def without_flow(pair):
    """A commit that only the flow points to is no suspect then."""
    own = [{name: row for name, row in each.items() if {"repaired", "last"} & row.keys()} for each in pair.suspects]
    bare = [{name: {k: v for k, v in row.items() if k not in FLOW} for name, row in each.items()} for each in own]
    return pair._replace(suspects=bare)


def newest(pair):
    return {min(each, key=lambda name: each[name]["age"]) for each in pair.suspects if each}


def score(answers):
    right, named, true = map(sum, zip(*((len(t & f), len(f), len(t)) for t, f in answers), strict=True))
    each = statistics.fmean(2 * len(truth & found) / (len(truth) + len(found)) for truth, found in answers)
    return right / max(1, named), right / true, 2 * right / (named + true), each


def compare(pairs):
    methods = {
        "crashguard": held_out(pairs),
        "without the flow": held_out(list(map(without_flow, pairs))),
        "the newest suspect": list(map(newest, pairs)),
        "PyDriller": [pair.pydriller for pair in pairs],
    }
    print("| Pairs | SZZ | Precision | Recall | F1 | Mean F1 of a fix |\n| --- | --- | --- | --- | --- | --- |")
    for table in ("all", *dict.fromkeys(pair.table for pair in pairs)):
        for name, found in methods.items():
            answers = [(p.causes, f) for p, f in zip(pairs, found, strict=True) if table in ("all", p.table)]
            print(f"| {table}, {len(answers)} | {name} |", *(f"{figure:.3f} |" for figure in score(answers)))
    chance = random.Random(0)
    samples = (chance.choices(range(len(pairs)), k=len(pairs)) for _ in range(200))
    ours, theirs = ([*zip((p.causes for p in pairs), methods[m], strict=True)] for m in ("crashguard", "PyDriller"))
    leads = [score([ours[i] for i in each])[2] - score([theirs[i] for i in each])[2] for each in samples]
    low, *_, high = statistics.quantiles(leads, n=40)
    print(f"\nF1 is {low:.2f} to {high:.2f} above PyDriller's (95%, over pairs).")


def time_label(app, runs):
    from run import CRASHGUARD, measure

    def seconds(szz):
        start = sum(os.times()[2:4])
        return measure(app, *CRASHGUARD, "label", "--szz", szz)[0], sum(os.times()[2:4]) - start

    times = [(*seconds("crashguard"), *seconds("pydriller")) for _ in range(runs)]
    wall, cpu, their_wall, their_cpu = map(statistics.median, zip(*times, strict=True))
    for clock, ours, theirs in (("Wall", wall, their_wall), ("CPU", cpu, their_cpu)):
        print(f"{clock}: `label` takes {ours:.1f} s, and {theirs:.1f} s with PyDriller: {theirs / ours:.1f} times.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds OWNER+NAME for each repository of the pairs")
    parser.add_argument("pairs", type=Path, nargs="*", help="CSV files with the columns repo, fix and inducing")
    parser.add_argument("--write", action="store_true", help="ship the weights that all the pairs give")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="each app's evidence; delete it to gather anew")
    parser.add_argument("--time", type=Path, metavar="APP", help="time `crashguard label` on this clone")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if pairs := list(pairs_of(options)):
        if options.write:
            write_atomically(str(WEIGHTS), json.dumps(weights_from(pairs), indent=1).encode() + b"\n")
        compare(pairs)
    if options.time:
        time_label(options.time, options.runs)


if __name__ == "__main__":
    main()
