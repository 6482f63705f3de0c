"""Logs in the shapes that analytics services export."""

import json

import pandas as pd
import pytest
from usage_logs import cohort_log, report

from crashguard.appq.usage.reading.columns import log_roles
from crashguard.appq.usage.reading.table import Options, open_table
from crashguard.appq.usage.reading.totals import read_totals

LOG = cohort_log(150, days=45)
SIGNED_IN = LOG.date > LOG.groupby("user").date.transform("min")
SECONDS = LOG.date.dt.as_unit("s").astype("int64")
CUSTOM = {"item_id": LOG.index % 8, "app": LOG.index % 3, "user": "x", "user_id": "y", "date": "2024-06-01"}


def curve(result):
    [app] = result["apps"]
    return result["users"], app["curve"]


def write_events(path, **columns):
    """A column's name is its path, with __ between the steps."""
    with open(path, "w") as file:
        for row in pd.DataFrame(columns, LOG.index).to_dict("records"):
            event = {}
            for name, value in row.items():
                outer, _, inner = name.rpartition("__")
                (event.setdefault(outer, {}) if outer else event)[inner] = None if pd.isna(value) else value
            print(json.dumps(event), file=file)


def inside(bag, columns):
    return {f"{bag}__{name}": values for name, values in columns.items()}


MIXPANEL = {"time": SECONDS, "distinct_id": LOG.user, **CUSTOM}
AMPLITUDE = {"event_type": "open", "app": 123, "event_time": LOG.date.astype(str) + " 10:00:00.123000"}
ACCOUNT = ("account-" + LOG.user).where(SIGNED_IN)
EXPORTS = {
    "Mixpanel": {"event": "open", **inside("properties", MIXPANEL)},
    "Mixpanel, flat": {"event": "open", **MIXPANEL},
    "Mixpanel, before sign-in": {"event": "open", **inside("properties", MIXPANEL | {"$user_id": ACCOUNT})},
    "Mixpanel, whose id changes at sign-in": {
        "event": "open",
        **inside("properties", {"time": SECONDS, "$user_id": ACCOUNT, "$device_id": LOG.user}),
        "properties__distinct_id": ACCOUNT.fillna("$device:" + LOG.user),
    },
    "Amplitude": {**AMPLITUDE, "user_id": LOG.user, **inside("event_properties", CUSTOM)},
    "Amplitude, before sign-in": {**AMPLITUDE, "user_id": ACCOUNT, "device_id": LOG.user, "client_id": "android"},
    "Amplitude, with no sign-in": {**AMPLITUDE, "user_id": None, "device_id": LOG.user},
    "Segment": {"userId": ACCOUNT, "anonymousId": LOG.user, "timestamp": SECONDS, **inside("properties", CUSTOM)},
    "events about items": {"user": LOG.user, "ts": SECONDS, "event_name": "view", "item_id": LOG.index % 8},
}


@pytest.mark.parametrize("service", EXPORTS)
def test_an_export_is_one_app_with_all_its_users(appq, tmp_path, service):
    write_events(tmp_path / "events", **EXPORTS[service])
    assert curve(report(appq, "retention", "events")) == curve(report(appq, "retention", LOG))


def test_a_custom_property_can_be_named(appq, tmp_path):
    write_events(tmp_path / "events", **EXPORTS["Mixpanel"])
    assert len(report(appq, "retention", "events", "--app-column", "properties.item_id")["apps"]) == 8


@pytest.mark.parametrize(
    "nobody", ["NULL", "(not set)", "", " ", "undefined", "\\N", "00000000-0000-0000-0000-" + "0" * 12]
)
def test_rows_without_an_id_are_left_out_and_counted(appq, nobody):
    lost = LOG.user.str[1:].astype(int) % 3 == 0
    result = report(appq, "retention", LOG.assign(user=LOG.user.mask(lost, nobody)))
    assert curve(result) == curve(report(appq, "retention", LOG[~lost]))
    assert f"{lost.sum():,} of {len(LOG):,} rows have no id in the column 'user'" in result["notes"][0]


def test_a_hexadecimal_id_is_not_a_rounded_one(appq):
    assert report(appq, "retention", LOG.assign(user="8e" + LOG.user.str[1:]))["users"] == 150


PLAY = "Date,Package Name,{},Daily Device Installs,Active Device Installs"


@pytest.mark.parametrize(
    ("split", "rows"),
    [
        ("App Version Code", "41,3,500 42,3,500"),
        ("Android OS Version", "14,3,500 15,3,500"),
        ("Carrier", "A,3,500 ,3,500"),
        ("Carrier", "(not_set),3,500 ,3,500"),
        ("Country", "DE,3,500 FR,3,500 FR,3,500"),
        ("Country", "DE,3,600 Total,6,1000 FR,3,400"),
        ("Country", "All_countries,6,1000 DE,3,600"),
        ("Country", "Total,6,1000"),
        ("Country", "DE,3,600 FR,3,400 Total,,"),
        ("Country,Device", "DE,a,1,250 DE,b,1,250 DE,Total,2,500 FR,a,1,500 FR,Total,1,500"),
    ],
)
def test_totals_that_are_split_count_once(appq, tmp_path, split, rows):
    lines = [f"2024-01-0{day},x.notes,{row.replace('_', ' ')}" for day in (1, 2, 3) for row in rows.split()]
    (tmp_path / "installs.csv").write_text("\n".join([PLAY.format(split), *lines]), "utf-16")
    assert report(appq, "lifecycle", "installs.csv")["apps"][0]["series"]["daily"] == [1000] * 3


@pytest.mark.parametrize("heading", ["country", "app,country"])
def test_so_do_those_with_a_column_for_each_date(appq, tmp_path, heading):
    rows = [f"{'notes,' * ('app' in heading)}{row}" for row in ("DE,5,5,5", "FR,5,5,5", "Total,10,10,")]
    (tmp_path / "wide").write_text("\n".join([f"{heading},2024-01-01,2024-01-02,2024-01-03", *rows]))
    [app] = report(appq, "lifecycle", "wide")["apps"]
    assert app["series"]["daily"] == [10] * 3


def test_five_years_of_columns_fit_in_memory(shared_data):
    with open_table(str(shared_data / "usage" / "plugin-downloads.csv.gz"), log_roles("count"), Options()) as table:
        assert read_totals(table).values["count"].shape == (7412, 1833)


@pytest.mark.parametrize("rows", ["date,app,dau 2024-01-01,x,7 Total,,7", "app,date,dau x,2024-01-01,7 Total,,7"])
def test_a_footer_that_sums_the_days_is_no_day(appq, tmp_path, rows):
    (tmp_path / "totals").write_text("\n".join(rows.split()))
    assert [app["series"]["daily"] for app in report(appq, "lifecycle", "totals")["apps"]] == [[7]]


def test_equal_totals_that_are_split_by_something_unknown_are_refused(appq, tmp_path):
    (tmp_path / "totals").write_text("date,app,metric,value\n2024-01-01,x,a,500\n2024-01-01,x,b,500\n")
    assert "two totals for x on 2024-01-01" in appq("lifecycle", "totals").err


def section(title, *rows):
    return f"# {title}\n# All Users\n# Start date: 20240130\n# End date: 20240201\n" + "\n".join(rows) + "\n\n"


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_firebases_overview_is_read(appq, tmp_path, newline, first):
    sections = [
        section("", "Nth day,30 days,7 days,1 day", "0000,900,300,100", "0001,910,310,110", "0002,920,320,120"),
        section("Where?", "Country ID,Users", *(f"C{n},{n}" for n in range(60))),
        section("", "Nth day,Average engagement time", "0000,61.5", "0001,60.1", "0002,59.9"),
    ]
    title = "# ----------\n# Firebase overview\n# Account: Notes, Inc.\n# ----------\n\n"
    (tmp_path / "overview.csv").write_text(title + "".join(sections[first:] + sections[:first]), newline=newline)
    result = report(appq, "lifecycle", "overview.csv")
    series = result["apps"][0]["series"]
    assert (result["first_day"], result["last_day"]) == ("2024-01-30", "2024-02-01")
    assert (series["daily"], series["weekly"], series["monthly"]) == ([100, 110, 120], [300, 310, 320], [900, 910, 920])
    assert "give totals to `appq lifecycle`" in appq("retention", "overview.csv").err
