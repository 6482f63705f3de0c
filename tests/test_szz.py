import random

import pytest

from crashguard.git.diff import FileDiff, Hunk
from crashguard.source.change import FileChange
from crashguard.source.file import Source
from crashguard.training import fixes
from crashguard.training.szz.fit import fitted
from crashguard.training.szz.signs import SIGNS
from crashguard.training.szz.suspects import likeliest, shipped_weights
from crashguard.training.szz.unsafe import lines_behind

JAVA = """class A {
    String title = "";
    void clear() {
        title = null;
    }
    void open() {
        show();
    }
    void show() {
        log();
        title.length();
    }
}"""
KOTLIN = """class A {
    var title: String? = ""
    fun clear() {
        title = null
    }
    fun open() {
        show()
    }
    fun show() {
        log()
        title!!.length
    }
}"""


@pytest.mark.parametrize(
    ("kind", "text", "old", "new"),
    [
        ("java", JAVA, range(9, 9), "if (title == null) return;"),
        ("kotlin", KOTLIN, range(10, 11), "title?.length"),
    ],
)
def test_the_flow_names_the_unsafe_line_the_null_and_the_call(kind, text, old, new):
    lines, path = text.split("\n"), "A.java" if kind == "java" else "A.kt"
    lines[old.start : old.stop] = [new]
    diff = FileDiff(path, path, "a", "b", (Hunk(old, range(old.start, old.start + 1), b""),))
    file = FileChange(diff, Source("a", text.encode(), kind), Source("b", "\n".join(lines).encode(), kind))
    assert {(10, "unsafe"), (3, "origin"), (6, "call")} <= set(lines_behind(file, {old.start}))


def test_fitting_finds_the_sign_that_tells():
    chance = random.Random(0)
    pairs = [({name: {"age": chance.random(), "unsafe": name == "b"} for name in "abc"}, {"b"}) for _ in range(40)]
    weights = fitted([*pairs, ({"a": {}}, {"out of reach"})])
    assert weights["unsafe"] > 2 and abs(weights["age"]) < 1
    assert all(likeliest(suspects, weights) == ["b"] for suspects, _ in pairs)
    assert tuple(shipped_weights()) == tuple(weights) == SIGNS


@pytest.mark.parametrize(
    ("votes", "is_sure", "causes"),
    [((), True, ["a", "b"]), ((("b", 0.8), ("c", 0.2)), False, ["b"]), ((("c", 1.0),), True, ["c"])],
)
def test_a_trace_has_a_say(votes, is_sure, causes):
    assert likeliest({"a": {}, "b": {}}, {}, [fixes.Testimony("crash.txt", votes, is_sure)]) == causes
