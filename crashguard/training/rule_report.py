"""The page of rules: python -m crashguard.training.rule_report docs/rules.md. Pretraining adds what each does."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import groupby

from crashguard.files import write_atomically
from crashguard.findings.rule import Rule
from crashguard.history.messages import Purpose
from crashguard.rules import all_rules
from crashguard.training.dataset import Dataset, LabelledFinding

Hit = tuple[str, Dataset, LabelledFinding]
_INTRODUCTION = """# Crash rules

A rule reports only what the change causes, on the nearest changed line; old faults stay quiet. Rules ask about
[types and flow](analysis.md), and need no build. [Settings](settings.md) says how to silence one.

| Severity | Meaning | Where it shows |
| --- | --- | --- |
| `error` | It will crash when it is reached. | Everywhere. It makes the level high, and trips `fail_on`. |
| `warning` | It can often crash in ordinary use. | Everywhere. |
| `hint` | A suspicion with a reason, which is often wrong. | In `scan`, with `-v`, and folded in the bot's comment. |

Errors and warnings are the *findings*. A rule is listed with its highest severity, and gives a lower one where the
evidence is weaker. The [model card](../models/README.md#eight-other-apps) says how many crashes they find, and how
often they are right.
"""
_FIGURES = """The [training command](../models/README.md#training) writes the figures. They are for the training apps'
commits that add Java or Kotlin, and the warnings were chosen on those apps. *Hit rate* is the commits in 1,000 with a
finding or hint. *Fixed* is those on a line that a crash fix later repaired, and *lift* how much likelier that is than
for any added line. Lift understates errors, which are mostly cured in another file, such as the manifest.
"""


def rules_page(datasets: dict[str, Dataset]) -> Iterator[str]:
    hits: dict[str, list[Hit]] = defaultdict(list)
    for app, dataset in datasets.items():
        for finding in dataset.findings:
            hits[finding.finding.rule].append((app, dataset, finding))
    rules = list(all_rules().values())
    yield _INTRODUCTION
    yield "| Kind of crash | Rules |\n| --- | --- |"
    for kind, group in groupby(rules, lambda rule: rule.kind):
        title = str(import_module(f"crashguard.rules.{kind}").__doc__).removesuffix(".")
        yield f"| {title} | {', '.join(f'[{rule.name}](#{rule.name})' for rule in group)} |"
    if datasets:
        yield ""
        yield from _figures(rules, datasets, hits)
    for rule in rules:
        yield _entry(rule) + (_example(hits[rule.name]) if datasets else "")


def _figures(rules: Sequence[Rule], datasets: dict[str, Dataset], hits: dict[str, list[Hit]]) -> Iterator[str]:
    commits = sum(dataset.weights.sum() for dataset in datasets.values())
    lines = sum(dataset.weights[dataset.line_commit].sum() for dataset in datasets.values())
    base_rate = sum((dataset.line_blamed == Purpose.CRASH_FIX).sum() for dataset in datasets.values()) / lines
    yield _FIGURES
    yield "| Rule | Severity | Hit rate | Fixed | Lift |\n| --- | --- | --- | --- | --- |"
    for rule in rules:
        found = hits[rule.name]
        flagged = sum({(app, f.commit): dataset.weights[f.commit] for app, dataset, f in found}.values())
        expected = sum(dataset.weights[finding.commit] for _, dataset, finding in found) * base_rate
        fixed = sum(finding.fixed for _, _, finding in found)
        lift = f"{fixed / expected:.1f}" if fixed or expected >= 1 / 8 else "too few"
        yield f"| [{rule.name}](#{rule.name}) | {rule.severity} | {1000 * flagged / commits:.2f} | {fixed} | {lift} |"


def _entry(rule: Rule) -> str:
    about = f"*{rule.severity.capitalize()}.* {rule.about} Expect {rule.exception}. {rule.cure}"
    text = f"\n## {rule.name}\n\n{about}".replace("<", "&lt;")
    return f"{text}\n\nThrown by {rule.source}." if rule.source else text


def _example(hits: Sequence[Hit]) -> str:
    if not hits:
        return "\n\nNo sampled commit of the training apps has it."
    app, dataset, finding = max(hits, key=lambda hit: (hit[2].fixed, hit[1].commits[hit[2].commit].time))
    commit = dataset.commits[finding.commit].hash
    place = f"`{finding.finding.path.rpartition('/')[2]}:{finding.finding.line}`"
    outcome = ", which a crash fix later repaired" if finding.fixed else ""
    return f"\n\nCaught in [{app}@{commit[:9]}](https://github.com/{app}/commit/{commit}), at {place}{outcome}."


def write_page(path: str, datasets: dict[str, Dataset]) -> None:
    write_atomically(path, ("\n".join(rules_page(datasets)) + "\n").encode())


if __name__ == "__main__":
    write_page(sys.argv[1], {})
