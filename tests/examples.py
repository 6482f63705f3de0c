"""Reading and running the examples in rule_examples/.

An example starts with `== fires` or `== quiet`, and a file with `@@ NAME`. `@@ java Base.method` and
`@@ kt Base.method` put the lines in that method of a subclass of Base. A line that starts with `+` or `-` is added or
deleted by the change, one that ends in `<<<` is where a finding must be, and one that ends in `<<?` a hint.
"""

import os
import re
import subprocess
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from conftest import SRC, START

from crashguard.assessment.assessor import Assessor
from crashguard.git.diff import Span
from crashguard.git.repository import repository_at
from crashguard.history.past import History
from crashguard.model.file import load_model
from crashguard.rules import all_rules
from crashguard.settings import Settings
from crashguard.source.change import Revision

EXAMPLES = Path(__file__).parent / "rule_examples"
MARKS = ("<<<", "<<?")
MAIN = "app/src/main"
GRADLE = 'android {\n namespace "x"\n defaultConfig {\n  applicationId "x"\n  minSdk 21\n  targetSdk 34\n }\n}\n'
MANIFEST = ['<manifest xmlns:android="http://schemas.android.com/apk/res/android">', "<application>"]


class Example(NamedTuple):
    rule: str
    title: str
    before: dict  # the whole app, by path
    after: dict
    expected: list  # the places of the findings and hints
    hinted: list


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


def read(rule, example):
    before, after, expected, hinted = {"app/build.gradle": GRADLE}, {"app/build.gradle": GRADLE}, [], []
    for section in example.split("\n@@ ")[1:]:
        name, *lines = section.strip("\n").split("\n")
        path, lines = lay_out(name, lines)
        old, new = ([line.lstrip("+-") for line in lines if not line.startswith(sign)] for sign in "+-")
        expected += [(path, number) for number, line in enumerate(new or old, 1) if line.endswith(MARKS)]
        hinted += [(path, number) for number, line in enumerate(new or old, 1) if line.endswith("<<?")]
        before[path], after[path] = (
            "".join(f"{line[:-3] if line.endswith(MARKS) else line}\n" for line in side) for side in (old, new)
        )
    before, after = ({path: text for path, text in side.items() if text} for side in (before, after))
    return Example(rule, example.partition("\n")[0], before, after, expected, hinted)


def examples(rule):
    return [read(rule, text) for text in ("\n" + (EXAMPLES / f"{rule}.txt").read_text("utf-8")).split("\n== ")[1:]]


CHOSEN = os.environ.get("RULES", "").split() or all_rules()
ALL = [example for rule in CHOSEN for example in examples(rule)]
IDS = [f"{example.rule}-{example.title}" for example in ALL]


def is_one_language(rule):
    """Such a file opens with "Only ...", and the reason."""
    return (EXAMPLES / f"{rule}.txt").read_text("utf-8").startswith("Only ")


def commit(branch, message, files):
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    head = f"commit refs/heads/{branch:05}\ncommitter Ann <ann@example.com> {START} +0000\n{data(message)}deleteall\n"
    return head + "".join(f"M 100644 inline {path}\n{data(text)}" for path, text in files.items())


class Branches:
    """One repository with a branch for each example, since making one for each takes longer than the rules do.

    It is made on first use, which is within a test, where git is cut off from the machine's settings.
    """

    def __init__(self, folder, examples):
        self.folder, self.examples = folder, examples

    def git(self, *args, stream=""):
        done = subprocess.run(["git", *args], cwd=self.folder, input=stream.encode(), check=True, capture_output=True)
        return done.stdout.decode()

    @cached_property
    def assessor(self):
        stream = ""
        for index, example in enumerate(self.examples):
            message = "Add a feature" if "no crash fix" in example.title else "Fix a crash"
            stream += commit(index, "Start", dict.fromkeys(example.before, ""))
            stream += commit(index, message, example.before) + commit(index, "Change", example.after)
        self.git("init")
        self.git("fast-import", stream=stream)
        (cache := self.folder / ".git" / "crashguard").mkdir()
        repo, settings = repository_at(str(self.folder)), Settings()
        return Assessor(repo, settings, load_model(repo, settings), str(cache))

    @cached_property
    def changes(self):
        reader, tips = self.assessor.reader, self.git("for-each-ref", "--format=%(parent) %(objectname)").splitlines()
        revisions = [Revision(Span(*tip.split()), "Ann", START, None) for tip in tips]
        return list(zip(revisions, reader.diffs(revisions), strict=True))

    def findings(self, index):
        """Of all the rules, with the hints."""
        assessor, past = self.assessor, None
        change = assessor.reader.change(*self.changes[index])
        if self.examples[index].rule == "removed-crash-guard":
            assessor.index.update(change.revision.span.base)
            past = History(assessor.index).past_of(change)
        found = assessor.find(change, past).findings
        assert not change.skipped
        assert not [(file.path, file.unread) for file in change.files if file.unread]
        return found

    def close(self):
        if "assessor" in vars(self):
            self.assessor.close()
