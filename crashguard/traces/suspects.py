"""The commits that may have caused a crash, each with its reason. docs/trace.md says how often the first is right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crashguard.git.commits import Commit
from crashguard.history.lines import names_of
from crashguard.history.past import DAY
from crashguard.traces.following import Hop, Spot, function_edit, hops
from crashguard.traces.lineage import Lineage
from crashguard.traces.scene import Scene, Watch

# How strongly each clue speaks. They fade with age, since most faults show soon after they are made.
_WROTE, _UNGUARDED, _ORIGIN, _CALLER, _MOVED = 1.0, 1.0, 0.5, 0.4, 0.3
_BROUGHT = 1.5
_SAME_NAMES, _SAME_FUNCTION, _SAME_FILE = 0.25, 0.15, 0.1
_GRACE_DAYS, _FADING = 10, 0.75
_FURTHER = 0.3  # the commit that wrote a function wrote all its lines, so those are not independent witnesses
_RECENT = 25  # commits to the file
NEAREST = 15  # commits that are searched for a hint's beginning or end
_SHOWN = 5


class Lead(NamedTuple):
    commit: Commit
    reason: str
    score: float
    brought: bool = False  # the finding


class Clue(NamedTuple):
    commit: str
    weight: float
    reason: str


def _place(spot: Spot) -> str:
    return f"{spot.path.rpartition('/')[2]}:{spot.row + 1}"


def suspects_of(scene: Scene, lineage: Lineage, watch: Watch | None, consulted: Iterable[str]) -> list[Lead]:
    """The likeliest first. `consulted` are the files that the finding depends on."""
    if not scene.spot:
        return []
    earlier = lineage.ancestors(scene.commit)
    own = list(hops(lineage, scene.spot, earlier))
    author = own[-1].step.commit if own else None
    since = earlier & -(2 << own[-1].step.number) if own else earlier  # what came before the line cannot have broken it
    clues = [*_of_line(scene, own), *_of_function(scene, scene.spot, lineage, since)]
    for spot, name in scene.origins:
        whose = f"`{name}`" if name else "a variable of the crashing line"
        clues += _wrote(lineage, spot, earlier, _ORIGIN, f"wrote {_place(spot)}, where {whose} gets its value")
    for depth, spot in enumerate(scene.callers, 1):
        clues += _wrote(lineage, spot, earlier, _CALLER / depth, f"wrote the call at {_place(spot)}")
    cause = brought = None
    if watch:
        for hop in own:
            watch.add(hop.start)
        steps = lineage.steps({path for each in consulted for path in lineage.family(each)}, earlier)
        steps = steps if watch.is_sure else steps[-NEAREST:]
        if brought := lineage.first(steps, watch.holds, author):
            clues.append(Clue(brought, _BROUGHT, f"brought the finding ({scene.fits[0].rule.name})"))
            cause = brought if watch.is_sure else None
    commits = lineage.commits([scene.commit, *(clue.commit for clue in clues)])
    leads = [_faded(lead, commits[scene.commit]) for lead in leads_of(clues, commits, _FURTHER)]
    leads = [lead._replace(brought=lead.commit.hash == brought) for lead in leads]
    leads.sort(key=lambda lead: (lead.commit.hash != cause, -lead.score, lead.commit.hash))
    others = [lead for lead in leads if lead.commit.hash != author][: _SHOWN - 1]
    return [lead for lead in leads if lead.commit.hash == author or lead in others]


def leads_of(clues: Iterable[Clue], commits: dict[str, Commit], further: float = 1) -> list[Lead]:
    """`further` is how much each clue after a commit's strongest counts."""
    by_commit = defaultdict(list)
    for clue in sorted(dict.fromkeys(clues), key=lambda clue: -clue.weight):
        by_commit[clue.commit].append(clue)
    leads = []
    for name, (strongest, *others) in by_commit.items():
        weaker = [clue.reason for clue in others if clue.weight < strongest.weight]
        reason = ", and ".join([strongest.reason, *weaker[:1]])
        leads.append(Lead(commits[name], reason, strongest.weight + further * sum(clue.weight for clue in others)))
    return leads


def _faded(lead: Lead, release: Commit) -> Lead:
    days = max(0, release.time - lead.commit.time) / DAY
    return lead._replace(score=lead.score / (days / _GRACE_DAYS + 1) ** _FADING)


def _of_line(scene: Scene, own: list[Hop]) -> Iterator[Clue]:
    what = "the crashing line" if scene.is_exact else "the crashing function"
    for step, _, start, end in own:
        if not end:
            yield Clue(step.commit, _WROTE, f"wrote {what}")
        elif start.path[-3:] != end.path[-3:]:
            yield Clue(step.commit, _MOVED, f"converted {what} to Kotlin")
        elif start.mark.function != end.mark.function:
            yield Clue(step.commit, _MOVED, f"moved {what} from `{end.mark.function}` to `{start.mark.function}`")


def _wrote(lineage: Lineage, spot: Spot, earlier: int, weight: float, reason: str) -> Iterator[Clue]:
    return (Clue(hop.step.commit, weight, reason) for hop in hops(lineage, spot, earlier) if not hop.end)


def _of_function(scene: Scene, spot: Spot, lineage: Lineage, among: int) -> Iterator[Clue]:
    function, names = spot.mark.function, scene.names
    for edit in lineage.edits(lineage.steps(lineage.family(spot.path), among)[::-1][:_RECENT]):
        commit, change = edit.step.commit, function_edit(edit, function)
        if change and change.checks_gained(names) < 0:
            yield Clue(commit, _UNGUARDED, f"removed a check from `{function}`")
        elif change and (shared := sorted(change.names & scene.subjects)):
            yield Clue(commit, _SAME_NAMES, f"changed how `{function}` uses `{shared[0]}`")
        elif change:
            yield Clue(commit, _SAME_FUNCTION, f"changed `{function}`")
        elif scene.subjects and edit.before and edit.step.former[-3:] == edit.step.path[-3:]:
            old, new = ({line.strip() for line in side} for side in edit[1:])
            removed, added = (names_of(line.encode() for line in lines) for lines in (old - new, new - old))
            if shared := sorted((removed ^ added) & scene.subjects):
                yield Clue(commit, _SAME_FILE, f"changed another use of `{shared[0]}` in the file")
