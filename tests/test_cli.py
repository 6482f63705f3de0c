import csv
import io
import json

import pytest
from conftest import ROOT, SRC, java

from crashguard.report.document import Document, Heading, Listing, Paragraph, Table, as_markdown, as_text
from crashguard.report.html import as_html
from crashguard.settings import Settings, parse_settings

A, B = f"{SRC}/A.java", f"{SRC}/B.java"
RISKY = (
    "class R : Fragment() {\n"
    + "".join(
        f"    fun f{i}(c: Cursor) {{\n        if (items[{i}].isOn) adapter.get(c.getInt({i})).load(activity)\n    }}\n"
        for i in range(150)
    )
    + "}\n"
)


def assert_refused(result, *words):
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert all(word in result.err for word in words), result.err


def test_json_has_the_promised_keys(repo):
    commit = repo.commit({A: java(lines=1)})
    assessment = repo.check("HEAD")
    keys = {
        "commit",
        "probability",
        "level",
        "metrics",
        "change_types",
        "pmd",
        "reasons",
        "lines",
        "findings",
        "skipped",
    }
    assert keys <= assessment.keys()
    assert (assessment["commit"], len(assessment["metrics"]), len(assessment["change_types"])) == (commit, 14, 8)
    scores = [line["score"] for line in assessment["lines"]]
    assert (len(scores), scores) == (5, sorted(scores, reverse=True))


def test_a_high_risk_gets_its_rank_reasons_and_lines(repo, monkeypatch):
    monkeypatch.setattr("crashguard.model.reasons._MOSTLY", 1)
    repo.rank_high_from(0.03)
    repo.stage({f"{SRC}/R.kt": RISKY})
    result = repo.crashguard("check")
    rows = result.out.splitlines()
    assert (result.status, len(rows)) == (0, 6)
    assert rows[0].startswith("crashguard: no findings, but high crash risk") and rows[0].endswith(
        "of commits in other apps"
    )
    assert "it adds 301 lines of new code" in rows[1]
    assert "adapter.get" in rows[3]
    assert [repo.crashguard("check", "--fail-on", gate).status for gate in ("high", "medium", "error")] == [1, 1, 0]


def test_a_range_is_one_diff_from_its_merge_base(repo):
    repo.commit({A: java()})
    repo.git("checkout", "-b", "topic")
    repo.commit({B: java("B", 50)})
    repo.commit({B: java("B", 4)})
    repo.git("checkout", "main")
    repo.commit({A: java(lines=20)})
    for target in ("main..topic", "main...topic"):
        assert [repo.check(target)["metrics"][name] for name in ("nf", "la", "ld")] == [1, 10, 0]
    assert len(repo.history("main..topic")) == 2


def test_history_in_a_bare_repository_uses_the_committed_settings(repo, tmp_path):
    assert repo.history() == []
    repo.commit({A: java(), B: java("B"), ".crashguard.toml": 'exclude = ["B.java"]'}, author="A <old@example.com>")
    repo.commit({A: java(lines=4), ".mailmap": "<ann@example.com> <old@example.com>\n"})
    repo.git("clone", "--bare", ".", str(tmp_path / "bare.git"))
    bare = repo.at(tmp_path / "bare.git")
    assert bare.history() == repo.history()
    assert [(row["metrics"]["nf"], row["metrics"]["exp"]) for row in bare.history()] == [(1, 0), (1, 1)]
    assert_refused(bare.crashguard("check"), "name a commit")


def test_csv_keeps_a_subject_as_text_and_a_missing_value_empty(repo):
    repo.commit({A: java()}, '=HYPERLINK("x", "y")')
    (row,) = csv.DictReader(io.StringIO(repo.crashguard("history", "--format", "csv").out))
    assert (row["subject"], row["la"], row["pmd"]) == ('\'=HYPERLINK("x", "y")', "9", "")


def test_no_format_passes_a_terminal_escape(repo):
    escapes = "\x1b]0;title\x07\x1b[2J\x9b1m\x7f\u202e"
    repo.commit({f"{SRC}/R.kt": "class R"}, f"Fix crash {escapes}")
    repo.commit({f"{SRC}/R.kt": f"class R : Activity() {{\n override fun onStop() {{ // {escapes}\n}}\n}}\n"}, escapes)
    runs = [("history", "--format", kind) for kind in ("text", "jsonl", "csv")]
    runs += [("check", "HEAD", "-v", "--format", kind) for kind in ("text", "json", "markdown", "sarif")]
    outputs = [repo.crashguard(*run).out for run in (*runs, ("label",))]
    blocks = [Heading(escapes), Paragraph(escapes), Listing([escapes]), Table([escapes], [[escapes]])]
    outputs += [render(Document(escapes, blocks)) for render in (as_text, as_markdown, as_html)]
    assert [output for output in outputs if not output or not output.replace("\n", "").isprintable()] == []


def test_files_that_cannot_be_read_are_listed_and_the_rest_is_scored(repo):
    bad = {
        f"{SRC}/Binary.java": b"\xca\xfe\0\0",
        f"{SRC}/Huge.java": java("Huge", 200_000),
        f"{SRC}/Broken.kt": "class Broken { fun ( {",
        f"{SRC}/Prose.java": "This is not Java at all, is it?",
        f"{SRC}/Deep.kt": "fun f() " + "{" * 10_000 + "}" * 10_000,
        f"{SRC}/Ends.kt": '@Suppress("x")',
        "app/src/main/res/drawable/logo.png": b"\x89PNG\0",
    }
    repo.stage(bad | {A: java(), f"{SRC}/Minified.java": java("Minified").replace("callA", "a" * 200_000)})
    assessment = repo.check()
    assert {skip["path"] for skip in assessment["skipped"]} == set(bad)
    assert A in {line["path"] for line in assessment["lines"]}
    assert "Skipped" in repo.crashguard("check").out


def test_bad_input_gets_one_line(repo, tmp_path):
    repo.commit({A: java()})
    (tmp_path / "elsewhere").mkdir()
    assert_refused(repo.at(tmp_path / "elsewhere").crashguard("check"), "not in a git repository")
    for command in ("check", "history"):
        assert_refused(repo.crashguard(command, "nope"), "unknown revision 'nope'")
        assert_refused(repo.crashguard(command, "HEAD..--all"), "unknown revision")
        assert_refused(repo.crashguard(command, "--format", "yaml"), "--help")
    assert_refused(repo.crashguard("chekc"), "check")
    assert_refused(repo.crashguard("explain", "nope"), "no rule")


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("failon = 'high'", "'failon'"),
        ("fail_on = high", "TOML"),
        ("fail_on = 'sometimes'", "sometimes"),
        ("pmd = 2", "auto"),
        ("pmd_timeout = -1", "seconds"),
        ("exclude = [1]", "list of strings"),
        ("ignore_rules = ['no-such']", "no-such"),
        ("version = 2", "upgrade"),
        ("pmd = true".encode("utf-16"), "UTF-8"),
    ],
)
def test_broken_settings(repo, content, word):
    repo.stage({".crashguard.toml": content, A: java()})
    assert_refused(repo.crashguard("check"), word)


def test_settings_as_people_type_them(repo):
    typed = 'version = 1\r\n\r\npmd = "False"\r\nfail_on = " High"\r\nexclude = \'a\\b\'\r\n'
    assert parse_settings(typed) == Settings(pmd=False, fail_on="high", exclude=("a/b",))
    repo.rank_high_from(0.03)
    repo.stage({".crashguard.toml": typed.encode("utf-8-sig"), f"{SRC}/R.kt": RISKY})
    assert repo.crashguard("check").status == 1


def damaged_models():
    text = (ROOT / "models" / "crash.json").read_text()
    data = json.loads(text)
    forest = data["forests"]["without_pmd"]
    yield from ("", "[]", "{}", text[: len(text) // 2], "[" * 100_000)
    yield json.dumps(data | {"version": 99})
    yield json.dumps(data | {"forests": {"without_pmd": forest | {"inputs": ["la"]}}})
    yield json.dumps(data | {"forests": {"without_pmd": forest | {"trees": forest["trees"] | {"right": "AAAA"}}}})


def test_broken_models(repo):
    repo.stage({".crashguard.toml": 'model = "own.json"', A: java()})
    assert_refused(repo.crashguard("check"), "own.json")
    for content in damaged_models():
        repo.write({"own.json": content})
        assert_refused(repo.crashguard("check"), "own.json")


def test_the_demo_shows_a_quiet_commit_a_warning_and_an_error(repo):
    result = repo.crashguard("demo")
    assert result.status == 0
    assert all(word in result.out for word in ("usual crash risk", "warning", "[undeclared-activity]"))


def test_a_line_to_read_can_throw(repo):
    body = ["val a = 1", "try {", "risky(a)", "} catch (e: Exception) {", "}", "view?.requestLayout()", "view!!.id"]
    repo.stage({f"{SRC}/K.kt": "\n".join(["fun f(view: android.view.View?) {", *body, "}"])})
    lines = repo.check()["lines"]
    assert [line["code"] for line in lines if line["score"]] == ["view!!.id"]
    assert len(lines) == 5


def test_a_short_function_far_to_the_right_is_scored(repo):
    repo.stage({f"{SRC}/K.kt": f"class K {{\n{' ' * 40}fun f() = g()\n}}\n"})
    assert 0 < repo.check()["lines"][0]["score"] < 1
