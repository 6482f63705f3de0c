"""Every rule against its examples in rule_examples/.

An example starts with `== fires` or `== quiet`, and a file with `@@ NAME`. `@@ java Base.method` and
`@@ kt Base.method` put the lines in that method of a subclass of Base. A line that starts with `+` or `-` is added or
deleted by the change, and one that ends in `<<<` is where a finding must be.
"""

import re
from pathlib import Path

import pytest
from conftest import ROOT, SRC

from crashguard.rules import all_rules

EXAMPLES = Path(__file__).parent / "rule_examples"
MAIN = "app/src/main"
GRADLE = 'android {\n namespace "x"\n defaultConfig {\n  applicationId "x"\n  minSdk 21\n  targetSdk 34\n }\n}\n'
MANIFEST = ['<manifest xmlns:android="http://schemas.android.com/apk/res/android">', "<application>"]
ONE_LANGUAGE = {"continuation-resumed-twice", "foreground-service-permission"}


def lay_out(name, lines):
    if wrapper := re.fullmatch(r"(java|kt) (\w+)\.(\w+)", name):
        suffix, base, method = wrapper.groups()
        java = [f"public class Screen extends {base} {{", f"public void {method}() {{"]
        kotlin = [f"class Screen : {base}() {{", f"override fun {method}() {{"]
        name, lines = f"Screen.{suffix}", [*(java if suffix == "java" else kotlin), *lines, "}", "}"]
    if name == "manifest":
        return f"{MAIN}/AndroidManifest.xml", [*MANIFEST, *lines, "</application>", "</manifest>"]
    if name.startswith("res/"):
        return f"{MAIN}/{name}", ["<resources>", *lines, "</resources>"] if "/values" in name else lines
    if "/" in name:
        return name, lines
    signs = {line[:1] for line in lines}
    return f"{SRC}/{name}", [f"{signs.pop() if signs in ({'+'}, {'-'}) else ''}package x;", *lines]


def sides(example):
    before, after, expected = {"app/build.gradle": GRADLE}, {}, []
    for section in example.split("\n@@ ")[1:]:
        name, *lines = section.strip("\n").split("\n")
        path, lines = lay_out(name, lines)
        old, new = ([line.lstrip("+-") for line in lines if not line.startswith(sign)] for sign in "+-")
        expected += [(path, number) for number, line in enumerate(new or old, 1) if line.endswith("<<<")]
        before[path], after[path] = ("".join(f"{line.removesuffix('<<<')}\n" for line in side) for side in (old, new))
    return {path: text for path, text in before.items() if text}, {p: t or None for p, t in after.items()}, expected


def examples(rule):
    return ("\n" + (EXAMPLES / f"{rule}.txt").read_text("utf-8")).split("\n== ")[1:]


CASES = [(rule, example) for rule in all_rules() for example in examples(rule)]


@pytest.mark.parametrize(("rule", "example"), CASES, ids=[f"{r}-{e.partition(chr(10))[0]}" for r, e in CASES])
def test_example(repo, rule, example):
    before, after, expected = sides(example)
    assert bool(expected) == example.startswith("fires")
    if rule == "removed-crash-guard":
        repo.commit(dict.fromkeys(before, ""))
    repo.commit(before, "Add a feature" if "no crash fix" in example else "Fix a crash")
    repo.stage(after)
    assessment = repo.check()
    findings = [finding for finding in assessment["findings"] if finding["rule"] == rule]
    assert [(finding["path"], finding["line"]) for finding in findings] == expected
    assert not assessment["skipped"]
    if expected and all_rules()[rule].severity == "error":
        assert assessment["level"] == "high"


@pytest.mark.parametrize("rule", all_rules())
def test_a_rule_has_examples_and_is_explained(repo, rule):
    for verdict in ("fires", "quiet"):
        text = "".join(example for example in examples(rule) if example.startswith(verdict))
        languages = set(re.findall(r"@@ (?:\S+\.)?(java|kt)\b", text))
        assert languages == {"java", "kt"} or (text and rule in ONE_LANGUAGE)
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
