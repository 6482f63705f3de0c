"""Which crash fixes each rule would have prevented, beside how often it fires elsewhere.

python benchmarks/cures.py fixes|fixed-files|files|commits APPS.csv CLONES [--rules NAME ...] [--list FILE]

fixes        undoes each small commit whose message names a crash; a finding that this brings back was cured by the fix
fixed-files  reads the files of those fixes whole, as they were before, and counts findings in 1,000 lines
files        does so with the apps' files at the listed commit
commits      runs the rules on ordinary commits, as the hook does, and counts the share that gets a finding

APPS.csv has the columns repo and commit, and CLONES a clone named OWNER+NAME for each.
"""

import argparse
import csv
import gc
import json
import re
import zlib
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from joblib import Memory, Parallel, delayed

from crashguard.assessment.scan.parts import GC_THRESHOLD
from crashguard.findings.finder import Finder
from crashguard.git.commits import list_commits
from crashguard.git.diff import Diff, FileDiff, Span
from crashguard.git.objects import list_tree
from crashguard.git.repository import repository_at
from crashguard.history.messages import Purpose, purpose_of
from crashguard.project.layout import CODE_SUFFIXES, SUFFIXES
from crashguard.rules import all_rules, rule_named
from crashguard.source.app import Apps
from crashguard.source.change import ChangeReader, Revision
from crashguard.training.labels import MAX_FIX_FILES, MAX_FIX_LINES

MAX_COMMIT_LINES = 4000


def small_crash_fixes(clone, head):
    """Each with its parent, and the blob of each of the app's files before it."""
    repo = repository_at(clone)
    named = [
        c for c in list_commits(repo, [head]) if len(c.parents) == 1 and purpose_of(c.message) == Purpose.CRASH_FIX
    ]
    fixes = []
    with closing(ChangeReader(repo)) as reader:
        for commit, diff in zip(named, reader.diffs(map(Revision.of, named)), strict=True):
            own = [file for file, _ in reader.own_files(Revision.of(commit).span, diff)]
            files = [file for file in own if file.path.endswith(CODE_SUFFIXES)] or own
            lines = sum(len(hunk.old) + len(hunk.new) for file in files for hunk in file.hunks)
            if 0 < len(files) <= MAX_FIX_FILES and lines <= MAX_FIX_LINES:
                fixes.append((commit.hash, commit.parents[0], {f.old_path: f.old_blob for f in files if f.old_blob}))
    return fixes


class Run:
    """One app. `total` counts commits or lines, also those that `--matching` spares from being analysed."""

    def __init__(self, name, head, options):
        self.name, self.head, self.options = name, head, options
        self.clone, cache = str(options.clones / name.replace("/", "+")), options.cache / name.replace("/", "+")
        cache.mkdir(parents=True, exist_ok=True)
        self.reader = ChangeReader(repository_at(self.clone), cache=str(cache))
        self.apps = Apps(self.reader)
        self.finder = Finder(self.apps, list(map(rule_named, options.rules or all_rules())))
        self.matches = re.compile(options.matching.encode()).search
        self.total, self.rows = 0, []

    def is_drawn(self, key):
        return zlib.crc32(f"{self.options.seed} {key}".encode()) % self.options.one_in == 0

    def listed_fixes(self):
        fixes = Memory(self.options.cache, verbose=0).cache(small_crash_fixes)(self.clone, self.head)
        return [fix for fix in fixes if self.is_drawn(fix[0])]

    def note(self, commit, change):
        """`at` is the commit in which the finding's line stands."""
        found = [finding._asdict() for finding in self.finder.find(change, None).findings]
        self.rows.append({"app": self.name, "commit": commit, "at": change.revision.span.head, "found": found})

    def changes(self, spans, name):
        revisions = [Revision(span, "", 0, None) for span in spans]
        for revision, diff in zip(revisions, self.reader.diffs(revisions), strict=True):
            hunks = [hunk for file in diff.compared for hunk in file.hunks]
            adds_code = any(h.new for f in diff.compared if f.path.endswith(CODE_SUFFIXES) for h in f.hunks)
            if self.options.what == "fixes" or (adds_code and sum(len(h.new) for h in hunks) <= MAX_COMMIT_LINES):
                self.total += 1
                if any(self.matches(b"\n".join([*hunk.lines(b"-"), *hunk.lines(b"+")])) for hunk in hunks):
                    self.note(name(revision.span), self.reader.change(revision, diff))

    def whole_files(self, name, commit, blobs):
        """As a change that adds them to the rest of the app."""
        contents = {path: self.reader.blobs.read(blob) for path, blob in blobs.items()}
        self.total += sum(text.count(b"\n") for path, text in contents.items() if path.endswith(CODE_SUFFIXES))
        files = [FileDiff(path, path, None, blobs[path]) for path, text in contents.items() if self.matches(text)]
        if files:
            diff = Diff(self.everything(commit), [self.reader.one_side(file, added=True) for file in files])
            self.note(name, self.reader.change(Revision(Span(None, commit), "", 0, None), diff))

    def everything(self, commit):
        return [FileDiff(path, path, None, blob) for path, blob in list_tree(self.reader.repo, commit).items()]

    def fixes(self):
        self.changes([Span(fix, parent) for fix, parent, _ in self.listed_fixes()], lambda span: span.base)

    def commits(self):
        drawn = [
            c for c in list_commits(self.reader.repo, [self.head]) if len(c.parents) == 1 and self.is_drawn(c.hash)
        ]
        self.changes([Revision.of(commit).span for commit in drawn], lambda span: span.head)

    def fixed_files(self):
        for fix, parent, blobs in self.listed_fixes():
            self.whole_files(fix, parent, blobs)

    def files(self):
        listed = self.everything(self.head)
        drawn = [file for file in listed if file.path.endswith(SUFFIXES) and self.is_drawn(file.path)]
        own = [file for file, _ in self.reader.own_files(Span(None, self.head), Diff(listed, drawn))]
        self.whole_files(self.head, self.head, {file.path: file.new_blob for file in own})


def run(name, head, options):
    gc.set_threshold(GC_THRESHOLD)
    app = Run(name, head, options)
    with closing(app.reader):
        getattr(app, options.what.replace("-", "_"))()
    return app.total, app.rows


def summarise(what, total, rows):
    by_commit, counts = what in ("fixes", "commits"), defaultdict(Counter)
    for row in rows:
        for group in (str, lambda rule: f"({rule_named(rule).kind})", lambda rule: "(all)"):
            said = [(group(each["rule"]), each["severity"] == "hint") for each in row["found"]]
            for rule, is_hint in set(said) if by_commit else said:
                counts[rule]["hints" if is_hint else "findings"] += 1
            for rule, _ in {(rule, 0) for rule, _ in said} if by_commit else said:
                counts[rule]["either"] += 1
    scale, unit = (100, "in 100 commits") if by_commit else (1000, "in 1,000 lines")
    print(f"{total:,} {'commits' if by_commit else 'lines'}; each count, and the same {unit}")
    print(f"{'':36}{'findings':>16}{'hints':>16}{'either':>16}")
    for rule, row in sorted(counts.items(), key=lambda pair: -pair[1]["either"]):
        cells = (f"{row[tier]:8}{scale * row[tier] / total:8.2f}" for tier in ("findings", "hints", "either"))
        print(f"{rule:36}{''.join(cells)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("fixes", "fixed-files", "files", "commits"))
    parser.add_argument("apps", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--rules", nargs="+", metavar="NAME", help="default: all")
    parser.add_argument("--only", default="", metavar="REGEX", help="the apps whose name has this")
    parser.add_argument("--matching", default="", metavar="REGEX", help="analyse only the diffs or files with this")
    parser.add_argument("--one-in", type=int, default=1, metavar="N", help="a random share of the commits or files")
    parser.add_argument("--seed", default="")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "crashguard-cures")
    parser.add_argument("--list", type=Path, metavar="FILE", help="write what was found in each commit, as JSON lines")
    options = parser.parse_args()
    apps = [
        row for row in csv.DictReader(options.apps.read_text().splitlines()) if re.search(options.only, row["repo"])
    ]
    results = Parallel(options.jobs)(delayed(run)(row["repo"], row["commit"], options) for row in apps)
    rows = [row for _, found in results for row in found]
    summarise(options.what, sum(total for total, _ in results), rows)
    if options.list:
        options.list.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    main()
