import json
import random

import numpy as np
import pytest
from apks import PACKAGE, build
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from crashguard.appq.built.apk.features import AppFeatures
from crashguard.appq.built.exploration import Exploration, Screen, Switch, save
from crashguard.appq.built.grading.fit import fit_voters
from crashguard.appq.built.grading.labels import Listing, families, label_apps, read_store
from crashguard.appq.built.grading.model import Voters, load_grading_model, majority
from crashguard.appq.built.grading.vector import Subject, vector_of
from crashguard.appq.built.views.screen import ViewFeatures
from crashguard.files import bundled


def explored(package, richness, chance):
    sizes = [3 * 3**richness + chance.randrange(4) for _ in range(3)]
    screens = {str(n): Screen("", ViewFeatures(size, 3, 4, 2.5, size // 3), b"") for n, size in enumerate(sizes)}
    app = AppFeatures(
        package, "1", ["android.permission.NFC"] * chance.randrange(2), ["A"], chance.randrange(9), 0, [], 0
    )
    return Exploration(package, screens, [Switch("0", "1", "tap")], [], 5, "finished", None, app)


def store_of(folder, count, telling=True):
    chance, rows = random.Random(0), ["Package,Category,Downloads,Rating,Ratings,Reviews"]
    (folder / "saved").mkdir()
    for n in range(count):
        save(explored(f"org.app{n}", n % 3 if telling else 1, chance), str(folder / "saved" / f"{n}.json"))
        rows.append(
            f"org.app{n},{'Tools' if n < 45 else 'Games'},{n},{2 + n % 3 + n / 500},{10 ** (1 + n % 3)},{4 ** (n % 3)}"
        )
    (folder / "store.csv").write_text("\n".join(rows))


def run(appq, *args, status=0):
    result = appq(*args, "--format", "json")
    assert result.status == status, result.err
    return json.loads(result.out)


def test_a_trained_model_grades_the_explored_graph_by_category(appq, tmp_path):
    store_of(tmp_path, 54)
    trained = run(appq, "train", "saved", "--store", "store.csv", "-o", "model.json")["categories"]
    assert [(part["category"], part["apps"], part["beats_majority"]) for part in trained] == [
        (None, 54, True),
        ("tools", 45, True),
    ]
    options = (
        "grade",
        build(tmp_path / "a.apk"),
        "--model",
        "model.json",
        "--category",
        " TOOLS",
        "--fail-on",
        "average",
    )
    for richness, grade in enumerate(("low", "average", "high")):
        save(explored(PACKAGE, richness, random.Random(1))._replace(app=None), str(tmp_path / "own.json"))
        graded = run(appq, *options, "--exploration", "own.json", status=int(grade != "high"))
        assert (graded["grade"], graded["model"]["category"]) == (grade, "tools")
    assert run(appq, *options, "--no-device")["grade"] == "unrated"


def test_a_model_that_is_no_better_than_the_majority_cannot_gate(appq, tmp_path):
    store_of(tmp_path, 24, telling=False)
    run(appq, "train", "saved", "--store", "store.csv", "-o", "model.json")
    save(explored(PACKAGE, 0, random.Random(1))._replace(app=None), str(tmp_path / "own.json"))
    graded = run(
        appq, "grade", build(tmp_path / "a.apk"), "--model=model.json", "--exploration=own.json", "--fail-on=average"
    )
    assert (graded["grade"], graded["model"]["votes"]) == ("unrated", {})


def test_too_few_apps_are_counted(appq, tmp_path):
    store_of(tmp_path, 5)
    result = appq("train", "saved", "--store", "store.csv", "-o", "model.json")
    assert (result.status, "found 5 different apps, and 12" in result.err, (tmp_path / "model.json").exists()) == (
        2,
        True,
        False,
    )


def test_without_a_device_the_report_says_so(appq, tmp_path):
    graded = run(appq, "grade", apk := build(tmp_path / "a.apk"), "--no-device")
    accuracy = load_grading_model(None).categories[""][1]
    assert (graded["crashes"], graded["explored"], graded["model"]["graph"]) == (None, False, "static")
    assert (graded["grade"] != "unrated", accuracy.apps >= 200) == (accuracy.beats_majority, True)
    text = " ".join(appq("grade", apk, "--no-device").out.split())
    assert "was not run" in text and f"{accuracy.micro_f1:.0%}" in text and f"{accuracy.majority:.0%}" in text
    assert run(appq, "grade", build(tmp_path / "b.apk", {}), "--no-device", "--fail-on=average")["grade"] == "unrated"
    assert appq("grade", apk, "--no-device", "--fail-on=crash").status == 0


def test_the_plain_data_votes_as_scikit_learn_does():
    chance = random.Random(0)
    subjects = [Subject((found := explored("x", chance.randrange(3), chance)).app, found.graph) for _ in range(90)]
    grades = [min(2, subject.app.images // 4 + chance.randrange(2)) for subject in subjects]
    voters = Voters.from_data(json.loads(json.dumps(fit_voters(subjects[:60], grades[:60], "explored"))))
    points = (np.log1p([vector_of(s, "explored", voters.permissions) for s in subjects]) - voters.mean) / voters.spread
    peers = (
        LinearSVC(C=0.01),
        OneVsRestClassifier(SVC(gamma=voters.gamma)),
        RandomForestClassifier(min_samples_leaf=3, random_state=0),
    )
    expected = np.transpose([peer.fit(points[:60], grades[:60]).predict(points[60:]) for peer in peers]).tolist()
    assert [list(voters.votes(subject, "explored").values()) for subject in subjects[60:]] == expected
    assert [majority(dict(enumerate(votes))) for votes in ((2, 0, 2), (0, 2, 0), (2, 0, 1))] == [2, 0, 1]


def test_labels_ignore_downloads_and_a_family_shares_its_best():
    figures = [
        (10**9, 2.0, 10, 5),
        (10, 2.1, 12, 4),
        (10, 3.5, 900, 90),
        (10**9, 3.6, 800, 99),
        (10, 4.8, 10**5, 10**4),
    ]
    listings = [
        Listing("", dict(zip(("downloads", "rating", "ratings", "reviews"), row, strict=True))) for row in figures
    ]
    assert label_apps(listings, range(5)) == [0, 0, 1, 1, 2]
    names = [("a.b.c.rain", 100), ("a.b.c.snow", 900), ("x.y", 100), ("x.z", 100), ("a.b.c.storm", 110)]
    family = families([AppFeatures(name, "", [], [], 0, 0, [], size) for name, size in names])
    assert label_apps(listings, family) == [2, 0, 1, 1, 2]


def test_store_figures_are_read_as_a_store_shows_them(tmp_path):
    text = 'Play export\n\nPACKAGE;Rating;Downloads;ratings;Reviews\na.b;4,5;"1,000,000+";12.5K;1.200\n'
    (tmp_path / "s.csv").write_text(text, "utf-16")
    assert read_store(str(tmp_path / "s.csv"))["a.b"].figures == {
        "downloads": 1e6,
        "rating": 4.5,
        "ratings": 12500,
        "reviews": 1200,
    }


def test_a_typed_category_is_one_category(tmp_path):
    (tmp_path / "s.csv").write_text("package,rating,category\na,4,Café\nb,4,cafe\u0301.\n", "utf-8")
    assert {listing.category for listing in read_store(str(tmp_path / "s.csv")).values()} == {"café"}


@pytest.mark.parametrize("damage", [{"version": 2}, {"categories": {}}, {"graph": "explored"}, {"format": "x"}])
def test_a_damaged_model_gets_one_line(appq, tmp_path, damage):
    with open(bundled("models", "grade.json")) as file:
        (tmp_path / "m.json").write_text(json.dumps(json.load(file) | damage))
    result = appq("grade", build(tmp_path / "a.apk"), "--no-device", "--model", "m.json")
    assert (result.status, result.err.count("\n"), "m.json" in result.err) == (2, 1, True)
