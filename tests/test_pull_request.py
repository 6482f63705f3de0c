import json
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from conftest import ROOT, SRC, java, posix, require
from fake_github import BOT, FORBIDDEN, REPOSITORY, TOKEN, FakeGitHub, in_seconds
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crashguard.github import client
from crashguard.report.markdown import code, prose

MARKER = "<!-- crashguard -->"
FILES = f"https://github.com/{REPOSITORY}/blob"
A = f"{SRC}/A.java"
HARMLESS = {A: java(lines=4)}


def crashing(count=1, name="M"):
    body = "".join(f"class M{i} : Activity() {{\n    override fun onStop() {{}}\n}}\n" for i in range(count))
    return {f"{SRC}/{name}.kt": body}


class Job:
    """A pull request from the branch `topic`, and the variables that a runner gives its job."""

    def __init__(self, repo, github, folder, monkeypatch):
        self.repo, self.github, self.folder, self.waits = repo, github, folder, []
        files = {name: folder / name for name in ("GITHUB_EVENT_PATH", "GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
        for name, value in {**files, "GITHUB_API_URL": github.url, "GITHUB_TOKEN": TOKEN}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.setenv("GITHUB_REPOSITORY", REPOSITORY)
        monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)
        monkeypatch.setattr(client, "time", SimpleNamespace(time=client.time.time, sleep=self.waits.append))
        repo.commit({A: java()})
        repo.git("checkout", "-b", "topic")

    def announce(self):
        ends = {end: {"sha": self.repo.git("rev-parse", name)} for end, name in (("base", "main"), ("head", "topic"))}
        labels = [{"name": name} for name in self.github.labels]
        (self.folder / "GITHUB_EVENT_PATH").write_text(
            json.dumps({"pull_request": {"number": 7, "labels": labels, **ends}})
        )
        for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"):
            (self.folder / name).write_text("")

    def push(self, files, *options, message="Change"):
        self.repo.commit(files, message)
        self.announce()
        result = self.repo.crashguard("pr", *options)
        assert TOKEN not in result.out + result.err
        return result

    @property
    def summary(self):
        return (self.folder / "GITHUB_STEP_SUMMARY").read_text("utf-8")

    @property
    def outputs(self):
        return dict(row.split("=", 1) for row in (self.folder / "GITHUB_OUTPUT").read_text().splitlines())

    @property
    def own_comments(self):
        return [comment["body"] for comment in self.github.comments if comment["user"]["login"] == BOT]


@pytest.fixture
def job(repo, tmp_path, monkeypatch):
    with FakeGitHub() as github:
        yield Job(repo, github, tmp_path, monkeypatch)
        github.shutdown()


def test_one_comment_follows_the_request_from_push_to_push(job):
    assert job.push(HARMLESS, "--label", "crash risk") == (0, *job.repo.crashguard("pr")[1:])
    assert (job.own_comments, job.github.check_runs[0]["conclusion"]) == ([], "success")
    job.github.calls.clear()
    result = job.push(crashing(), "--label", "crash risk")
    assert f"::error file={SRC}/M.kt,line=2,title=crashguard%3A missing-super-call::" in result.out
    assert (result.status, job.outputs["level"], job.outputs["findings"]) == (0, "high", "1")
    assert job.own_comments == [f"{MARKER}\n{job.summary.strip()}"]
    assert "The riskiest commits" in job.summary
    assert job.github.check_runs[-1]["head_sha"] == job.repo.git("rev-parse", "topic")
    assert (job.github.labels, len(job.github.calls)) == ({"crash risk"}, 4)
    job.push({f"{SRC}/M.kt": None}, "--label", "crash risk")
    assert (len(job.own_comments), "no findings" in job.own_comments[0], job.github.labels) == (1, True, set())


def test_a_warning_gets_a_comment_at_any_level_and_its_place_is_a_link(job):
    job.repo.rank_high_from(0.9)
    job.repo.git("branch", "--force", "main", job.repo.commit())
    job.push({f"{SRC}/W (1).kt": "import java.io.File\n\nfun size(folder: File) = folder.listFiles()!!.size\n"})
    (comment,), head = job.own_comments, job.repo.git("rev-parse", "topic")
    assert (job.outputs["level"], "1 line may crash" in comment) == ("low", True)
    assert f"W (1).kt:3`**]({FILES}/{head}/{SRC}/W%20%281%29.kt#L3)" in comment


def test_its_comment_is_found_past_a_hundred_others_and_a_forgery(job):
    job.github.add_comment(f"{MARKER} forged", "someone")
    for _ in range(150):
        job.github.add_comment("Looks good", "someone")
    job.push(crashing())
    job.push(crashing(2))
    assert (job.github.comments[0]["body"], len(job.own_comments)) == (f"{MARKER} forged", 1)
    assert "2 lines will crash" in job.own_comments[0]


@pytest.mark.parametrize(("user", "options"), [("maintainer", ()), ("app[bot]", ("--comment-author", "app[bot]"))])
def test_another_kind_of_token_finds_its_own_comment(job, user, options):
    job.github.user = user
    job.push(crashing(), *options)
    job.push(crashing(2), *options)
    assert len(job.github.comments) == 1


def test_many_findings_keep_every_limit(job):
    result = job.push(crashing(1300))
    assert (result.out.count("::error "), result.err) == (10, "")
    assert "1290 more findings were left out" in result.out
    assert len(job.github.check_runs[0]["annotations"]) == 200
    assert "1,290 more findings are left out" in job.own_comments[0]
    assert "300 more findings are left out" in job.summary


def test_a_comment_refused_for_its_size_is_shortened(job):
    job.github.comment_limit = 200
    assert job.push(crashing()).err == ""
    assert "see the job summary" in job.own_comments[0]


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        ((403, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": 7}), 7),
        ((403, {"message": "You have exceeded a secondary rate limit"}, {}), 60),
        ((429, {"message": "Too many"}, {}), 60),
        ((502, {"message": "Bad gateway"}, {}), 1),
        ("lost", 1),
    ],
)
def test_a_passing_failure_is_waited_out_and_posts_once(job, monkeypatch, answer, wait):
    monkeypatch.setattr(client, "TIME_LIMIT", 1)
    job.github.faults.append(("POST", "comments", answer))
    assert job.push(crashing()).err == ""
    assert (job.waits, len(job.own_comments)) == ([wait], 1)


@pytest.mark.parametrize(("reset", "posted"), [(30, 1), (3000, 0)])
def test_the_primary_rate_limit_is_waited_for_if_it_ends_soon(job, reset, posted):
    headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": in_seconds(reset)}
    job.github.faults.append(("GET", "comments", (403, {"message": "API rate limit exceeded"}, headers)))
    assert job.push(crashing()).status == 0
    assert (len(job.own_comments), len(job.waits), job.outputs["level"]) == (posted, posted, "high")


@pytest.mark.parametrize("trouble", ["read-only", "no token", "wrong token", "server errors", "no server"])
def test_a_failed_post_never_loses_the_result(job, monkeypatch, trouble):
    job.github.read_only = trouble == "read-only"
    if "token" in trouble:
        monkeypatch.setenv("GITHUB_TOKEN", "" if trouble == "no token" else "wrong")
    if trouble == "server errors":
        job.github.faults += [("POST", "", (500, {"message": f"Echo of {TOKEN}"}, {}))] * 9
    if trouble == "no server":
        job.github.shutdown()
        job.github.server_close()
    result = job.push(crashing())
    assert (result.status, "::error " in result.out, "missing-super-call" in job.summary) == (0, True, True)
    assert (job.own_comments, result.err.startswith("crashguard: ")) == ([], True)
    assert trouble != "read-only" or (job.waits == [] and "read-only" in result.err)


def test_a_missing_permission_costs_only_its_own_post(job):
    job.github.faults.append(("POST", "check-runs", FORBIDDEN))
    assert "checks: write" in job.push(crashing()).err
    assert len(job.own_comments) == 1


def test_dry_run_posts_nothing(job):
    assert MARKER in job.push(crashing(), "--dry-run").out
    assert job.github.calls == []


def test_settings_and_model_come_from_the_base(job):
    job.repo.git("checkout", "main")
    job.repo.commit(
        {".crashguard.toml": 'fail_on = "error"\nmodel = "m.json"', "m.json": (ROOT / "models/crash.json").read_bytes()}
    )
    job.repo.git("checkout", "topic")
    result = job.push(crashing() | {".crashguard.toml": 'exclude = ["app"]', "m.json": "broken"})
    assert (result.status, job.outputs["findings"], job.github.check_runs[0]["conclusion"]) == (1, "1", "failure")


def test_many_commits_are_not_high_for_being_many(job):
    for i in range(12):
        job.repo.commit({f"{SRC}/B{i}.java": java(f"B{i}", 60).replace("call", "items.get(0).load")})
    assert all(row["level"] != "high" for row in job.repo.history("main..topic"))
    job.push({})
    job.repo.git("reset", "--soft", "main")
    squashed = job.repo.check()
    assert float(job.outputs["probability"]) == pytest.approx(squashed["probability"], rel=0.2)
    assert (squashed["level"] != "low", job.outputs["level"]) == (True, "low")


def live_text(markdown):
    """What a renderer would not show as code."""
    blocks = MarkdownIt().parse(markdown)
    tokens = [token for block in blocks for token in (block.children or [block])]
    assert not [token for token in tokens if token.type in ("image", "html_inline")]
    assert all(token.attrs["href"].startswith(f"{FILES}/") for token in tokens if token.type == "link_open")
    return " ".join(token.content for token in tokens if token.type != "code_inline")


@posix
def test_the_requests_text_stays_text(job):
    nasty = "@team `x` [a](evil.example) <img src=evil> ##[error]evil\n::error::evil,%0A"
    files = crashing(name=nasty) | {f"{SRC}/{nasty}.java": b"\0"}
    files[f"{SRC}/W.kt"] = f"fun f(a: File) {{\n::evil.also {{ a.listFiles()!! }} // {nasty.splitlines()[0]}\n}}\n"
    job.repo.commit(HARMLESS, nasty)
    result = job.push(files, "--dry-run", message=nasty)
    assert not re.search("evil|@team", live_text(job.summary))
    for log in (result.out + result.err, job.repo.crashguard("check", "-v", "main..topic").out):
        commands = [row.strip() for row in log.split("\n") if row.strip().startswith("::")]
        assert all(re.match(r"::\w+ file=[^,:]*,line=\d+,title=crashguard%3A [\w -]+::", row) for row in commands)
        assert "##[" not in log


@given(st.lists(st.sampled_from([*"`\\*_[]()<>@#:.&|! \n", "a", "www.a.b", "GH-1"]), max_size=20).map("".join))
def test_any_text_is_inert(text):
    assert live_text(f"x {code(text)} y").split() == ["x", "y"]
    assert re.fullmatch(r"[a-zA-Z .,:;()]*", live_text(f"x {prose(text)} y"))


def test_figures_stay_prose_and_hashes_do_not():
    assert prose("AUC 0.75 (86% of 31,290), see 1234567 or GH-1") == "AUC 0.75 (86% of 31,290), see `1234567` or `GH-1`"


def test_sarif(repo):
    repo.commit(crashing(name="A b"))
    (run,) = json.loads(repo.crashguard("check", "HEAD", "--format", "sarif").out)["runs"]
    (result,) = run["results"]
    assert result["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    place = {"artifactLocation": {"uri": f"{SRC}/A%20b.kt"}, "region": {"startLine": 2}}
    assert (result["level"], result["locations"]) == ("error", [{"physicalLocation": place}])
    assert "missing-super-call" in repo.crashguard("check", "HEAD", "--format", "markdown").out


def test_another_event_gets_one_line(job):
    (job.folder / "GITHUB_EVENT_PATH").write_text('{"ref": "refs/heads/main"}')
    result = job.repo.crashguard("pr")
    assert (result.status, "on: pull_request" in result.err) == (2, True)


@posix
def test_the_actions_own_step_from_a_depth_one_checkout(job, tmp_path):
    job.repo.commit(HARMLESS)
    job.repo.commit(crashing() | {"crashguard/__init__.py": "raise SystemExit(9)", "json.py": "raise SystemExit(9)"})
    job.repo.git("checkout", "main")
    job.repo.commit({f"{SRC}/B.java": java("B")})
    job.announce()
    expected = job.repo.check("main..topic")
    job.repo.git("checkout", "-b", "merge")
    job.repo.git("merge", "topic")
    job.repo.git("clone", "--depth=1", job.repo.path.as_uri(), str(tmp_path / "checkout"))
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    env = dict.fromkeys(step["env"], "") | {"GITHUB_TOKEN": TOKEN, "COMMENT": "true", "PYTHON": sys.executable}
    result = job.repo.at(tmp_path / "checkout").run(
        "bash", "-eo", "pipefail", "-c", step["run"], env=env | {"LABEL": "$(x)"}
    )
    assert (result.status, result.err, job.github.labels, len(job.own_comments)) == (0, "", {"$(x)"}, 1)
    assert float(job.outputs["probability"]) == expected["probability"]


def prepare(job, checkout, event):
    (step,) = (
        s for s in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"] if s.get("id") == "prepare"
    )
    checkout.run("bash", "-ec", step["run"], env={"PYTHON": sys.executable, "GITHUB_EVENT_NAME": event}, check=True)
    return job.outputs["java"]


@posix
def test_the_action_wants_pmd_only_for_java(job):
    for files, wanted in ((crashing(), "false"), (HARMLESS, "true"), ({A: java()}, "true")):
        job.repo.commit(files)
        job.announce()
        assert prepare(job, job.repo, "pull_request") == wanted


@posix
def test_a_push_fills_the_cache_for_later_requests(job, tmp_path, monkeypatch):
    job.repo.git("checkout", "main")
    job.repo.git("update-ref", "-d", "HEAD")
    job.repo.grow(260, lambda i: 2)
    job.repo.git("clone", "--depth=1", job.repo.path.as_uri(), str(tmp_path / "checkout"))
    assert (prepare(job, job.repo.at(tmp_path / "checkout"), "push"), job.github.calls) == ("true", [])
    shutil.copytree(tmp_path / "checkout/.git/crashguard", job.repo.path / ".git/crashguard")
    job.repo.git("checkout", "-B", "topic")
    for slow in ("history.index.list_commits", "assessment.ranking.list_commits"):
        monkeypatch.delattr(f"crashguard.{slow}")
    assert job.push(HARMLESS).status == 0


def test_the_workflow_names_the_default_branch(repo):
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    repo.crashguard("init", "--github")
    workflow = yaml.safe_load((repo.path / ".github/workflows/crashguard.yml").read_text())
    assert (workflow[True]["push"], workflow["permissions"]["issues"]) == ({"branches": ["develop"]}, "write")


def test_a_request_gets_pmd_unasked(job, real_pmd):
    assert job.push(HARMLESS).status == 0
    assert list((job.repo.path / ".git" / "crashguard").glob("pmd-*"))


def test_init_writes_a_workflow_that_actionlint_accepts(repo):
    assert repo.crashguard("init", "--github", "--action", "team/crashguard@v1").status == 0
    written = repo.path / ".github/workflows/crashguard.yml"
    assert "uses: team/crashguard@v1" in written.read_text()
    written.write_bytes(written.read_bytes().replace(b"\n", b"\r\n"))  # as core.autocrlf checks it out
    assert repo.crashguard("init", "--github", "--action", "team/crashguard@v1").status == 0
    assert repo.crashguard("init", "--github").status == 2
    others = (ROOT / "examples/appq-workflow.yml", *Path(ROOT, ".github/workflows").iterdir())
    repo.run(require("actionlint", shutil.which("actionlint")), written, *others, check=True)
