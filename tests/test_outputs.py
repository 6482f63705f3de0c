"""No command's output replaces its input."""

import os
import shutil
from argparse import ArgumentParser
from importlib import import_module

import pytest
from apks import build
from conftest import SRC, java, posix
from test_grading import store_of

from crashguard import cli
from crashguard.appq.cli import PROGRAM as APPQ
from crashguard.cli.output import file_to_write
from crashguard.files import bundled

# Each command line ends with an option that writes, and is followed by the files that it reads.
APPQ_READS = {
    "retention log.csv --html": "log.csv",
    "lifecycle log.csv --friends a.csv --people b.csv --html": "log.csv a.csv b.csv",
    "recommend log.csv --user u --calls a.csv --grades b.csv --html": "log.csv a.csv b.csv",
    "inspect splits --html": "splits/app.apk",
    "explore splits --droidbot walk --output": "splits/app.apk walk/utg.js walk/states/state_1.json",
    "explore splits --html": "splits/app.apk",
    "grade splits --baseline old.apk --exploration a.csv --model grade.json --html": (
        "splits/app.apk old.apk a.csv grade.json"
    ),
    "explore splits --junit": "splits/app.apk",
    "grade splits --baseline old.apk --junit": "splits/app.apk old.apk",
    "grade splits --baseline old.apk --output": "splits/app.apk old.apk",
    "replay saved/0.json splits --junit": "splits/app.apk saved/0.json",
    "replay saved/0.json splits --html": "splits/app.apk saved/0.json",
    "train saved --store store.csv --output": "store.csv saved/0.json",
    "train saved/0.json --store store.csv --output new.json --html": "store.csv saved/0.json",
    "forecast app --model forecast.json --html": f"{SRC}/A.java app/src/main/res/drawable/a.png forecast.json",
}
OWN = f".crashguard.toml .crashguard-fixes.csv .mailmap .git/config {SRC}/A.java"
CRASHGUARD_READS = {
    "train --fixes mine.csv --output": f"mine.csv {OWN}",
    "train --html": OWN,
    "scan --html": f".crashguard.toml .git/config {SRC}/A.java",
    "evaluate --model model.json --fixes mine.csv --csv": f"model.json mine.csv {OWN}",
    "evaluate --html": f".crashguard-model.json {OWN}",
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(folder, run, message="which this command reads"):
    before = contents(folder)
    status, out, err = run()
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert contents(folder) == before


@pytest.mark.parametrize("command", APPQ_READS)
def test_appq_writes_over_nothing_that_it_reads(appq, repo, tmp_path, command):
    repo.at(tmp_path).write({name: java() for names in APPQ_READS.values() for name in names.split() if name[0] != "s"})
    (tmp_path / "splits").mkdir()
    shutil.copy(build(tmp_path / "old.apk"), tmp_path / "splits" / "app.apk")
    store_of(tmp_path, 2)
    for model in ("grade.json", "forecast.json"):
        shutil.copy(bundled("models", model), tmp_path)
    for name in APPQ_READS[command].split():
        assert_refused(tmp_path, lambda name=name: appq(*command.split(), name))


@pytest.mark.parametrize("command", CRASHGUARD_READS)
def test_crashguard_writes_over_nothing_that_it_reads(repo, command):
    repo.commit({f"{SRC}/A.java": java(), ".crashguard.toml": "", "mine.csv": "fix\n", "model.json": "{}"})
    for name in CRASHGUARD_READS[command].split():
        assert_refused(repo.path, lambda name=name: repo.crashguard(*command.split(), name))


def test_every_option_that_writes_is_tried_above():
    for program, tried in ((APPQ, APPQ_READS), (cli.PROGRAM, CRASHGUARD_READS)):
        writing = set()
        for name in program.commands:
            import_module(f"{program.package}.{name}").configure(parser := ArgumentParser())
            writing |= {(name, action.option_strings[-1]) for action in parser._actions if action.type is file_to_write}
        assert writing == {(line.split()[0], line.split()[-1]) for line in tried}


@posix
@pytest.mark.parametrize(
    ("log", "page"),
    [("log", "soft"), ("soft", "log"), ("log", "hard"), ("log", "here/log"), ("~/log", "./log"), ("log", "~/log")],
)
def test_another_name_for_the_input_is_the_input(appq, tmp_path, monkeypatch, log, page):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "log").write_text("user,date\n")
    os.symlink("log", tmp_path / "soft")
    os.symlink(".", tmp_path / "here")
    os.link(tmp_path / "log", tmp_path / "hard")
    assert_refused(tmp_path, lambda: appq("retention", log, "--html", page))


def test_two_outputs_do_not_share_a_file(repo):
    repo.commit({f"{SRC}/A.java": java()})
    assert_refused(repo.path, lambda: repo.crashguard("evaluate", "--csv", "out", "--html", "./out"), "two outputs")
    assert_refused(repo.path, lambda: repo.crashguard("train", "--html", ".crashguard-model.json"), "two outputs")


def test_an_earlier_output_inside_an_input_folder_is_replaced(appq, tmp_path):
    store_of(tmp_path, 36)
    for _ in range(2):
        result = appq("train", "saved", "--store", "store.csv", "-o", "saved/model.json", "--html", "saved/page.html")
        assert result.status == 0, result.err
