"""Fake profiles push an app in a simulated store. How often does it reach honest users' top ten?

python benchmarks/usage_attacks.py [TARGETS [SEED]]

The recommender's constants were chosen on the seeds 0 and 1.
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from crashguard.appq.usage.reading.apps import Calls
from crashguard.appq.usage.recommend.filtering import fit
from crashguard.appq.usage.recommend.recommender import learn
from crashguard.appq.usage.recommend.scores import Weights, score_pairs

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from usage_logs import call_log, days_of_use, fake_profiles, read, store_log

USERS, APPS, FAKES, TOP, GAMMA = 1500, 150, 150, 10, 3
RANK, TRIMMED = 12, 0.1


def calls_of(use, noisy, times, seed):
    by_caller = call_log(use, noisy, times, seed).groupby("caller").calls
    return Calls(list(by_caller.groups), by_caller.sum().to_numpy(float), by_caller.size().to_numpy())


def plain(ratings, dropped=()):
    kept = np.isin(np.arange(len(ratings)), dropped, invert=True)
    return ratings @ fit(csr_array(ratings), kept * 1.0).weights


def pca_defence(ratings):
    """After Mehta and Nejdl: drop the users who load least on the first components. It is told how many are fake."""
    scaled = (ratings - ratings.mean(axis=1, keepdims=True)) / ratings.std(axis=1, keepdims=True)
    loadings = scaled @ np.linalg.eigh(scaled.T @ scaled)[1][:, -3:]
    return plain(ratings, np.argsort(((loadings / np.linalg.norm(loadings, axis=0)) ** 2).sum(axis=1))[:FAKES])


def trimmed_squares(ratings):
    """After Cheng and Hurley: factorise, leave out the worst-fitted ratings, and repeat."""
    kept = ratings
    for _ in range(10):
        factors = np.linalg.eigh(kept.T @ kept)[1][:, -RANK:]
        fitted = kept @ factors @ factors.T
        misses = np.abs(ratings - fitted) * (ratings > 0)
        kept = np.where(misses > np.quantile(misses[ratings > 0], 1 - TRIMMED), fitted, ratings)
    return fitted


def hit_ratio(values, has, app, fakes):
    """Among the honest users who lack the app. Fake ids sort first."""
    values = np.where(has, -np.inf, values)[fakes:][~has[fakes:, app]]
    return ((values >= values[:, [app]]).sum(axis=1) <= TOP).mean()


def ours(activity, calls, app, fakes):
    recommender = learn(activity, Weights(), calls, GAMMA)
    if app not in recommender.apps:
        return 0.0
    users = np.arange(activity.user.max() + 1)
    return hit_ratio(recommender.values(users), recommender.has(users), list(recommender.apps).index(app), fakes)


def ratings_of(activity):
    return csr_array((score_pairs(activity, Weights()).static, (activity.user, activity.app))).toarray()


def baselines(activity, app, fakes):
    ratings = ratings_of(activity)
    methods = {"plain": plain, "PCA": pca_defence, "trimmed squares": trimmed_squares}
    return {name: hit_ratio(method(ratings), ratings > 0, app, fakes) for name, method in methods.items()}


def recalls(log, seed):
    """With a fifth of the pairs held out, the share of them that comes in their user's top ten."""
    pairs = log.groupby(["user", "app"]).ngroup()
    held = np.random.default_rng(seed).random(pairs.max() + 1)[pairs] < 0.2
    activity, users = read(log[~held]), sorted(set(log.user[~held]))
    wanted = log[held & log.user.isin(users) & log.app.isin(activity.apps)].drop_duplicates(["user", "app"])
    cells = np.searchsorted(users, wanted.user), np.searchsorted(activity.apps, wanted.app)
    ratings = ratings_of(activity)
    values = {"plain": plain(ratings), "appq": learn(activity, Weights(), None, GAMMA).values(np.arange(len(users)))}
    ranks = {name: np.where(ratings > 0, np.inf, -found).argsort().argsort() for name, found in values.items()}
    return {name: (rank[cells] < TOP).mean() for name, rank in ranks.items()}


def main(targets=20, store=7):
    log, results = store_log(USERS, APPS, tastes=6, apps_each=10, seed=store), defaultdict(lambda: defaultdict(list))
    honest, use = read(log), days_of_use(log)
    less_used = sorted(use, key=use.get)[: APPS // 2]
    for seed, target in enumerate(np.random.default_rng(store).choice(less_used, targets, replace=False), 100 * store):
        app = honest.apps.index(target)
        results["no attack"]["plain"].append(baselines(honest, app, 0)["plain"])
        results["no attack"]["appq"].append(ours(honest, None, app, 0))
        for effort, attack in product(("", ", patient", ", thorough"), ("random", "average", "bandwagon")):
            fakes = fake_profiles(log, target, attack, FAKES, bool(effort), seed, effort == ", thorough")
            activity, logged = read(attacked := pd.concat((log, fakes))), days_of_use(attacked)
            cases = {f"appq, {times}x calls": calls_of(logged, [target], times, seed) for times in (20, 5, 1)}
            found = {name: ours(activity, calls, app, FAKES) for name, calls in ({"appq": None} | cases).items()}
            for name, ratio in (baselines(activity, app, FAKES) | found).items():
                results[attack + effort][name].append(ratio)
        for name, recall in recalls(log, seed).items():
            results["recall at 10, no attack"][name].append(recall)
    table = pd.DataFrame({case: {name: np.mean(x) for name, x in row.items()} for case, row in results.items()}).T
    print(table.round(3).to_string())
    trusts = [learn(honest, Weights(), calls_of(use, [], 1, seed), GAMMA).trust for seed in range(50)]
    deviations = np.array([verdict.deviations for trust in trusts for verdict in trust])
    for gamma in (2, 3, 4):
        print(f"honest apps filtered at gamma {gamma}: {(deviations > gamma).mean():.2%} of {len(deviations)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
