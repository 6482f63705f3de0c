"""With all the rules on, the work follows the size of the code and not its square."""

import sys

import pytest

from examples import Branches, read


def long_when(size):
    branches = (
        f"code == {n} && isAdded -> step{n % 40}(requireActivity().intent.getStringExtra(name!!)!!.toInt(), all[code])"
        for n in range(size)
    )
    steps = (f"private fun step{n}(a: Int, b: String) {{ requireContext().getString(a, b) }}" for n in range(40))
    return [
        *("@@ Screen.kt", "class Screen : Fragment() {", "var name: String? = null"),
        *("fun later() { Handler().postDelayed({ if (name != null) pick(1, listOf()) }, 5000) }", *steps),
        *("private fun pick(code: Int, all: List<String>) {", "when {", *branches, "}", "}", "}"),
    ]


def long_class(size):
    members = (
        f"private String name{n};\nprivate void step{n}(List<String> all) {{\n"
        f"if (name{n} == null) name{n} = getArguments().getString(all.get(0));\n"
        f"if (name{n}.isEmpty()) step{n + 1}(all); else shared();\n}}"
        for n in range(size)
    )
    return [
        *("@@ Screen.java", "public class Screen extends Fragment {", "public void onResume() { step0(null); }"),
        *("private void shared() { getActivity().finish(); }", *members, "}"),
    ]


def calls_made(folder, lines):
    """A count, since time depends on the machine."""
    folder.mkdir()
    head, *rest = "\n".join(lines).split("\n")
    branches = Branches(folder, [read("", "\n".join(["", head, *(f"+{line}" for line in rest)]))])
    assert branches.changes
    count = 0

    def note(code, offset):
        nonlocal count
        count += 1

    events, tool = sys.monitoring.events, 4
    sys.monitoring.use_tool_id(tool, "calls")
    sys.monitoring.register_callback(tool, events.PY_START, note)
    sys.monitoring.register_callback(tool, events.PY_RESUME, note)
    sys.monitoring.set_events(tool, events.PY_START | events.PY_RESUME)
    try:
        assert branches.findings(0)
    finally:
        sys.monitoring.set_events(tool, 0)
        sys.monitoring.free_tool_id(tool)
        branches.close()
    return count


@pytest.mark.parametrize("code", [long_when, long_class])
def test_four_times_the_code_takes_about_four_times_the_work(tmp_path, code):
    # The first run also loads the rules and the facts.
    _, small, large = (calls_made(tmp_path / str(size), code(size)) for size in (10, 500, 2000))
    assert large < 5 * small
