"""`trace` on the stack traces in apps' commit messages. docs/trace.md has the figures.

python benchmarks/traces.py CLONE... [--frames-only]

A commit that quotes a trace is taken as its fix. The trace is explained twice: at that commit's parent, and with no
release given. A frame is the app's if the parent has a file whose path spells its package and its file's name.
"""

import argparse
import os
import re
import statistics
from collections import Counter, defaultdict
from contextlib import closing

from crashguard.cache import with_cache
from crashguard.git.commits import list_commits, resolve
from crashguard.git.objects import list_tree
from crashguard.git.repository import repository_at
from crashguard.history.index import Index
from crashguard.history.messages import Purpose
from crashguard.settings import Settings
from crashguard.source.change import ChangeReader
from crashguard.traces.explaining import Explainer
from crashguard.traces.fate import QUOTES
from crashguard.traces.lineage import Lineage
from crashguard.traces.parsing import traces_in
from crashguard.traces.releases import GIVEN, TAG, Release
from crashguard.traces.resolving import Resolver
from crashguard.training.fixes import Fix
from crashguard.training.labels import label_fixes

WRITTEN = re.compile(r"((?:[a-z]\w*\.)+)[A-Z][\w$-]*\.[\w$<> -]*\((\w+\.(?:java|kt)):(\d+)\)")


def own_frames(repo, fix):
    """By a pattern of its own, so that what the parser misses counts."""
    paths = [f"/{path}" for path in list_tree(repo, fix.parents[0])]
    found = dict.fromkeys(WRITTEN.findall(fix.message))
    ends = {frame: f"/{frame[0].replace('.', '/')}{frame[1]}" for frame in found}
    return [
        (path[1:], int(frame[2])) for frame, end in ends.items() for path in [p for p in paths if p.endswith(end)][:1]
    ]


def cpu_seconds():
    """With git's."""
    return sum(os.times()[:4])


def blamed(repo, commit, path, line):
    return (repo.ask("blame", "-s", "-l", "--root", f"-L{line},{line}", commit, "--", path) or "")[:40]


def explained(repo, head, traces, given):
    def work(folder):
        with closing(Index(repo, folder, ())) as index:
            index.update(head)
            start = cpu_seconds()
            with closing(ChangeReader(repo, cache=folder)) as reader:
                crashes = Explainer(Lineage(index, reader), Settings(), head).explain(traces, given).crashes
            return crashes, (cpu_seconds() - start) / max(1, len(crashes))

    return with_cache(repo, work)


def causes_of(repo, head, fixes):
    with closing(ChangeReader(repo)) as reader:
        named = [Fix(fix._replace(message=""), Purpose.CRASH_FIX, "message") for fix in fixes]
        return {
            label.fix.commit.hash: label.inducing for label in label_fixes(reader, list_commits(repo, [head]), named)
        }


def resolving(repo, fix, own):
    with closing(ChangeReader(repo)) as reader:
        resolver = Resolver(reader)
        frames = [frame for trace in traces_in(fix.message) for frame in resolver.resolve(trace, fix.parents[0])]
    placed = {(frame.path.rpartition("/")[2], frame.frame.line): frame for frame in frames}
    found = [placed.get((path.rpartition("/")[2], line)) for path, line in own]
    return {
        "messages": 1,
        "messages with every frame resolved": all(found),
        "frames": len(own),
        "frames resolved to their file": sum(map(bool, found)),
        "and to a line that fits": sum(bool(frame and frame.fits) for frame in found),
    }


def explaining(repo, fix, own, crashes, cause):
    if not crashes:
        return {"messages": 1, "with a cause by SZZ": bool(cause)}
    crash = crashes[0]
    fixes = crash.fate.fixes if crash.fate else []
    suspects = [lead.commit.hash for lead in crash.suspects]
    top = next(((frame.path, frame.line) for frame in crash.frames if frame.line), own[0])
    return {
        "messages": 1,
        "every frame fits": all(frame.fits is not False for frame in crash.frames),
        "a tag is named": crash.release.how == TAG,
        "a finding explains it": bool(crash.findings),
        "the quoting commit is named as the fix": bool(fixes) and fixes[0].commit == fix,
        "also if its quotation is not counted": any(lead.commit == fix and lead.score >= QUOTES + 1 for lead in fixes),
        "with a cause by SZZ": bool(cause),
        "it is the first suspect": bool(suspects) and suspects[0] in cause,
        "it is a suspect": not set(suspects).isdisjoint(cause),
        "git blame of the top frame names it": bool(cause) and blamed(repo, crash.release.commit, *top) in cause,
    }


def measure(clone, arguments):
    """For each message, and each of the three tables: what is counted, and the seconds for a crash."""
    repo = repository_at(clone)
    head = resolve(repo, "HEAD")
    quoting = list_commits(repo, [head], "--no-merges", "-E", r"--grep=\.(java|kt):[0-9]+\)")
    frames = {fix: own for fix in quoting if fix.parents and (own := own_frames(repo, fix))}
    causes = causes_of(repo, head, frames) if frames and not arguments.frames_only else {}
    for fix, own in frames.items():
        yield fix, "Frames", resolving(repo, fix, own), None
        ways = {"At the fix's parent": Release(fix.parents[0], GIVEN), "With no release given": None}
        for way, given in {} if arguments.frames_only else ways.items():
            crashes, seconds = explained(repo, head, traces_in(fix.message), given)
            yield fix, way, explaining(repo, fix, own, crashes, causes.get(fix.hash, [])), seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--frames-only", action="store_true", help="it needs no index, and takes seconds")
    arguments = parser.parse_args()
    counts, times = defaultdict(Counter), defaultdict(list)
    for clone in arguments.clones:
        for _, table, tally, seconds in measure(clone, arguments):
            counts[table].update(tally)
            times[table] += [seconds] if seconds else []
    for table, counted in counts.items():
        print(table, *(f"  {name}: {number:d}" for name, number in counted.items()), sep="\n")
        if each := sorted(times[table]):
            print(f"  CPU seconds: median {statistics.median(each):.2f}, most {each[-1]:.2f}")
            print(f"  under a second: {sum(seconds < 1 for seconds in each)}")


if __name__ == "__main__":
    main()
