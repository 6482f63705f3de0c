import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from usage_logs import call_log, days_of_use, fake_profiles, read, report, store_log

from crashguard.appq.usage.recommend.filtering import fit
from crashguard.appq.usage.recommend.policy import COST_OF_OFFER, OVERLOOKED, Offer, best_policy
from crashguard.appq.usage.recommend.recommender import learn
from crashguard.appq.usage.recommend.scores import Weights

LOG = store_log(400, 40)
OWN = set(LOG.app[LOG.user == "u1"])


def names(result):
    return [pick["app"] for pick in result["recommendations"]]


def test_a_user_gets_new_apps_of_their_taste_with_reasons(appq):
    result = report(appq, "recommend", LOG, "--user", "u1", "--top", 3)
    assert [int(app[3:]) % 4 for app in names(result)] == [1, 1, 1]
    assert not OWN & set(names(result))
    assert all(set() < set(pick["because_of"]) <= OWN for pick in result["recommendations"])
    assert {app["app"] for app in result["used"]} == OWN
    assert result["prediction_shift"] > 0


def test_usage_scores_weigh_frequency_recency_and_duration(appq):
    rows = [("a", "x", f"2024-03-{day}", 25) for day in range(28, 32)] + [("a", "y", "2024-03-01", 4)]
    log = pd.DataFrame(rows + [("b", *row[1:]) for row in rows], columns=["user", "app", "date", "duration"])
    x, y = report(appq, "recommend", log, "--user", "a", "--weights", "1,1,2")["used"]
    assert x["usage_score"] == 1
    assert y == pytest.approx({"app": "y", "usage_score": 0.35, "frequency": 0.5, "recency": 0.5, "duration": 0.2})


def test_without_usage_there_is_no_shift_and_the_report_says_why(appq):
    result = report(appq, "recommend", LOG[["user", "app"]], "--user", "u1")
    assert result["prediction_shift"] == 0
    assert "without frequency and recency and duration" in result["notes"][0]


def test_each_apps_weights_are_a_ridge_regression_on_the_others():
    scores = np.random.default_rng(0).integers(2, size=(60, 5)).astype(float)
    expected = Ridge(20, fit_intercept=False).fit(scores[:, 1:], scores[:, 0]).coef_
    assert fit(csr_array(scores), np.ones(60)).weights[:, 0] == pytest.approx([0, *expected])


def test_the_trust_filter_drops_a_noisy_app_and_spares_a_popular_one(appq):
    use = days_of_use(LOG)
    best, popular = names(report(appq, "recommend", LOG, "--user", "u1"))[0], max(use, key=use.get)
    calls = call_log(use, noisy=[best])
    result = report(appq, "recommend", LOG, "--user", "u1", "--calls", calls)
    assert [verdict["app"] for verdict in result["trust"] if verdict["flagged"]] == [best] != [popular]
    assert best not in names(result)
    own = calls[calls.caller == best]
    assert result["trust"][0]["agreement"] == round(own.calls.sum() / (len(own) + 1))


def test_spreading_calls_over_many_apps_does_not_hide_them(appq):
    spread = pd.DataFrame({"caller": "app3", "callee": [f"x{i}" for i in range(300)], "calls": 500})
    calls = pd.concat((call_log(days_of_use(LOG)), spread))
    trust = report(appq, "recommend", LOG, "--user", "u1", "--calls", calls)["trust"]
    assert (trust[0]["app"], trust[0]["flagged"]) == ("app3", True)
    assert trust[0]["agreement"] < np.median([verdict["agreement"] for verdict in trust]) * 2


def test_profiles_made_in_a_day_do_not_push_an_app():
    use = days_of_use(LOG)
    target = min(use, key=use.get)
    attacked = pd.concat((LOG, fake_profiles(LOG, target, "bandwagon", 200)))

    def hit_ratio(log):
        recommender = learn(read(log), Weights(), None, 3)
        best = np.argsort(-recommender.values(np.arange(200, 200 + LOG.user.nunique())))[:, :5]
        return (best == recommender.activity.apps.index(target)).any(axis=1).mean()

    assert hit_ratio(attacked) < hit_ratio(attacked[["user", "app"]]) / 2


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize("attack", ["random", "average", "bandwagon"])
def test_patient_profiles_gain_no_more_than_under_plain_filtering(attack, thorough):
    log = store_log(900, 90, tastes=6, apps_each=10, seed=5)
    use = days_of_use(log)
    target = sorted(use, key=use.get)[20]
    activity = read(pd.concat((log, fake_profiles(log, target, attack, 90, True, thorough=thorough))))
    recommender, honest, app = learn(activity, Weights(), None, 3), np.arange(90, 990), activity.apps.index(target)
    ratings = csr_array((recommender.scores.static, (activity.user, activity.app)))
    plain = np.where(recommender.has(honest), -np.inf, fit(ratings, np.ones(990)).predict(honest))
    ours, theirs = ((np.argsort(-values)[:, :10] == app).sum() for values in (recommender.values(honest), plain))
    assert ours <= theirs / (1 if thorough else 2)


def test_apps_with_no_users_start_from_their_grade(appq, tmp_path):
    (tmp_path / "one.json").write_text(
        json.dumps({"about": {"grade": "x"}, "package": "good", "grade": "high"}, indent=1)
    )
    grades = pd.DataFrame({"package": ["poor", "new", "loud", "app5"], "grade": ["Low", "unrated", "high", "low"]})
    calls = pd.concat((call_log(days_of_use(LOG)), pd.DataFrame({"caller": ["loud"], "callee": "x", "calls": 10**5})))
    result = report(appq, "recommend", LOG, "--user", "u1", "--calls", calls, "--grades", "one.json", grades)
    scores = {app["app"]: app["score"] for app in result["new_apps"]}
    assert scores == {"good": pytest.approx(10 * scores["poor"]), "poor": scores["poor"], "loud": None, "new": None}
    assert scores.keys() & set(names(result)) == {"good"}


@settings(max_examples=20)
@given(st.lists(st.tuples(st.floats(0, 0.95), st.floats(0, 1)), min_size=2, max_size=2))
def test_the_policy_is_the_best_of_all_policies(apps):
    """Over three steps a policy is one choice for each of the seven sequences of earlier answers."""

    def reward(choices, wants, node=1, installed=frozenset()):
        left = 4 - node.bit_length()
        if not left:
            return 0
        app, refused = choices[node - 1], reward(choices, wants, 2 * node, installed)
        if app is None or app in installed:
            return refused
        accepted = apps[app][1] * left + reward(choices, wants, 2 * node + 1, installed | {app})
        return refused + wants[app] * (1 - OVERLOOKED) * (accepted - refused) - COST_OF_OFFER

    worlds = {
        wants: np.prod([p if want else 1 - p for want, (p, _) in zip(wants, apps, strict=True)])
        for wants in product((0, 1), repeat=2)
    }
    policies = product((None, 0, 1), repeat=7)
    best = max(sum(chance * reward(choices, wants) for wants, chance in worlds.items()) for choices in policies)
    assert best_policy([Offer(str(i), *app) for i, app in enumerate(apps)], 3).expected_reward == pytest.approx(best)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--user", "x' OR 'a'='a"], "has no user"),
        (["--user", "u1", "--weights", "1,2"], "give three numbers"),
        (["--user", "u1", "--calls", "few.csv"], "the trust filter needs 10"),
        (["--user", "u1", "--calls", "other.csv"], "names none of the log's apps"),
        (["--user", "u1", "--grades", "few.csv"], "no app column"),
    ],
)
def test_bad_input_names_its_cause(appq, tmp_path, options, message):
    LOG.to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "few.csv").write_text("caller,callee\napp1,app2\n")
    (tmp_path / "other.csv").write_text("caller,callee\n" + "".join(f"x{i},y\n" for i in range(12)))
    status, _, err = appq("recommend", "log.csv", *options)
    assert status == 2 and message in err
