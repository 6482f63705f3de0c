"""A fault is an error only where something can be seen to reach it."""

import pytest
from conftest import SRC

MANIFEST = (
    '<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="x">\n'
    "<application>\n%s</application>\n</manifest>\n"
)
RECEIVER = '<receiver android:name=".Gone"><intent-filter><action android:name="%s"/></intent-filter></receiver>\n'
SCREEN = "package x;\npublic class Screen extends Activity {\n%s}\n"


def severities(repo, rule):
    return [finding["severity"] for finding in repo.check()["findings"] if finding["rule"] == rule]


@pytest.mark.parametrize(
    ("action", "severity"), [("android.intent.action.BOOT_COMPLETED", "error"), ("x.REFRESH", "warning")]
)
def test_a_missing_receiver_is_an_error_if_android_sends_its_action(repo, action, severity):
    repo.commit({"app/src/main/AndroidManifest.xml": MANIFEST % "", f"{SRC}/Screen.java": SCREEN % ""})
    repo.stage({"app/src/main/AndroidManifest.xml": MANIFEST % (RECEIVER % action)})
    assert severities(repo, "manifest-class-missing") == [severity]


@pytest.mark.parametrize(("use", "severity"), [("Object made() { return new Page(); }\n", "error"), ("", "warning")])
def test_an_inner_fragment_is_an_error_once_it_is_made(repo, use, severity):
    repo.commit({f"{SRC}/Screen.java": SCREEN % ""})
    repo.stage({f"{SRC}/Screen.java": SCREEN % f"public class Page extends android.app.Fragment {{}}\n{use}"})
    assert severities(repo, "fragment-constructor") == [severity]
