"""Whether a fragment can outlive its view."""

from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.source.file import Source

_KEEPING = ("addToBackStack", "findNavController", "setRetainInstance", "retainInstance")
_MAX_USERS = 10
_MAX_LINES_APART = 15


@remembered
def may_outlive_view(code: Code, fragment: str) -> bool:
    """It does on the back stack. One that no other file names yet is given the benefit of the doubt."""
    if code.program.is_a(fragment, "androidx.fragment.app.DialogFragment"):
        return False
    app = code.context.app
    if any(word in line for line in app.source(code.path).tokens for word in _KEEPING):
        return True
    name = fragment.rpartition(".")[2]
    users = [path for path in app.users([name], (".java", ".kt", ".xml")) if path != code.path]
    return not users or any(_is_stacked(app.source(path), path, name) for path in users[:_MAX_USERS])


def _is_stacked(source: Source, path: str, name: str) -> bool:
    """Whether it is a destination of a graph, or the file adds to the back stack close to where it names it."""
    if path.endswith(".xml"):
        return "/navigation" in path
    named, adding = ([row for row, line in enumerate(source.tokens) if word in line] for word in (name, _KEEPING[0]))
    return any(abs(first - second) <= _MAX_LINES_APART for first in named for second in adding)
