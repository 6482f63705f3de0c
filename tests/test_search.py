"""Searching the whole app gives one answer, whether git looks or the words of each blob are kept."""

from contextlib import closing

import pytest
from conftest import SRC

from crashguard.git.commits import read_commit
from crashguard.git.repository import repository_at
from crashguard.source import search
from crashguard.source.app import Apps
from crashguard.source.change import ChangeReader, Revision

RES = "app/src/main/res"


@pytest.mark.parametrize("git_searches", [0, 100])
def test_what_a_search_finds(repo, monkeypatch, git_searches):
    monkeypatch.setattr(search, "_GIT_SEARCHES", git_searches)
    bodies = {"Call": "a.load();", "Longer": "a.loadAll();", "Comment": "\n// a.load();\n", "Edited": "a.load();"}
    files = {f"{SRC}/{name}.java": f"class {name} {{ void f() {{ {body} }} }}" for name, body in bodies.items()}
    files["app/src/test/java/x/CallTest.java"] = files[f"{SRC}/Call.java"]
    files["app/build.gradle.kts"] = "load()"
    repo.commit(files | {f"{RES}/{folder}/strings.xml": "<a>load</a>" for folder in ("values", "values-de")})
    repo.commit({f"{SRC}/Edited.java": "class Edited {}", f"{SRC}/New.kt": "val a = b.load()"})
    opened = repository_at(str(repo.path))
    with closing(ChangeReader(opened)) as reader:
        app = Apps(reader).of(next(reader.changes([Revision.of(read_commit(opened, "HEAD"))])))
        assert app.users([".load("]) == [f"{SRC}/Call.java", f"{SRC}/New.kt"]
        assert app.users(["oadA", "nothing"]) == [f"{SRC}/Longer.java"]
        assert app.users(["load"], (".xml",)) == [f"{RES}/values/strings.xml"]
        assert app.users(["load"], (".gradle.kts",)) == ["app/build.gradle.kts"]
        assert app.naming(["load"], 3) == [f"{SRC}/Call.java", f"{SRC}/Comment.java", f"{SRC}/New.kt"]
        assert app.naming(["load"], 2) == []
