"""Every rule against its examples, and what holds for all rules."""

from contextlib import closing

import pytest
from conftest import ROOT, SRC

from crashguard.rules import all_rules
from examples import ALL, IDS, Branches, examples, is_one_language


@pytest.fixture(scope="module")
def branches(tmp_path_factory):
    with closing(Branches(tmp_path_factory.mktemp("examples"), ALL)) as made:
        yield made


@pytest.mark.parametrize("index", range(len(ALL)), ids=IDS)
def test_example(branches, index):
    example = ALL[index]
    assert bool(example.expected) == example.title.startswith("fires")
    found = [finding for finding in branches.findings(index) if finding.rule == example.rule]
    assert sorted((finding.path, finding.line) for finding in found) == sorted(example.expected)
    assert [(finding.path, finding.line) for finding in found if finding.severity == "hint"] == sorted(example.hinted)


@pytest.mark.parametrize("rule", [name for name, rule in all_rules().items() if rule.severity == "error"])
def test_a_staged_error_makes_the_level_high(repo, branches, rule):
    own = (index for index, example in enumerate(ALL) if example.rule == rule and not example.hinted)
    example = ALL[next(i for i in own if (rule, "error") in [found[:2] for found in branches.findings(i)])]
    repo.commit(example.before)
    repo.stage(dict.fromkeys(example.before) | example.after)
    assessment = repo.check()
    found = [(each["path"], each["line"]) for each in assessment["findings"] if each["rule"] == rule]
    assert sorted(found) == sorted(example.expected)
    assert assessment["level"] == "high"


@pytest.mark.parametrize("rule", all_rules())
def test_a_rule_has_examples_and_is_explained(repo, rule):
    for verdict in ("fires", "quiet"):
        paths = [path for each in examples(rule) if each.title.startswith(verdict) for path in each.before | each.after]
        assert {"java", "kt"} <= {path.rpartition(".")[2] for path in paths} or (paths and is_one_language(rule))
    assert all_rules()[rule].exception in " ".join(repo.crashguard("explain", rule).out.split())
    assert f"## {rule}\n" in (ROOT / "docs" / "rules.md").read_text("utf-8")


FILE = f"{SRC}/A.kt"
FAULT = "    total += folder.listFiles()!!.size"


def function(*lines):
    return "fun count(folder: File, other: File) {\n" + "".join(f"{line}\n" for line in lines) + "}\n"


def lines_found(repo):
    return [finding["line"] for finding in repo.check()["findings"]]


def test_an_old_fault_stays_quiet_when_edited_moved_or_copied_to_a_new_name(repo):
    repo.commit({FILE: function(FAULT)})
    repo.stage({FILE: function("    log()", FAULT + " + 1")})
    assert lines_found(repo) == []
    repo.stage({FILE: function(), f"{SRC}/B.kt": "class B {\n" + function(FAULT) + "}\n"})
    assert lines_found(repo) == []


def test_a_second_fault_of_a_kind_is_reported_on_the_new_line(repo):
    repo.commit({FILE: function(FAULT)})
    repo.stage({FILE: function(FAULT.replace("folder", "other"), "    log()", FAULT)})
    assert lines_found(repo) == [2]


def test_a_fault_laid_bare_is_anchored_on_the_nearest_changed_line(repo):
    repo.commit({FILE: function("    try {", "    log()", "    log()", FAULT, "    } catch (e: Exception) { }")})
    repo.stage({FILE: function("    log()", "    log()", FAULT, "    done()")})
    assert lines_found(repo) == [5]


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ([FAULT + " // crashguard: ignore"], []),
        ([FAULT + " /* Crashguard:ignore unchecked-parse, platform-null */"], []),
        (["    // crashguard: ignore platform-null because we made the folder", FAULT], []),
        ([FAULT + " // crashguard: ignore unchecked-parse"], [2]),
        ([FAULT + ' + "crashguard: ignore".length'], [2]),
        (["    log() // crashguard: ignore", FAULT], [3]),
    ],
)
def test_a_comment_silences_one_finding(repo, lines, found):
    repo.stage({FILE: function(*lines)})
    assert lines_found(repo) == found


@pytest.mark.parametrize("setting", ['ignore_rules = ["Platform_Null"]', 'ignore_paths = ["app/src/main"]'])
def test_settings_silence_a_rule_or_a_path(repo, setting):
    repo.stage({FILE: function(FAULT)})
    assert FAULT.strip() in repo.crashguard("check").out
    repo.write({".crashguard.toml": setting})
    assert (lines_found(repo), repo.check()["metrics"]["la"]) == ([], 3)


def test_the_error_gate_lets_warnings_through(repo):
    repo.stage({FILE: function(FAULT)})
    assert repo.crashguard("check", "--fail-on", "error").status == 0
    repo.stage({f"{SRC}/M.kt": "class M : Activity() {\n    override fun onStop() {}\n}\n"})
    assert repo.crashguard("check", "--fail-on", "error").status == 1


def test_the_terminal_says_the_same_thing_once(repo):
    repo.stage({FILE: function(*(FAULT.replace("folder", f'File("{n}")') for n in range(13)))})
    report = repo.crashguard("check").out
    assert report.count("[platform-null]") == 1
    assert "The same on lines 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 and 2 more." in report
    assert "11, 12, 13, 14." in repo.crashguard("check", "--verbose").out
