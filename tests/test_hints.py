"""The two tiers, and a rule that fails."""

import json
from argparse import ArgumentParser

import pytest
from conftest import SRC

from crashguard.cli import hook
from crashguard.findings.rule import HINT, Rule
from crashguard.rules import all_rules
from crashguard.source.file import Source

FILE = f"{SRC}/A.kt"


def judge(code):
    for use in code.named("sure", "maybe", "bug"):
        if use.name == "bug":
            use.arguments[3]
        yield (use, "it is sure") if use.name == "sure" else (use, "it may be <b>", HINT)


@pytest.fixture(autouse=True)
def two_tier_rule(monkeypatch):
    monkeypatch.setitem(all_rules(), "two-tiers", Rule("two-tiers", "warning", "Error", "About.", "Cure.", judge))


def stage(repo, *lines):
    repo.commit({FILE: "fun a() {\n}\n"})
    repo.stage({FILE: "\n".join(["fun a() {", *lines, "}\n"])})


def places(rows):
    return [(row["line"], row["severity"]) for row in rows]


def test_a_hint_has_its_own_key_and_gives_way_to_a_finding_on_its_line(repo):
    stage(repo, "maybe()", "sure()", "maybe(sure())")
    for report in (repo.check(), json.loads(repo.crashguard("scan", "--format", "json").out)):
        assert places(report["findings"]) == [(3, "warning"), (4, "warning")]
        assert places(report["hints"]) == [(2, "hint")]


def test_a_hint_interrupts_nobody(repo):
    stage(repo, "maybe()")
    assert "two-tiers" not in repo.crashguard("hook").out
    assert repo.crashguard("check", "--fail-on", "error").status == 0
    assert repo.crashguard("scan", "--fail-on", "error").status == 0
    assert json.loads(repo.crashguard("check", "--format", "sarif").out)["runs"][0]["results"] == []


def test_a_hint_shows_to_those_who_ask(repo):
    stage(repo, "maybe()")
    assert f"{FILE}:2: hint [two-tiers]" in repo.crashguard("check", "-v").out
    assert repo.crashguard("scan").out.endswith("no findings in 1 file, and 1 hint\n")
    for command in ("check", "scan"):
        folded = repo.crashguard(command, "--format", "markdown").out.partition("<details>")[2]
        assert "(two-tiers)" in folded.partition("</details>")[0]
        assert "`<b>`" in folded
    assert '<details id="two-tiers-hints">' in repo.crashguard("scan", "--format", "html").out


def test_a_conversion_to_kotlin_gets_no_hints_and_only_new_findings(repo):
    repo.commit({f"{SRC}/A.java": "class A { void a() {\nmaybe();\n} }\n"})
    repo.stage({f"{SRC}/A.java": None, FILE: "class A { fun a() {\nsure()\n} }\n"})
    assert repo.check()["findings"] == []
    repo.stage({FILE: "class A { fun a() {\nmaybe()\nsure()\nsure()\n} }\n"})
    assert (places(repo.check()["findings"]), repo.check()["hints"]) == ([(4, "warning")], [])


def test_a_file_that_is_not_code_has_an_empty_tree():
    assert Source("", b"<a/>", "resource").syntax.all_definitions == []


def test_a_comment_silences_a_hint(repo):
    stage(repo, "maybe() // crashguard: ignore two-tiers")
    assert repo.check()["hints"] == []


def test_a_rule_that_fails_costs_only_itself_in_that_file(repo, monkeypatch):
    monkeypatch.delenv("CRASHGUARD_DEBUG")
    stage(repo, "bug()", "java.io.File(name).listFiles()!!.size")
    repo.stage({f"{SRC}/B.kt": "fun b() = sure()\n"})
    report = repo.check()
    assert [finding["rule"] for finding in report["findings"]] == ["platform-null", "two-tiers"]
    assert any(
        note.startswith(f"two-tiers could not run in full: internal error in {FILE}") for note in report["missing"]
    )


def test_a_failure_in_describing_lines_keeps_the_findings(repo, monkeypatch):
    monkeypatch.delenv("CRASHGUARD_DEBUG")
    monkeypatch.setattr("crashguard.features.hazards.describe", lambda *_: {})
    stage(repo, "java.io.File(name).listFiles()!!.size")
    report = repo.check()
    assert [finding["rule"] for finding in report["findings"]] == ["platform-null"]
    assert f"The line model could not run in full: internal error in {FILE}" in "".join(report["missing"])


@pytest.mark.parametrize("arguments", hook.USUAL)
def test_the_hook_means_the_same_without_its_parser(arguments):
    hook.configure(parser := ArgumentParser())
    parsed = {key: value for key, value in vars(parser.parse_args(arguments)).items() if value is not None}
    assert parsed == {key: value for key, value in vars(hook.USUAL[arguments]).items() if value is not None}
