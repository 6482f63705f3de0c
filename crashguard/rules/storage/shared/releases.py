"""The app as its users are likely to have it, told from the ancestors of a change alone."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from crashguard.findings.context import Context
from crashguard.git.diff import Span
from crashguard.history.past import DAY
from crashguard.source.app import App, Apps
from crashguard.source.change import ChangeReader

_MAX_DAYS = 90  # that work is taken to stay unreleased
_STATING = ("*.gradle", "*.gradle.kts", "*.properties", "*.toml", "*AndroidManifest.xml")
_APP_VERSION = "[vV]ersion_?([cC]ode|[nN]ame)|VERSION_(CODE|NAME)"


def last_release(context: Context) -> str | None:
    """The latest ancestor that changes the app's version, or else is old enough to have shipped in any case."""
    repo, revision = context.tree.reader.repo, context.change.revision
    base, limit = str(revision.span.base), max(0, revision.time - _MAX_DAYS * DAY)
    search = ("--no-renames", "--no-textconv", "--diff-filter=M", f"-G{_APP_VERSION}", "--no-show-signature")
    raised = repo.ask("log", "-1", "--format=%H", f"--max-age={limit}", *search, base, "--", *_STATING)
    return raised or repo.ask("rev-list", "-1", "--first-parent", f"--min-age={limit}", base) or None


def first_commit(context: Context) -> str:
    base = str(context.change.revision.span.base)
    return context.tree.reader.repo.text("rev-list", "-1", "--first-parent", "--max-parents=0", base)


@contextmanager
def app_at(context: Context, commit: str) -> Iterator[App]:
    """With a reader of its own, since the change's keeps the project of one commit at a time."""
    own = context.tree.reader
    with closing(ChangeReader(own.repo, own.exclude)) as reader:
        [change] = reader.changes([context.change.revision._replace(span=Span(commit, commit))])
        yield Apps(reader).of(change)
