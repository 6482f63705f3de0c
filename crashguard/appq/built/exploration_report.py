"""An exploration, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.drawing import MAX_SCREENS, draw, screenshot
from crashguard.appq.built.exploration import Exploration
from crashguard.report.document import Block, Drawing, Heading, Listing, Paragraph, Table

_ENDINGS = {"finished": "It had nothing left to try.", "imported": "They come from a DroidBot recording."}
_KINDS = {"native": "Native crash: ", "anr": "Not responding: ", "script": "Unhandled: "}
_REPLAYS = {
    True: "It came back when these steps were replayed on a fresh install:",
    False: "It did not come back when it was replayed. These steps led to it:",
    None: "These steps led to it, and were not replayed:",
}
_TRIALS = {
    "rotate": "rotated",
    "background": "sent to the background",
    "kill": "killed and restored",
    "leave": "left while loading",
}
_FRAMES, _STEPS, _CRASHES, _NAMES = 8, 25, 10, 6


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def findings(exploration: Exploration, new: Sequence[Crash] | None = None, stuck: str | None = None) -> list[str]:
    """The parts of a headline. "No crash" never stands before the reason why that means little."""
    crashes, coverage = exploration.crashes, exploration.coverage
    doubt = "could not be explored" if exploration.problem else stuck or (coverage.stuck if coverage else None)
    if crashes:
        parts = [
            count(len(crashes), "crash", "crashes") + ("" if new is None else f" ({len(new) or 'none'} new)"),
            doubt,
        ]
    else:
        parts = [doubt, None if crashes is None else "no crash seen"]
    if coverage and coverage.reached is not None:
        parts.append(f"{len(coverage.reached):,} of {count(coverage.declared, 'activity', 'activities')} reached")
    elif exploration.screens:
        parts.append(f"{count(len(exploration.screens), 'screen')} reached")
    return list(filter(None, parts))


def summary(exploration: Exploration) -> str:
    reached = f"{count(len(exploration.screens), 'screen')} in {count(exploration.actions, 'action')}"
    if exploration.problem:
        return f"Could not explore: {exploration.problem}. It had reached {reached}, and the rest is unchecked."
    ending = _ENDINGS.get(exploration.ending, f"It then ran {exploration.ending}, with more left to try.")
    return f"Reached {reached}. {ending}" + " Crashes were not watched for." * (exploration.crashes is None)


def crash_name(crash: Crash) -> str:
    """It has no line number, so that CI knows it again in the next build."""
    owner, function = crash.frames[0][:2] if crash.frames else ("", "")
    place = ".".join(filter(None, (owner if crash.kind == "native" else owner.rpartition(".")[2], function)))
    return _KINDS.get(crash.kind, "") + crash.exception + f" in {place}" * bool(place)


def numbered(steps: Sequence[str]) -> list[str]:
    return [f"{position}. {step}" for position, step in enumerate(steps, 1)]


def crash_blocks(
    exploration: Exploration, notes: Mapping[int, list[Block]], first: Sequence[Crash] | None = None
) -> Iterator[Block]:
    """`notes` say more about each, by its position."""
    crashes = sorted(enumerate(exploration.crashes or ()), key=lambda item: item[1] not in (first or ()))
    for number, crash in crashes[:_CRASHES]:
        yield Heading(crash_name(crash) + f", {crash.times} times" * (crash.times > 1))
        if (screen := exploration.screens.get(crash.screen or "")) and screen.picture:
            yield Drawing("", partial(screenshot, screen))
        frames = [f"at {frame}" for frame in crash.frames] or [row.strip() for row in crash.stack if "at " in row[:6]]
        aborts = [row for row in crash.stack if row.startswith("Abort message")]
        if lines := [*filter(None, [crash.message[:300], *aborts]), *frames[:_FRAMES]]:
            yield Listing(lines)
        yield from notes.get(number, ())
        steps = numbered(crash.steps)
        yield Paragraph(_REPLAYS[crash.reproduced])
        yield Listing(steps if len(steps) <= _STEPS else [steps[0], "(the JSON has every step)", *steps[-_STEPS:]])
    if len(crashes) > _CRASHES:
        yield Paragraph(f"The JSON has {count(len(crashes) - _CRASHES, 'more crash', 'more crashes')}.")


def coverage_blocks(exploration: Exploration, touched: Sequence[str] = ()) -> Iterator[Block]:
    if not (coverage := exploration.coverage) or not exploration.screens:
        return
    yield Heading("Coverage")
    declared = count(coverage.declared, "activity", "activities")
    known = f"It reached {len(coverage.reached):,} of the app's {declared}." if coverage.reached is not None else ""
    others = f" Libraries declare {len(coverage.libraries):,} more." * bool(coverage.libraries)
    trials = Counter(trial for screen in exploration.screens.values() for trial in screen.trials)
    done = ", ".join(f"{trials[trial]:,} {words}" for trial, words in _TRIALS.items())
    yield Paragraph(f"{known}{others} Of {count(len(exploration.screens), 'screen')}: {done}.".strip())
    if touched:
        missed = [name for name in touched if name in coverage.unreached]
        outcome = f"It did not reach {_listed(missed)}." if missed else "It reached them all."
        yield Paragraph(f"The change touches {_listed(touched)}. {outcome}")
    reasons = defaultdict(list)
    for name, reason in coverage.unreached.items():
        reasons[reason].append(name)
    if rows := sorted(reasons.items(), key=lambda item: -len(item[1]))[:_CRASHES]:
        yield Table(("Not reached", "Likely reason"), [(_listed(names, 2), reason[:200]) for reason, names in rows])


def _listed(activities: Sequence[str], most: int = _NAMES) -> str:
    names = ", ".join(name.rpartition(".")[2] for name in activities[:most])
    return names + f" and {len(activities) - most:,} more" * (len(activities) > most)


def graph_blocks(exploration: Exploration) -> Iterator[Block]:
    if screens := exploration.screens:
        crashed = {crash.screen for crash in exploration.crashes or ()}
        title = "The view graph" + f": its first {MAX_SCREENS} screens" * (len(screens) > MAX_SCREENS)
        yield Drawing(title, partial(draw, screens, exploration.graph.switches, crashed))
