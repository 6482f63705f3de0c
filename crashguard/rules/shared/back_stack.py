"""Whether a fragment can outlive its view."""

from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered

_KEEPING = ("addToBackStack", "findNavController", "setRetainInstance", "retainInstance")
_MAX_USERS = 10


@remembered
def may_outlive_view(code: Code, fragment: str) -> bool:
    """It does on the back stack. One that no other file names yet is given the benefit of the doubt."""
    if code.program.is_a(fragment, "androidx.fragment.app.DialogFragment"):
        return False
    app = code.context.app
    if _keeps(code, code.path):
        return True
    users = [path for path in app.users([fragment.rpartition(".")[2]], (".java", ".kt", ".xml")) if path != code.path]
    return not users or any(
        "/navigation" in path if path.endswith(".xml") else _keeps(code, path) for path in users[:_MAX_USERS]
    )


def _keeps(code: Code, path: str) -> bool:
    return any(word in line for line in code.context.app.source(path).tokens for word in _KEEPING)
