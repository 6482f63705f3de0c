"""The hook's one file of bytecode only saves time."""

import os
import shutil
import sys
import time
from pathlib import Path

from conftest import SRC

import crashguard
from crashguard import bytecode

CRASHES = {f"{SRC}/M.kt": "class M : Activity() {\n    override fun onStop() {\n    }\n}\n"}


def test_the_hook_has_it_made_and_says_the_same_until_a_source_changes(repo, tmp_path):
    top, copy = Path(crashguard.__file__).parent.parent, tmp_path / "installed"
    shutil.copytree(top / "crashguard", copy / "crashguard", ignore=shutil.ignore_patterns("*.opt-hook*", "appq"))
    if (top / "models").is_dir():
        shutil.copytree(top / "models", copy / "models")
    bundle = copy / os.path.relpath(bytecode.PATH, top)
    repo.stage(CRASHES)

    def hook():
        result = repo.run(sys.executable, "-v", "-P", "-m", "crashguard", "hook", env={"PYTHONPATH": str(copy)})
        return result.out, result.err.count("crashguard.bytecode.Bundle")

    said, bundled = hook()
    assert ("missing-super-call" in said, bundled) == (True, 0)
    deadline = time.monotonic() + 600
    while not bundle.stat().st_size and time.monotonic() < deadline:
        time.sleep(0.1)
    again, bundled = hook()
    assert (again, bundled > 300) == (said, True)
    rule = copy / "crashguard/rules/preconditions/missing_super_call.py"
    rule.write_bytes(rule.read_bytes() + b'RULE = RULE._replace(name="new-name")\n')
    assert hook() == (said.replace("missing-super-call", "new-name"), bundled - 1)
    bundle.write_bytes(b"\0\0\0\7damaged")
    assert hook() == (said.replace("missing-super-call", "new-name"), 0)
