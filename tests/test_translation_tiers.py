"""A broken translation is graver the more languages it fails in, and a scan lists every string."""

import json

import pytest
from conftest import SRC

NAMES = [f"part{number}" for number in range(24)]
CALLS = "".join(f"    title = getString(R.string.{name}, 1)\n" for name in NAMES)
SCREEN = {f"{SRC}/Screen.kt": f"package x\nclass Screen : Activity() {{\n  fun show() {{\n{CALLS}  }}\n}}\n"}


def strings(folder, specifier):
    rows = "".join(f'<string name="{name}">{specifier}</string>\n' for name in NAMES)
    return {f"app/src/main/res/{folder}/strings.xml": f"<resources>\n{rows}</resources>\n"}


@pytest.mark.parametrize(
    ("languages", "severity"), [("de", "warning"), ("pt pt-rBR fr", "warning"), ("de fr it", "error")]
)
def test_an_import_interrupts_once(repo, languages, severity):
    repo.commit(SCREEN | strings("values", "%1$d"))
    for language in languages.split():
        repo.stage(strings(f"values-{language}", "%2$d"))
    assessment = repo.check()
    [finding] = assessment["findings"]
    assert (finding["severity"], len(assessment["hints"])) == (severity, 4)
    assert f"and {24 * len(languages.split()) - 1} more" in finding["message"]
    assert len(json.loads(repo.crashguard("scan", "--format", "json").out)["findings"]) == 24
