"""Simulated usage logs, for the tests, the benchmarks and examples/usage."""

import json
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from crashguard.appq.usage.reading.activity import read_activity
from crashguard.appq.usage.reading.columns import log_roles
from crashguard.appq.usage.reading.table import Options, open_table

START, DAY = np.datetime64("2024-01-01"), np.timedelta64(1, "D")

events = st.sets(
    st.tuples(st.sampled_from("abcd"), st.sampled_from("xy"), st.integers(0, 140)), min_size=1, max_size=40
)


def read(log):
    with TemporaryDirectory() as folder:
        log.to_parquet(path := f"{folder}/log.parquet")
        with open_table(path, log_roles("duration", "rating"), Options()) as table:
            return read_activity(table, measured=("duration", "rating"))


def return_chance(days, a, x_a):
    return np.exp(-x_a * days ** (1 - a) / (1 - a))


def cohort_log(users, a=0.6, x_a=0.3, days=120, seed=0, leave_for_good=False):
    """Users arrive evenly. They come back on independent days, or else daily until they leave: one curve either way."""
    random = np.random.default_rng(seed)
    first, ages = random.integers(days, size=users), np.arange(days)
    luck = random.random((users, 1 if leave_for_good else days), np.float32)
    user, age = np.nonzero((luck < return_chance(ages, a, x_a)) & (first[:, None] + ages < days))
    return pd.DataFrame(
        {"user": np.char.add("u", user.astype(str)), "app": "notes", "date": START + DAY * (first[user] + age)}
    )


def with_releases(log, bad="1.2", share_lost=0.4, seed=0):
    """A release every 20 days. Of those who meet the bad one, a share never returns. Also gives how many met it."""
    random = np.random.default_rng(seed)
    log = log.assign(version="1." + ((log.date - START).dt.days // 20).astype(str))
    met = log[log.version == bad].groupby("user").date.min()
    left = met[random.random(len(met)) < share_lost]
    return log[~(log.date > left.reindex(log.user).to_numpy())]


def store_log(users=600, apps=40, days=200, tastes=4, apps_each=6, seed=0):
    """Each user has a taste, and mostly takes the apps of that taste. App i belongs to taste i % tastes."""
    random = np.random.default_rng(seed)
    taste, appeal = np.arange(users) % tastes, random.lognormal(0, 0.8, apps)
    fits = taste[:, None] == np.arange(apps) % tastes
    draws = np.log(appeal * np.where(fits, 3 * tastes, 1)) + random.gumbel(size=(users, apps))
    user, app = np.nonzero(np.argsort(np.argsort(-draws)) < random.poisson(apps_each - 2, (users, 1)) + 2)
    liking = (random.normal(0.35, 0.2, len(user)) + 0.3 * fits[user, app]).clip(0.05, 1)
    first, visits = random.integers(days, size=len(user)), 1 + random.poisson(12 * liking**2)
    pair = np.repeat(np.arange(len(user)), visits)
    later = np.diff(pair, prepend=-1) == 0
    day = first[pair] + later * random.geometric(1 / (60 * liking[pair]))
    log = pd.DataFrame(
        {
            "user": np.char.add("u", user[pair].astype(str)),
            "app": np.char.add("app", app[pair].astype(str)),
            "date": START + DAY * day,
            "duration": (random.lognormal(5, 0.7, len(pair)) * liking[pair]).round().astype(int),
            "rating": pd.array(
                np.where(~later & (random.random(len(pair)) < 0.3), np.ceil(5 * liking[pair]), np.nan), "Int64"
            ),
        }
    )
    return log[day < days].reset_index(drop=True)


def friendships(users=600, tastes=4, each=3, seed=0):
    """Four in five join people of one taste."""
    random = np.random.default_rng(seed)
    one = np.repeat(np.arange(users), each)
    step = random.integers(1, 8, len(one)) * tastes + (random.random(len(one)) < 0.2)
    return pd.DataFrame({"user": [f"u{i}" for i in one], "friend": [f"u{i}" for i in (one + step) % users]})


def days_of_use(log):
    return log.drop_duplicates(["user", "app", "date"]).groupby("app").size().to_dict()


def fake_profiles(log, target, attack, count, patient=False, seed=0, thorough=False):
    """Each gives the target five stars, among as many other apps as a usual user has.

    random: any apps, rated around the overall mean. average: any apps, each rated at its own mean.
    bandwagon: the most popular apps at five stars for half, and the rest as in random.
    A profile opens each app once on the last day. A patient one has also used the target weekly for 15 weeks,
    and a thorough one has used all of its apps so.
    """
    random, apps = np.random.default_rng(seed), log[log.app != target].groupby("app")
    popular, means = apps.user.nunique().sort_values(ascending=False, kind="stable").index, apps.rating.mean()
    size, overall, spread = int(log.groupby("user").app.nunique().median()), log.rating.mean(), log.rating.std()
    bandwagon, means = list(popular[: size // 2]) if attack == "bandwagon" else [], means.fillna(overall).to_dict()
    end, duration, rows = log.date.max(), log.duration.median(), []
    for user in (f"fake{number}" for number in range(count)):
        for app in random.choice(popular[len(bandwagon) :], size - len(bandwagon), replace=False):
            stars = means[app] if attack == "average" else random.normal(overall, spread)
            rows.append((user, app, end, duration, min(max(round(stars), 1), 5)))
        rows += [(user, app, end, duration, 5) for app in bandwagon]
        days = pd.date_range(end=end, periods=15, freq="7D") if patient else [end]
        rows += [(user, target, day, duration * (2 if patient else 1), 5) for day in days]
    if thorough:
        others = [row for row in rows if row[1] != target]
        rows += [(user, app, day, 2 * duration, stars) for user, app, _, _, stars in others for day in days[:-1]]
    return pd.DataFrame(rows, columns=log.columns)


def call_log(use_of_app, noisy=(), times=20, seed=0):
    """An app calls a few others, at a log-normal rate for each day of use. The noisy ones do so `times` as often."""
    random, rows = np.random.default_rng(seed), []
    for app, use in use_of_app.items():
        rate = use * random.lognormal(1, 0.5) * (times if app in noisy else 1)
        partners = random.choice(list(use_of_app), 2 + random.poisson(2))
        rows += [(app, partner, 1 + random.poisson(rate)) for partner in dict.fromkeys(partners) if partner != app]
    return pd.DataFrame(rows, columns=["caller", "callee", "calls"])


def daily_totals(apps=120, days=400, seed=0):
    """Each app grows or fades at a steady rate of its own, under noise."""
    random = np.random.default_rng(seed)
    level, growth = random.lognormal(6.5, 0.4, (apps, 1)), random.normal(-0.004, 0.005, (apps, 1))
    counts = random.poisson(level * np.exp(growth * np.arange(days) + random.normal(0, 0.1, (apps, days))))
    app, day = np.indices(counts.shape).reshape(2, -1)
    return pd.DataFrame({"app": np.char.add("app", app.astype(str)), "date": START + DAY * day, "dau": counts.ravel()})


def report(appq, command, *arguments):
    """Runs a command for its JSON. A data frame among the arguments is saved as a CSV file first."""
    with TemporaryDirectory() as folder:
        arguments = list(arguments)
        for place, argument in enumerate(arguments):
            if isinstance(argument, pd.DataFrame):
                arguments[place] = f"{folder}/{place}.csv"
                argument.to_csv(arguments[place], index=False)
        status, out, err = appq(command, *arguments, "--format", "json")
    assert status == 0, err
    return json.loads(out)
