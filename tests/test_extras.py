"""Each of appq's commands runs with its extra alone, and names that extra when it is missing."""

import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import pytest
from apks import build
from conftest import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from crashguard.appq.cli import PROGRAM

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
STORE = ROOT / "examples/usage/store.csv.gz"
# The first argument lists the modules that are to seem missing. The rest are commands.
WITHOUT = """import sys
from crashguard.appq.cli import PROGRAM
class Missing:
    def find_spec(name, *_):
        if name in sys.argv[1].split():
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Missing)
for command in sys.argv[2:]:
    try:
        PROGRAM.run(command.split("|"))
    except SystemExit:
        pass
"""


def brought_by(*extras):
    """The distributions that pip would install."""
    own = PROJECT["optional-dependencies"]
    waiting, found = [Requirement(f"crashguard[{','.join(extras)}]")], set()
    for requirement in waiting:
        name = canonicalize_name(requirement.name)
        for extra in {"", *requirement.extras} - {extra for known, extra in found if known == name}:
            found.add((name, extra))
            lines = own.get(extra, PROJECT["dependencies"]) if name == "crashguard" else requires(name) or ()
            waiting += (r for r in map(Requirement, lines) if not r.marker or r.marker.evaluate({"extra": extra}))
    return {name for name, _ in found}


def complaints(tmp_path, extras, *commands):
    installed = brought_by(*extras)
    modules = packages_distributions().items()
    missing = " ".join(name for name, owners in modules if installed.isdisjoint(map(canonicalize_name, owners)))
    arguments = [sys.executable, "-c", WITHOUT, missing, *commands]
    return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stderr


def test_grading_brings_no_library_for_learning_or_tables():
    assert not brought_by("apk") & {"scikit-learn", "xgboost", "xgboost-cpu", "pandas", "duckdb", "pydriller", "scipy"}
    assert brought_by("appq") == brought_by("apk", "forecast", "usage")
    assert "lightgbm" not in brought_by("appq", "train")


def test_with_no_extra_each_command_names_its_own(tmp_path):
    extras = dict.fromkeys(("inspect", "explore", "grade", "replay"), "apk") | {"train": "appq", "forecast": "forecast"}
    extras |= dict.fromkeys(("retention", "lifecycle", "recommend"), "usage")
    commands = [f"{name}|{STORE}" + "|--user=u1" * (name == "recommend") for name in PROGRAM.commands]
    for name, line in zip(PROGRAM.commands, complaints(tmp_path, (), *commands).splitlines(), strict=True):
        assert f"`appq {name}` needs" in line and line.endswith(f'".[{extras[name]}]"')


@pytest.mark.parametrize(
    ("extra", "commands"),
    [
        ("apk", "explore|--help replay|--help inspect|a.apk grade|a.apk|--baseline=a.apk|--no-device|--html=page.html"),
        ("forecast", "forecast|app|--html=page.html"),
        ("usage", "lifecycle|{log} recommend|{log}|--user=u1 retention|{log}|--html=page.html"),
    ],
)
def test_an_extra_is_enough_for_its_commands(tmp_path, extra, commands):
    if extra == "apk":
        build(tmp_path / "a.apk")
    (tmp_path / "app").mkdir()
    for number in range(5):
        (tmp_path / f"app/A{number}.java").write_text(f"import android.view.View; class A{number} {{}}")
    told = complaints(tmp_path, [extra], *(command.format(log=STORE) for command in commands.split()))
    assert "needs the" not in told and (tmp_path / "page.html").exists(), told


def test_inspect_loads_no_library_for_graphs():
    """Loading one would take a quarter of its time."""
    code = "import sys, crashguard.appq.cli.inspect; sys.exit(bool({'networkx', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
