"""The study, and the training of the model."""

import gzip
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from crashguard.appq.forecast.measure import measure
from crashguard.appq.forecast.model import POPULAR, load_model
from crashguard.appq.forecast.training import fit, pretrain, validation
from crashguard.appq.rated.labels import read_labels, studied
from crashguard.appq.rated.releases import Release, first_releases
from crashguard.appq.sources import commit_files, folder_files
from crashguard.errors import UserError
from crashguard.git.objects import BlobReader
from crashguard.git.repository import repository_at

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from popularity import selection, study
from popularity.authors import our_name, read_features

SRC = "app/src/main/java/x"


@pytest.fixture
def small_fits(monkeypatch):
    monkeypatch.setattr(fit, "_TREES", 10)
    monkeypatch.setattr(fit, "_PENALTIES", {"C": [0.01, 0.1]})
    monkeypatch.setattr(validation, "_RESAMPLES", 50)


def classes(count):
    return {f"{SRC}/C{n}.java": f"import android.view.View;\nclass C{n} {{ void f() {{}} }}" for n in range(count)}


def noise(apps, columns):
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.random((apps, columns))).rename(columns=lambda n: f"f{n}" if n else "size")
    return features, pd.Series(np.arange(apps) % 2 == 0, name="rating")


def test_a_commit_and_its_checkout_measure_the_same(repo):
    commit = repo.commit(classes(6) | {"app/src/test/java/T.java": "class T {}", "res/values-fr/a.xml": "<a/>"})
    opened = repository_at(str(repo.path))
    with closing(BlobReader(opened)) as reader:
        assert measure(commit_files(opened, commit, reader)) == measure(folder_files(str(repo.path)))


def test_first_releases_are_found_by_tag_or_by_version(repo, tmp_path):
    first = repo.commit({"app/build.gradle": 'versionName "1.0"'})
    repo.git("tag", "v1")
    second = repo.commit({"app/build.gradle": 'versionName "1.1"'})
    repo.commit({"app/build.gradle": 'versionName "1.2"'})
    repo.git("clone", "--bare", ".", str(tmp_path / "team" / "app.git"))
    url, clones, table = tmp_path / "team" / "app.git", tmp_path / "clones", tmp_path / "repos.csv"
    rows = (f"tag,{url},v1,", f"moved,{url},4711,1.1", f"lost,{url},v9,9", "none,,v1,", f"gone,{tmp_path}/a/b,v1,")
    table.write_text("\n".join(("package,repo,first_build_commit,first_build_version", *rows)))
    assert first_releases(str(table), clones, offline=True).releases == []
    rated = first_releases(str(table), clones, offline=False)
    assert rated.releases == [Release("tag", clones / "team+app", first), Release("moved", clones / "team+app", second)]
    assert list(rated.left_out) == ["lost", "none", "gone"]


def test_training_writes_a_model_that_a_forecast_can_use(repo, tmp_path, appq, small_fits, capsys):
    """Here the larger apps are the popular ones, which the model has to learn."""
    small, large = repo.commit(classes(5)), repo.commit(classes(12))
    (tmp_path / "clones").mkdir()
    repos, labels, genres = ["package,repo,first_build_commit"], ["package,CalculatedRating,DownloadsPerYear"], []
    for n in range(32):
        (tmp_path / "clones" / f"team+app{n}").symlink_to(repo.path)
        repos.append(f"p{n},team/app{n},{large if n % 2 else small}")
        labels.append(f"p{n},4.5,3000" if n % 2 else f"p{n},0,10")
        genres.append(f"p{n},{'TOOLS' if n % 3 else 'SOCIAL'}")
    (tmp_path / "popularity-repos.csv").write_text("\n".join(repos))
    (tmp_path / "popularity-labels.csv").write_text("\n".join(labels))
    (tmp_path / "popularity-features.csv.gz").write_bytes(
        gzip.compress("\n".join(["package,genreId", *genres]).encode())
    )
    (tmp_path / "forecast.md").write_text("# Card\n\n## Measured accuracy\n\nStale")
    command = [
        *map(str, (tmp_path, tmp_path / "clones", tmp_path)),
        "--offline",
        "--jobs=1",
        "--folds=2",
        "--repeats=1",
    ]
    assert pretrain.main(command) == 0
    card, model = (tmp_path / "forecast.md").read_text(), load_model(str(tmp_path / "forecast.json"))
    assert card.startswith("# Card\n") and "Stale" not in card and "| Rating, with genre | 32 | 50% | 1.000" in card
    assert model.knows("SOCIAL") and not model.knows("WEATHER")
    predictor, metrics = model.without_genre["downloads"].predictor, measure(folder_files(str(repo.path))).metrics
    assert predictor.probability(metrics, None) > 0.7
    assert "Among 32 rated apps" in appq("forecast", repo.path, "--model", "forecast.json").out

    (tmp_path / "popularity-repos.csv").write_text("\n".join(repos[:9]))
    assert pretrain.main(command) == 2
    assert "training needs 15 of each class" in capsys.readouterr().err


def test_validation_finds_nothing_in_noise_even_when_apps_are_twins(small_fits):
    features, popular = noise(60, 40)
    features = features.rename(columns=lambda name: name.replace("f", "permission.")).assign(kotlin_size=0)
    apps = pd.concat([features.assign(popular=popular, repository=features.index)] * 2, ignore_index=True)
    chances = validation.held_out(apps, folds=3, repeats=2)
    found = validation.accuracy(apps, chances)
    assert found.auc == pytest.approx(np.mean([roc_auc_score(apps["popular"], row) for row in chances]), abs=1e-4)
    assert found.auc < 0.65


def test_a_vote_on_all_rows_flatters_noise_and_one_inside_the_folds_does_not():
    features, popular = noise(60, 400)
    leaky, honest = (
        study.classify(study.prepare(features, popular, name, 3), "logistic", "none")["AUC"]
        for name in ("vote-all-rows", "vote-in-folds")
    )
    assert leaky > 0.85 and honest < 0.65


@pytest.mark.parametrize("as_classes", [True, False])
def test_the_vote_finds_the_feature_that_matters(as_classes):
    inputs = noise(80, 200)[0].to_numpy()
    chosen = selection.vote(inputs, inputs[:, 7] > 0.5 if as_classes else inputs[:, 7])
    assert 7 in chosen and len(chosen) < 40


def test_every_learner_of_the_paper_learns_a_plain_rule():
    features, _ = noise(60, 1)
    classes = study.prepare(features, features["size"] > 0.35, "size", 2)
    for classifier, resampler in zip(study.CLASSIFIERS, (*study.RESAMPLERS, "none"), strict=True):
        assert study.classify(classes, classifier, resampler)["AUC"] > 0.9
    numbers = study.prepare(features, 20 * features["size"] - 10, "size", 2)
    assert all(study.regress(numbers, name, (-10, 10))["R²"] > 0.5 for name in study.REGRESSORS)


def test_leave_one_out_holds_each_app_out_once():
    folds = study.prepare(*noise(8, 1), "size", None).folds
    assert [(list(fold.test), len(fold.train)) for fold in folds] == [([app], 7) for app in range(8)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a;4,5;10", "decimal point"), ("a;6;10", "from 0 to 5"), ("a;4;1\na;4;2", "two rows for a"), ("", "no rows")],
)
def test_doubtful_labels_are_refused(tmp_path, rows, message):
    (tmp_path / "labels.csv").write_text(f"Package;CalculatedRating;DownloadsPerYear\n{rows}")
    with pytest.raises(UserError, match=message):
        read_labels(str(tmp_path / "labels.csv"))


def test_the_authors_columns_get_our_names():
    theirs = ("wmc_90_class", "returnQty_mean", "returnsQty_10", "parametersQty_99", "God Component", "Other")
    ours = ("class.wmc.p90", "class.returns.mean", "method.returns.p10", "method.parameters.p99", "smell.god_component")
    assert tuple(map(our_name, theirs)) == (*ours, "Other")


def test_the_authors_data_gives_the_papers_classes(shared_data):
    labels = read_labels(str(shared_data / "apps" / "popularity-labels.csv"))
    popular = [studied(labels, target) >= threshold for target, threshold in POPULAR.items()]
    assert [(len(apps), apps.sum()) for apps in popular] == [(446, 327), (381, 191)]
    features = read_features(str(shared_data / "apps" / "popularity-features.csv.gz"))
    assert len(selection.HANDPICKED) == 28 and features.columns.is_unique
    assert {*selection.HANDPICKED, *selection.PUBLISHED["rating"], *selection.PUBLISHED["downloads"]} <= set(features)
