import gzip
import json
from itertools import cycle
from pathlib import Path

import pandas as pd
import pytest
from usage_logs import cohort_log, daily_totals, friendships, report

LOG = cohort_log(120, days=45).assign(app=lambda log: log.user.map(lambda user: ["Café", "Größe, Pro"][len(user) % 2]))
CLEAN = LOG.to_csv(index=False)


def dated(pattern):
    return LOG.assign(date=LOG.date.dt.strftime(pattern)).to_csv(index=False).encode()


def unix(unit):
    return (
        LOG.assign(date=(LOG.date + pd.Timedelta("23h")).dt.as_unit(unit).astype("int64")).to_csv(index=False).encode()
    )


def nested():
    rows = ({"user_pseudo_id": u, "app_info": {"id": a}, "event_date": f"{d:%Y%m%d}"} for u, a, d in LOG.to_numpy())
    return "\n".join(map(json.dumps, rows)).encode()


SAVED = {
    "semicolons": lambda: LOG.to_csv(index=False, sep=";").encode(),
    "tabs in UTF-16": lambda: LOG.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "Windows code page": lambda: CLEAN.encode("cp1252"),
    "title": lambda: f"Usage export, March\n\n{CLEAN}\n,,\n".encode("utf-8-sig"),
    "spaces": lambda: "".join(f"{u} | {a} | {d}\n" for u, a, d in [LOG.columns, *LOG.to_numpy()]).encode(),
    "comments": lambda: f"# user, date\n{CLEAN}# the end\n".encode(),
    "other names": lambda: CLEAN.replace("user,app,date", "User ID,Package Name,Event Time (UTC)").encode(),
    "shuffled, with repeats": lambda: pd.concat((LOG, LOG)).sample(frac=1, random_state=0).to_csv(index=False).encode(),
    "day first": lambda: dated("%d/%m/%Y"),
    "month first": lambda: dated("%m/%d/%Y 3:04 PM"),
    "month's name": lambda: dated("%d %B %Y"),
    "offset": lambda: (
        LOG.assign(date=(LOG.date - pd.Timedelta("1D")).dt.strftime("%Y-%m-%dT22:00:00-05:00"))
        .to_csv(index=False)
        .encode()
    ),
    "seconds": lambda: unix("s"),
    "microseconds": lambda: unix("us"),
    "two spellings, far apart": lambda: (
        pd.concat([LOG] * 40).to_csv(index=False).encode() + unix("s").partition(b"\n")[2]
    ),
    "ids as typed": lambda: (
        LOG.assign(user=[form.format(u[1:]) for u, form in zip(LOG.user, cycle(("{}", " {} ", "{}.0", "{}\xa0")))])
        .to_csv(index=False)
        .encode()
    ),
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "Parquet": lambda: LOG.to_parquet(),
    "nested Parquet": lambda: pd.DataFrame(
        {"user": LOG.user, "app_info": [{"id": app} for app in LOG.app], "ts": LOG.date.dt.tz_localize("UTC")}
    ).to_parquet(),
    "nested JSON Lines": nested,
    "JSON columns": lambda: json.dumps(LOG.astype(str).to_dict("list")).encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_log_gives_one_result_however_it_is_saved(appq, tmp_path, way):
    (tmp_path / "it's [saved]").write_bytes(SAVED[way]())
    saved, clean = report(appq, "retention", "it's [saved]"), report(appq, "retention", LOG)
    assert saved["users"] == 120
    if way == "Windows code page":  # which one it is cannot be known, so an accent may come out as another
        saved["apps"] = [app | {"app": twin["app"]} for app, twin in zip(saved["apps"], clean["apps"], strict=True)]
    assert saved == clean


@pytest.mark.parametrize("name", ["Ruë Nîlö-Feçnînä", "Voge 👩‍💻 ✅"])
def test_utf8_is_never_taken_for_a_code_page(appq, name):
    assert report(appq, "retention", LOG.assign(app=name))["apps"][0]["app"] == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,date\na,01/02/2024\nb,03/02/2024\n", "could be day-first or month-first; pass --dates"),
        ("user,date\na,13/02/2024\nb,02/14/2024\nb,15/02/2024\n", "data row 2 has '02/14/2024'"),
        ("user,date\na,2024-01-01\nb,2024-02-30\n", "data row 2 has '2024-02-30' in the column 'date'"),
        ("user,date\na,2024-01-01\nb, \n", "data row 2 has nothing in the column 'date'"),
        ("user,date\nNULL,2024-01-01\n,2024-01-02\n", "has no ids in the column 'user'"),
        ("user,date\n812,2024-01-01\n8.12345E+11,2024-01-02\n", "a spreadsheet has rounded the ids"),
        ("user;date\n8,12345E+11;2024-01-02\n", "such as '8,12345E+11'"),
        ("user,date\na,2024-01-01\nb,2024-01-02,x\n", "line 3 has more fields"),
        ("user,date\na,2024-01-01\nA,2024-01-02\n", "differ only in letter case"),
        ("who,date\na,2024-01-01\n", "no user column (its header is: who, date); name it with --user-column"),
        ("user,when\na,2024-01-01\n", "no date column"),
        ("user,date,date\na,2024-01-01,2024-01-02\n", "two columns named 'date'"),
        ("user,date\na,2024-01-01\na,2024-01-08\na,2024-01-15\n", "7 or more days apart"),
        ("user,date\na,2024-01-01\na,2024-01-02\n", "too little data for a fit: fewer than 30 users"),
        (CLEAN + "u1,Café,2042-01-01\n", "2042-01-01 is over a year after all the others"),
        ("user,date\n", "a header and no rows"),
        ("", "is empty"),
        ("user,date\n,\n", "a header and no rows"),
        ("PK\x03\x04workbook", "save a workbook as CSV"),
        ('{"user": "a", "date": "2024-01-01"}\n{"user": ', "cannot read log"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_gets_one_line_with_the_cause(appq, tmp_path, content, message):
    (tmp_path / "log").write_text(content, encoding="utf-8")
    status, out, err = appq("retention", "log")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_options_name_the_columns_and_the_order_of_dates(appq):
    early = LOG[LOG.date <= "2024-01-12"]
    early = pd.concat((early, early.assign(user=early.user + "x")))
    odd = early.assign(date=early.date.dt.strftime("%d/%m/%Y")).rename(columns={"user": "who", "date": "when"})
    options = ("--user-column", "Who", "--date-column", "when", "--dates", "day-first")
    assert report(appq, "retention", odd, *options) == report(appq, "retention", early)


def test_until_reads_the_log_as_it_stood(appq):
    earlier = report(appq, "retention", LOG[LOG.date <= "2024-02-01"])
    assert report(appq, "retention", LOG, "--until", "2024-02-01") == earlier


def test_totals_read_the_same_by_rows_by_columns_and_by_country(appq):
    totals = daily_totals(3, 40)
    wide = totals.pivot(index="app", columns="date", values="dau").rename(columns=lambda day: f"{day:%d.%m.%Y}")
    split = pd.concat((totals.assign(country="DE", dau=totals.dau - 5), totals.assign(country="FR", dau=5)))
    apps = report(appq, "lifecycle", totals)["apps"]
    assert {app["app"]: app["series"]["daily"] for app in apps} == totals.groupby("app").dau.agg(list).to_dict()
    assert report(appq, "lifecycle", wide.reset_index())["apps"] == report(appq, "lifecycle", split)["apps"] == apps


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ("a;2024-01-01;1.234,5", 1234.5),
        ("a;2024-01-01;1 234", 1234),
        ("a;2024-01-01;1.234E+03", 1234),
        ("a;2024-01-01;1.234", "could have decimals or thousands"),
        ("a;2024-01-01;-3", "write a number, 0 or more"),
        ("a;2024-01-01;3\nA;2024-01-01;4", "two totals for"),
        ("a;2024-01-01;3\nTotal;2024-01-01;3", "would count as an app"),
    ],
)
def test_numbers_in_totals(appq, tmp_path, rows, outcome):
    (tmp_path / "totals").write_text(f"app;date;dau\n{rows}\n")
    if isinstance(outcome, str):
        assert outcome in appq("lifecycle", "totals").err
    else:
        assert report(appq, "lifecycle", "totals")["apps"][0]["daily"] == outcome


def test_totals_of_several_apps_need_the_app_column(appq, tmp_path):
    daily_totals(2, 5).rename(columns={"app": "which"}).to_csv(tmp_path / "totals", index=False)
    assert "pass --app-column" in appq("lifecycle", "totals").err


def test_typed_attributes_are_merged_and_an_odd_age_is_noted(appq):
    people = pd.DataFrame({"user": LOG.user.unique(), "country": ["Peru", "Peru", "Chad"] * 40, "age": "31"})
    typed = people.assign(country=["Peru", " peru.", "Chad"] * 40, age=["#REF!", *["31"] * 119])
    clean, odd = (report(appq, "lifecycle", LOG, "--friends", friendships(120), "--people", p) for p in (people, typed))
    assert odd["social"]["attributes"]["country"] == clean["social"]["attributes"]["country"]
    assert not clean["notes"] and "'#REF!' is not an age in years" in odd["notes"][0]


EXAMPLES = Path(__file__).parent.parent / "examples" / "usage"


@pytest.mark.parametrize("command", ["retention", "lifecycle", "recommend"])
def test_pages_keep_names_as_text_and_name_no_user(appq, tmp_path, command):
    hostile = "_<script>$\\x{$\x01"
    log = pd.read_csv(EXAMPLES / "store.csv.gz").query("app in ('app0', 'app1', 'app5')").replace({"app5": hostile})
    log.assign(user="secret" + log.user).to_csv(tmp_path / "log.csv", index=False)
    asked = "secret" + log[~log.user.isin(log.user[log.app == hostile])].user.iloc[0]
    options = ("--user", asked) if command == "recommend" else ()
    status, out, err = appq(command, "log.csv", "--html", "page.html", "--format", "json", *options)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert status == 0
    assert "&lt;script&gt;" in page and "<script" not in page and "<img" in page
    assert "secret" not in (out + err + page).replace(asked if options else "\0", "")
