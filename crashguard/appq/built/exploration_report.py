"""An exploration, in words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from crashguard.appq.built.drawing import MAX_SCREENS, draw
from crashguard.appq.built.exploration import Crash, Exploration
from crashguard.report.document import Block, Drawing, Heading, Listing, Paragraph

_ENDINGS = {"finished": "Every tap that it found was tried.", "imported": "They come from a DroidBot recording."}
_KINDS = {"exception": "", "native": "Native crash: ", "anr": "Not responding: "}
_FRAMES, _STEPS, _CRASHES = 5, 25, 10


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def summary(exploration: Exploration) -> str:
    reached = f"{count(len(exploration.screens), 'screen')} in {count(exploration.actions, 'action')}"
    if exploration.problem:
        return f"Could not explore: {exploration.problem}. It had reached {reached}, and the rest is unchecked."
    ending = _ENDINGS.get(exploration.ending, f"It then ran {exploration.ending}, with taps left to try.")
    if exploration.crashes is None:
        return f"Reached {reached}. {ending} Crashes were not watched for."
    crashes = count(len(exploration.crashes), "crash", "crashes") if exploration.crashes else "no crash"
    return f"Reached {reached}, and saw {crashes}. {ending}"


def crash_blocks(crashes: Sequence[Crash], notes: Mapping[int, list[str]]) -> Iterator[Block]:
    """`notes` are further sentences about each, by its position."""
    for number, crash in enumerate(crashes[:_CRASHES]):
        yield Heading(_KINDS.get(crash.kind, "") + crash.exception + f", {crash.times} times" * (crash.times > 1))
        if lines := [*filter(None, [crash.message[:300]]), *(f"at {frame}" for frame in crash.frames[:_FRAMES])]:
            yield Listing(lines)
        yield from map(Paragraph, notes.get(number, ()))
        steps = [f"{position}. {step}" for position, step in enumerate(crash.steps, 1)]
        yield Paragraph("To reproduce it:")
        yield Listing(steps if len(steps) <= _STEPS else [steps[0], "(the JSON has every step)", *steps[-_STEPS:]])
    if len(crashes) > _CRASHES:
        yield Paragraph(f"The JSON has {count(len(crashes) - _CRASHES, 'more crash', 'more crashes')}.")


def graph_blocks(exploration: Exploration) -> Iterator[Block]:
    if screens := exploration.screens:
        crashed = {crash.screen for crash in exploration.crashes or ()}
        title = "The view graph" + f": its first {MAX_SCREENS} screens" * (len(screens) > MAX_SCREENS)
        yield Drawing(title, partial(draw, screens, exploration.graph.switches, crashed))
