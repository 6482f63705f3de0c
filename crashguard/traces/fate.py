"""What has become of a crash since its release: where its line is, and whether a commit seems to have fixed it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crashguard.git.commits import Commit, list_commits
from crashguard.history.messages import Purpose
from crashguard.traces.following import Hop, Spot, function_edit, hops, same_row
from crashguard.traces.lineage import Lineage
from crashguard.traces.outline import rows_of
from crashguard.traces.parsing import traces_in
from crashguard.traces.scene import Scene, Watch
from crashguard.traces.suspects import NEAREST, Clue, Lead, leads_of

# A commit seems to be the fix if its clues add up to 1.
_ENDS_FINDING, QUOTES, _GUARDS, _REWRITES, _SAME_NAMES = 1.0, 1.5, 0.7, 0.5, 0.3
_SAYS = {Purpose.CRASH_FIX: (0.7, "says that it fixes a crash"), Purpose.BUG_FIX: (0.3, "says that it fixes a bug")}
_DESPITE_FINDING = 1.5
_NEXT = 25  # commits to the crashing file; of the others, only those that say that they fix a crash are read


class Fate(NamedTuple):
    today: Spot | None  # None if the line is gone
    rewrites: list[Commit]  # of the line, the earliest first
    fixes: list[Lead]  # the likeliest first
    finding_remains: bool | None  # None if there was none


def follow(scene: Scene, lineage: Lineage, head: str, watch: Watch | None = None, files: Iterable[str] = ()) -> Fate:
    """`files` are those that the watched finding depends on."""
    if not scene.spot:
        return Fate(None, [], [], None)
    later = lineage.ancestors(head) & ~lineage.ancestors(scene.commit)
    moves = list(hops(lineage, scene.spot, later, forward=True))
    today = _today(moves[-1].end if moves else scene.spot, lineage, head)
    rewrites = [hop for hop in moves if hop.rewrites]
    clues = [*map(_of_rewrite, rewrites[:1]), *_of_functions(scene, scene.spot, lineage, later)]
    remains = None
    if watch:
        for spot in filter(None, [*(hop.end for hop in moves), today]):
            watch.add(spot)
        if not (remains := watch.holds(head)):
            steps = lineage.steps({path for file in files for path in lineage.family(file)}, later)
            steps = steps if watch.is_sure else steps[:NEAREST]
            guess = min(clues, key=lambda clue: -clue.weight).commit if clues else None
            if ended := lineage.first(steps, lambda commit: not watch.holds(commit), guess):
                clues.append(Clue(ended, _ENDS_FINDING, "ends the finding"))
    quoting = _quoting(scene, lineage, head) if later else []
    clues += [Clue(name, QUOTES, "quotes this crash") for name in quoting]
    commits = lineage.commits([*(clue.commit for clue in clues), *(hop.step.commit for hop in rewrites)])
    leads = [lead for lead in leads_of(clues, commits) if lead.score >= (_DESPITE_FINDING if remains else 1)]
    # Whatever comes after the fix is about another crash, unless it says otherwise.
    leads.sort(key=lambda lead: (lead.commit.hash not in quoting, lineage.ancestors(lead.commit.hash).bit_count()))
    return Fate(today, [commits[hop.step.commit] for hop in rewrites], leads[:3], remains)


def _today(spot: Spot | None, lineage: Lineage, head: str) -> Spot | None:
    if not spot or not (version := lineage.version(spot.path, head)):
        return None
    lines = lineage.lines(version[1])
    if rows := rows_of(lines, spot.mark):
        return Spot(version[0], lines, same_row(spot, rows))
    alike = [row for row, line in enumerate(lines) if line.strip() == spot.mark.text]  # a merge has moved it
    return Spot(version[0], lines, alike[0]) if len(alike) == 1 else None


def _of_rewrite(hop: Hop) -> Clue:
    if hop.end and hop.end.mark.text.count("!!") < hop.start.mark.text.count("!!"):
        return Clue(hop.step.commit, _REWRITES + _SAME_NAMES, "takes a `!!` out of the crashing line")
    return Clue(hop.step.commit, _REWRITES, f"{'rewrites' if hop.end else 'deletes'} the crashing line")


def _of_functions(scene: Scene, top: Spot, lineage: Lineage, later: int) -> Iterator[Clue]:
    names, said = scene.names, set()
    spots = [top, *(spot for spot, _ in scene.origins), *scene.callers]
    for path, function in dict.fromkeys((spot.path, spot.mark.function) for spot in spots):
        steps = lineage.steps(lineage.family(path), later)
        is_top = (path, function) == (top.path, top.mark.function)
        first = _NEXT if is_top else 0
        steps = steps[:first] + [step for step in steps[first:] if step.purpose == Purpose.CRASH_FIX][:_NEXT]
        for change in filter(None, (function_edit(edit, function) for edit in lineage.edits(steps))):
            step, shared = change.step, sorted(change.names & names)
            if change.checks_gained(names | change.names if step.purpose else names) > 0:
                yield Clue(step.commit, _GUARDS if is_top else _SAME_NAMES, f"adds a check to `{function}`")
            elif shared:
                yield Clue(step.commit, _SAME_NAMES, f"changes how `{function}` uses `{shared[0]}`")
            if step.purpose and step.commit not in said and not _names_another(step.commit, scene, lineage):
                said.add(step.commit)
                yield Clue(step.commit, *_SAYS[Purpose(step.purpose)])


def _names_another(name: str, scene: Scene, lineage: Lineage) -> bool:
    message = re.sub(r"\bNPE", "NullPointerException", lineage.commits([name])[name].message)
    named = tuple(re.findall(r"\b[A-Z]\w+Exception\b", message))
    thrown = [cause.exception for cause in scene.trace.causes if cause.exception.endswith("Exception")]
    return bool(named and thrown) and not any(each.endswith(named) for each in thrown)


def _quoting(scene: Scene, lineage: Lineage, head: str) -> list[str]:
    top, kind = scene.frames[0].frame[:2], scene.trace.exception.rpartition(".")[2]
    search = ("--no-merges", "--fixed-strings", f"--grep={'.'.join(top)[:500]}")
    return [
        commit.hash
        for commit in list_commits(lineage.repo, [head, f"^{scene.commit}"], *search)
        for trace in traces_in(commit.message)
        if (trace.exception.endswith(kind) or not trace.exception) and any(f[:2] == top for f in trace.frames)
    ]
