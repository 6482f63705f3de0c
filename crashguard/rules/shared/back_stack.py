"""Whether a fragment can outlive its view."""

from crashguard.code.flow.moments import HOST, OWNER
from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.fields import naming
from crashguard.rules.shared.graphs import nodes
from crashguard.rules.shared.lateness import SLOW, SOON, Wait
from crashguard.rules.shared.lifecycle import FRAGMENTS
from crashguard.source.file import Source

_KEEPING = ("addToBackStack", "setRetainInstance", "retainInstance")
_MAX_USERS = 10
_MAX_LINES_APART = 15


def weighed(code: Code, use: Use, wait: Wait) -> Wait:
    """Work that ends with the fragment or its activity does harm only if the view can go before these."""
    if wait.grade < SLOW or wait.until not in (OWNER, HOST):
        return wait
    is_a = code.program.is_a
    fragment = next((scope.owner for scope in use.scope if is_a(scope.owner or "?", *FRAGMENTS)), "?")
    is_dialog = is_a(fragment, "androidx.fragment.app.DialogFragment")
    goes_first = wait.until == HOST if is_dialog else may_outlive_view(code, fragment) is not False
    return wait if goes_first else wait.at_most(SOON)


@remembered
def may_outlive_view(code: Code, fragment: str) -> bool | None:
    """On the back stack, or in a pager that keeps it. None for one that no other file names yet."""
    if not code.context.after:
        return False  # a fault from before the change needs no tier
    app = code.context.app
    words = {word for line in app.source(code.path).tokens for word in line}
    if not words.isdisjoint(_KEEPING) or words >= {"findNavController", "navigate"}:
        return True
    if destinations := [node for node in nodes(code.context) if node.name == fragment]:
        return any(node.all("action") for node in destinations)
    name = fragment.rpartition(".")[2]
    sources = (app.source(path) for path in naming(code, fragment)[:_MAX_USERS])
    users = [source for source in sources if any(name in line for line in source.tokens)]
    return any(_is_stacked(source, name) for source in users) if users else None


def _is_stacked(source: Source, name: str) -> bool:
    """Whether the file is such a pager, or adds to the back stack close to where it names the fragment."""
    words = {word for line in source.tokens for word in line}
    if "FragmentPagerAdapter" in words and words.isdisjoint(("setOffscreenPageLimit", "offscreenPageLimit")):
        return True
    named, adding = ([row for row, line in enumerate(source.tokens) if word in line] for word in (name, _KEEPING[0]))
    return any(abs(first - second) <= _MAX_LINES_APART for first in named for second in adding)
