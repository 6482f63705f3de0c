"""What a run leaves for CI to keep: JUnit XML, and a folder of logs and screenshots."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from crashguard.appq.built.apk.checks import Checks
from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.exploration import Exploration
from crashguard.appq.built.exploration_report import crash_name, numbered
from crashguard.files import write_atomically
from crashguard.report.text import printable


class Case(NamedTuple):
    name: str
    outcome: str = ""  # "failure", "error", "skipped", or nothing for a pass
    message: str = ""
    details: Sequence[str] = ()


def account_of(crash: Crash) -> list[str]:
    return [*(crash.stack or [crash.message]), "", "Steps:", *numbered(crash.steps)]


def crash_case(crash: Crash, outcome: str, message: str = "") -> Case:
    return Case(crash_name(crash), outcome, message or crash.message or crash.exception, account_of(crash))


def walk_cases(exploration: Exploration, known: Sequence[Crash], shortfalls: Sequence[str]) -> list[Case]:
    """A `known` crash fails nothing. An activity passes if it was reached and did not crash."""
    crashes, coverage = exploration.crashes or [], exploration.coverage
    outcome = "error" if exploration.problem else "failure" if shortfalls else ""
    cases = [Case("The walk", outcome, exploration.problem or "; ".join(shortfalls))]
    cases += (
        crash_case(c, "skipped", "the baseline has it too") if c in known else crash_case(c, "failure") for c in crashes
    )
    if coverage:
        crashed = {screen.activity for crash in crashes if (screen := exploration.screens.get(crash.screen or ""))}
        cases += (Case(name) for name in coverage.reached or () if name not in crashed)
        cases += (Case(name, "skipped", reason) for name, reason in coverage.unreached.items())
    return cases


def static_cases(checks: Checks, fail_on: str, is_release: bool) -> list[Case]:
    failing = set(checks.failing("new-crash" if fail_on == "new-crash" else "crash"))
    faults = checks.update.faults if checks.update else []
    failing.update(faults if is_release else ())
    return [
        Case(f"{each.kind}: {each.subject}", "failure" if each in failing else "skipped", each.text, [each.cure])
        for each in (*checks.crashes, *faults)
    ]


def write_junit(path: str, package: str, cases: Sequence[Case]) -> None:
    outcomes = [case.outcome for case in cases]
    totals = {"tests": len(cases), "failures": outcomes.count("failure"), "errors": outcomes.count("error")}
    root = ElementTree.Element("testsuites", {name: str(total) for name, total in totals.items()})
    suite = ElementTree.SubElement(root, "testsuite", root.attrib, name="appq", skipped=str(outcomes.count("skipped")))
    names: list[str] = []
    for case in cases:
        names.append(case.name)
        name = case.name + f" ({names.count(case.name)})" * (names.count(case.name) > 1)
        element = ElementTree.SubElement(suite, "testcase", classname=_text(package), name=_text(name))
        if case.outcome:
            result = ElementTree.SubElement(element, case.outcome, message=_text(case.message))
            result.text = "\n".join(map(_text, case.details))
    ElementTree.indent(root)
    write_atomically(path, ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _text(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(filter(str.isprintable, printable(text.expandtabs(4))))


def write_artifacts(folder: str, exploration: Exploration) -> None:
    def write(name: str, content: bytes | Sequence[str]) -> None:
        lines = content if isinstance(content, bytes) else "\n".join((*content, "")).encode(errors="replace")
        write_atomically(os.path.join(folder, name), lines)

    os.makedirs(folder, exist_ok=True)
    write("logcat.txt", exploration.log)
    for number, (name, screen) in enumerate(exploration.screens.items(), 1):
        for stem in (
            f"screen-{number}",
            *(f"crash-{n}" for n, c in enumerate(exploration.crashes or (), 1) if c.screen == name),
        ):
            if screen.picture:
                write(f"{stem}.jpg", screen.picture)
    for number, crash in enumerate(exploration.crashes or (), 1):
        write(f"crash-{number}.txt", [*account_of(crash), "", "Log:", *crash.log])
