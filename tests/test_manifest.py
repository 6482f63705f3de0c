import pytest
from apks import LAUNCHER, PACKAGE, build

from crashguard.appq.built.apk.features import base_manifest

VIEW = '<intent-filter><action android:name="android.intent.action.VIEW"/>%s</intent-filter>'


def alias(name, enabled):
    start = f'<activity-alias android:name=".{name}" android:targetActivity=".Main" android:enabled="{enabled}">'
    return start + LAUNCHER.partition(">")[2].replace("</activity>", "</activity-alias>")


def values(**bools):
    return "<resources>" + "".join(f'<bool name="{k}">{v}</bool>' for k, v in bools.items()) + "</resources>"


@pytest.mark.parametrize("shrink", [False, True])
def test_resources_choose_among_launcher_aliases(tmp_path, shrink):
    resources = {
        "values/b.xml": values(festive="@bool/winter", winter="false", old="true", new="false"),
        "values-v26/b.xml": values(old="false", new="true"),
        "values-sw600dp/b.xml": values(winter="true"),
    }
    aliases = "".join(alias(name.title(), f"@bool/{name}") for name in ("festive", "old", "new"))
    apk = build(tmp_path / "a.apk", resources, shrink=shrink, inside=f'<activity android:name=".Main"/>{aliases}')
    app = base_manifest([str(apk)])
    assert (app.launcher, app.other_launchers) == (f"{PACKAGE}.New", [f"{PACKAGE}.Festive", f"{PACKAGE}.Old"])
    assert {entry.activity for entry in app.entries} == {f"{PACKAGE}.Main"}


def test_each_deep_link_gets_an_example_that_its_filter_matches(tmp_path):
    filters = (
        '<data android:scheme="http"/><data android:scheme="https"/><data android:host="@string/host"/>'
        r'<data android:pathPrefix="/note/"/><data android:pathPattern="/u/..*/a\\.txt"/>',
        '<data android:scheme="notes"/>',
        '<data android:scheme="content" android:mimeType="text/plain"/>',
    )
    inside = f'<activity android:name=".Link">{"".join(VIEW % data for data in filters)}</activity>'
    inside += '<activity android:name=".Inner" android:process="shared.pool"/>'
    resources = {"values/s.xml": '<resources><string name="host">*.example.com</string></resources>'}
    app = base_manifest([str(build(tmp_path / "a.apk", resources, inside=inside))])
    assert [(entry.exported, entry.links) for entry in app.entries] == [
        (True, ["https://www.example.com/note/1", "https://www.example.com/u/11/a.txt", "notes://example.com"]),
        (False, []),
    ]
    assert app.processes == ["shared.pool"]
