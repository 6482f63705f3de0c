"""Getting past a login, a form, a list or a menu, and what must not be seen or touched on the way."""

import base64
from urllib.parse import quote

import pytest
from apks import LAUNCHER, PACKAGE, build
from hypothesis import given
from hypothesis import strategies as st
from phone_apps import COMPOSE, form, holdable, page
from phones import (
    LOGIN_SETTINGS,
    PASSWORD,
    USER,
    behind_a_login,
    crash_in,
    is_as_found,
    notes,
    run,
    single,
    steps_by_method,
)
from PIL import Image

from crashguard.appq.built.device import planner
from crashguard.appq.built.secrets import Secrets


def test_the_login_is_passed_and_its_secrets_show_nowhere(appq, plug, notes_apk, account, tmp_path):
    def leak(device):
        device.write_log("OkHttp", [f"Basic {base64.b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}"], level="D")
        device.crash(f"java.io.IOException: /in?u={quote(USER, safe='')} {PASSWORD}", f"\tat {PACKAGE}.A.b(A.kt:1)")

    app = notes({("editor", "save"): leak}, screens={"list": page(PACKAGE, f"Hello {USER.upper()}", "add")})
    device = plug(behind_a_login(app), pictures=True)
    outputs = ("-o", "walk.json", "--html", "page.html", "--junit", "junit.xml", "--artifacts", "kept")
    result = appq("grade", notes_apk, "--fail-on=crash", "--actions", 24, *outputs)
    assert (result.status, "stuck" in result.out, is_as_found(device)) == (1, False, True)
    assert 'type "${APP_PASSWORD}" into Password' in result.out and "It came back" in result.out
    written = [path.read_text("latin-1") for path in tmp_path.rglob("*.*") if path.is_file()]
    seen = "\n".join((result.out, result.err, *written, *device.phone.commands)).lower()
    assert "signing in with" in seen and not any(part in seen for part in ("s3cret", "ann@", "ann%40", "yw5uqgv4"))
    greetings = [Image.open(path).convert("L").crop((4, 34, 530, 96)) for path in tmp_path.glob("kept/screen-*.jpg")]
    assert sum(greeting.getextrema()[1] < 40 for greeting in greetings) == 1
    assert run(appq, "replay", "walk.json", notes_apk, status=1)["crashes"][0]["result"] == "came back"
    (tmp_path / ".appq.toml").unlink()
    assert "the steps need $APP_" in appq("replay", "walk.json", notes_apk).err


def test_a_link_that_ended_at_the_login_is_opened_again_behind_it(appq, plug, apk, account, tmp_path):
    app = behind_a_login(single())
    link = {f"notes://{USER}": lambda device: crash_in("link")(device) if device.data.get("user") else "login"}
    (tmp_path / ".appq.toml").write_text('deep_links = ["notes://${APP_USER}"]\n' + LOGIN_SETTINGS)
    device = plug(app._replace(entries=link))
    steps = steps_by_method(run(appq, "explore", apk, "--actions", 24, "--no-replay"))["link"]
    assert steps[-2:] == ['tap "Anmelden"', "open the link notes://${APP_USER}"]
    assert USER not in str(device.phone.commands)


def test_a_login_of_two_pages_without_ids_on_a_device_without_scripts(appq, plug, apk, account):
    def step(hint, value, following):
        return lambda device: following if device.top.texts == {hint: value} else None

    def asking(hint):
        def widgets(device):  # the button is disabled while the field is empty
            *rest, button = form(PACKAGE, "Sign in", (hint,), "Weiter", kind=COMPOSE)
            return [*rest, button if any(device.top.texts.values()) else button._replace(flags={"disabled"})]

        return widgets

    app = single(screens={"user": asking("Email"), "word": asking("Password")})._replace(first="user")
    app.taps.update(
        {("user", "Weiter"): step("Email", USER, "word"), ("word", "Weiter"): step("Password", PASSWORD, "main")}
    )
    plug(app, lacks=("sh",))
    assert run(appq, "grade", apk, "--fail-on=crash", "--actions", 16)["figures"]["screens"] == 3


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), min_size=9), st.text("xyz ", max_size=5))
def test_a_secret_is_hidden_in_each_form_and_hiding_twice_changes_nothing(value, before):
    secrets = Secrets({"KEY": value})
    for form_ in (value, quote(value, safe=""), base64.b64encode(f"{before}{value}".encode()).decode()):
        hidden = secrets.hide(f"\n{form_}\n")
        assert "${KEY}" in hidden and secrets.hide(hidden) == hidden
    assert secrets.reveal("${KEY}") == value


def test_fields_are_filled_in_by_their_kind_or_as_the_settings_say(appq, plug, apk, tmp_path):
    hints, sent = ("Email", "Betrag", "Phone", "Title", "Server"), []
    screens = {"main": form(PACKAGE, "Order", hints, "Cancel", "Save")}
    plug(
        single({"Save": lambda device: sent.append(dict(device.top.texts))}, screens=screens, input_types={"Betrag": 2})
    )
    (tmp_path / "own.toml").write_text('\ufeff[fields]\r\nserver = "staging 1"\r\n', "utf-8")
    run(appq, "explore", apk, "--settings", "own.toml", "--actions", 9)
    assert sent == [{}, dict(zip(hints, ("appq@example.com", "42", "2025550123", "appq", "staging 1"), strict=True))]


def test_it_scrolls_swipes_long_presses_and_opens_menus(appq, plug, apk):
    rows = [f"Note {n}" for n in range(1, 15)]
    screens = {"main": holdable(page(PACKAGE, "Main", "one"), "one"), "menu": page(PACKAGE, "", "sort", padding=1)}
    events = {("main", "swipe"): crash_in("page"), ("main", "hold one"): crash_in("drag"), ("main", "menu"): "menu"}
    app = single({"Note 14": crash_in("open")}, screens=screens, rows={"main": rows}, events=events)
    app.taps["menu", "sort"] = crash_in("sort")
    plug(app)
    assert steps_by_method(run(appq, "explore", apk, "--actions", 40, "--no-replay")).keys() == {
        "open",
        "page",
        "drag",
        "sort",
    }


def test_a_list_that_opens_itself_again_is_followed_and_an_endless_one_is_given_up(appq, plug, apk, monkeypatch):
    monkeypatch.setattr(planner, "_SCROLLS", 2)
    rows = {"main": ["Views", "Feed"], "views": ["Tabs"], "feed": [f"Post {n}" for n in range(999)]}
    app = single({"Views": "views", "Feed": "feed"}, screens=dict.fromkeys(rows, page(PACKAGE, "Demos")), rows=rows)
    app.taps["views", "Tabs"] = crash_in("tabs")
    plug(app)
    found = run(appq, "explore", apk, "--no-replay")
    assert (found["ending"], list(steps_by_method(found))) == ("finished", ["tabs"])


def test_a_widget_that_is_never_to_be_touched_is_not(appq, plug, apk, tmp_path):
    touched = []
    widgets = holdable(form(PACKAGE, "Account", ("Name",), "Delete account", "buy_now", "Rename"), "Delete account")
    widgets.insert(2, widgets[1]._replace(clickable=True, label="", bounds=(0, 420, 1080, 720)))  # a card under them
    taps = {words: lambda device: touched.append(device.row) for words in ("Delete account", "buy_now", "Rename")}
    events = {("main", event): lambda _: touched.append("more") for event in ("hold Delete account", "enter")}
    plug(single(taps, screens={"main": widgets}, events=events))
    (tmp_path / ".appq.toml").write_text('never_touch = ["delete ACCOUNT", "@id/buy_now"]')
    assert (run(appq, "explore", apk)["ending"], set(touched)) == ("finished", {"Rename"})


def test_exported_activities_and_deep_links_are_started(appq, plug, tmp_path):
    link = '<action android:name="android.intent.action.VIEW"/>'
    link += '<data android:scheme="notes" android:host="n" android:pathPrefix="/"/>'
    inside = f'{LAUNCHER}<activity android:name=".Link"><intent-filter>{link}</intent-filter></activity>'
    apk = build(
        tmp_path / "a.apk",
        {},
        inside=inside + "".join(f'<activity android:name=".{n}" android:exported="true"/>' for n in ("Pay", "Share")),
    )
    entries = {
        ".Pay": crash_in("pay"),
        "notes://n/1": "link",
        ".Share": crash_in("share"),
        "notes://n/7?a=1&b=2": crash_in("seven"),
    }
    plug(single(screens={"link": page(PACKAGE, "Note", "x")}, entries=entries, activities={"link": ".Link"}))
    (tmp_path / ".appq.toml").write_text('deep_links = ["notes://n/7?a=1&b=2"]\nnever_touch = "Pay"')
    found = run(appq, "explore", apk, "--actions", 14)
    assert steps_by_method(found) == {
        "seven": ["open the link notes://n/7?a=1&b=2"],
        "share": [f"start the activity {PACKAGE}.Share"],
    }
    assert f"{PACKAGE}.Link" in found["coverage"]["reached"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[login]\npassword = "hunter2"', "must come from the environment"),
        ("[login]\npassword = hunter2", "not valid TOML"),
        ('[login]\npassword = "$UNSET_PASSWORD"', "UNSET_PASSWORD is empty or not set"),
        ('[login]\npassword = "$ACCENTED"', "only ASCII"),
        ('[login]\nuser = "ann"', "'user' is unknown"),
        ('[login]\nnever_touch = ["Pay"]', "move it above [login]"),
        ('deep_links = ["note/1"]', "no scheme"),
        ("version = 2", "upgrade crashguard"),
    ],
)
def test_bad_settings_get_one_line_that_repeats_no_secret(appq, plug, apk, tmp_path, monkeypatch, text, cause):
    monkeypatch.setenv("ACCENTED", "hunter2é")
    (tmp_path / ".appq.toml").write_text(text)
    result = appq("grade", apk)
    assert (result.status, result.err.count("\n"), cause in result.err, "hunter2" in result.err) == (2, 1, True, False)
