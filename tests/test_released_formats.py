"""Files that users stored with an earlier release open whole. The expected values are those that it gave."""

import json
import subprocess
from pathlib import Path

import pytest

from crashguard.appq.built import exploration
from crashguard.appq.built.grading.model import Accuracy, load_grading_model
from crashguard.appq.built.grading.vector import Subject
from crashguard.appq.forecast import model as forecast
from crashguard.features.lines import NUMBERS, Line
from crashguard.model.file import Model
from crashguard.settings import parse_settings

RELEASED = Path(__file__).parent / "data" / "released"
CAUSE = "1a44179f226952a4fa319a0394eec5094279bb7c"


def stored(name):
    return json.loads((RELEASED / name).read_bytes())


def holds(now, then):
    """All that was there is there still, whatever has been added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=False))
    return now == then


@pytest.fixture
def app(repo):
    history = (RELEASED / "history.fast-export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, input=history, check=True)
    repo.git("reset", "--hard")
    return repo


def test_settings():
    expected = {
        "fail_on": "error",
        "pmd": False,
        "pmd_timeout": 7.5,
        "model": "crash.json",
        "exclude": ("samples/", "**/legacy/**"),
        "ignore_rules": ("unchecked-parse",),
        "ignore_paths": ("app/src/debug",),
    }
    assert holds(parse_settings((RELEASED / "settings.toml").read_text("utf-8"))._asdict(), expected)


def test_crash_model():
    model, data = Model("crash.json", (RELEASED / "crash.json").read_bytes()), stored("crash.json")
    assert holds(model.data, data)
    for forest, probability in (("without_pmd", 0.157412999), ("with_pmd", 0.178329049)):
        inputs = {name: place % 5 for place, name in enumerate(data["forests"][forest]["inputs"])}
        assert model.predict(inputs, forest == "with_pmd").probability == pytest.approx(probability)
    line = Line("A.java", 0, 0, False, data["lines"]["tokens"].split("\n")[:20], [], [1.0] * len(NUMBERS))
    assert model.score_lines([line]) == [pytest.approx(0.00224753856)]


def test_check_runs_with_the_settings_and_their_model(app):
    app.write({".crashguard.toml": (RELEASED / "settings.toml").read_bytes()})
    assert "cannot read model crash.json" in app.crashguard("check", "HEAD").err
    app.write({"crash.json": (RELEASED / "crash.json").read_bytes()})
    assert 0 < app.check("HEAD")["probability"] < 1


def test_list_of_fixes(app):
    app.write({".crashguard-fixes.csv": (content := (RELEASED / "fixes.csv").read_bytes())})
    fixes = json.loads(app.crashguard("label", "--save", "--format", "json").out)["fixes"]
    assert {fix["fix"][:9]: fix["inducing"] for fix in fixes} == {"f59bac610": [CAUSE], "bc1dd073b": [CAUSE]}
    assert (app.path / ".crashguard-fixes.csv").read_bytes() == content


def test_exploration(tmp_path):
    exploration.save(exploration.load(str(RELEASED / "exploration.json")), str(tmp_path / "again.json"))
    then = stored("exploration.json")
    assert then.pop("version") == 1 and then["crashes"] and then["app"] and then["screens"][0]["picture"]
    assert holds(json.loads((tmp_path / "again.json").read_bytes()), then)


def test_grading_model():
    model, walk = load_grading_model(str(RELEASED / "grade.json")), exploration.load(str(RELEASED / "exploration.json"))
    [(voters, accuracy)] = model.categories.values()
    assert (model.description, accuracy) == ("trained on 33 explorations", Accuracy(33, 1, None, 1 / 3, True))
    votes = voters.votes(Subject(walk.app, walk.graph, True), model.graph)
    assert votes == {"linear SVM": 0, "RBF SVM": 2, "random forest": 0}


def test_forecast_model():
    model, then = forecast.load_model(str(RELEASED / "forecast.json")), stored("forecast.json")
    assert then.pop("version") == 1 and holds(json.loads(forecast.model_bytes(model)), then)
    largest = {name: values[-1] for name, values in model.reference.items() if values}
    outcomes = (model.with_genre["rating"], model.without_genre["downloads"])
    assert [each.predictor.probability(largest, "TOOLS") for each in outcomes] == pytest.approx([0.7925713, 0.7891653])
