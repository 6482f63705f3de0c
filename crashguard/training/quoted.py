"""The stack traces in commit messages. Such a commit is the fix, so its parent is read in place of a release."""

import re

from crashguard.git.commits import Commit
from crashguard.project.layout import never_ships
from crashguard.traces.parsing import traces_in
from crashguard.traces.resolving import Located, Resolver
from crashguard.traces.stack import Trace

_FRAME = re.compile(r"\w\(\w[\w $-]{0,200}(?:\.java|\.kt|:\d+)[:)]")
_NO_FIX = re.compile(r"(?i)^(?:revert|refactor|chore|docs|test|build|ci)[ :(!]|\b(?:stack ?trace|error message)s?\b")
_OF_A_TEST = ("org.junit.", "junit.", "org.robolectric.", "androidx.test.", "android.test.", "org.gradle.")
_NO_CRASH = ("android.os.strictmode.", "android.os.StrictMode", "java.lang.Throwable")


def quoted_frames(resolver: Resolver, commit: Commit) -> list[Located]:
    """The app's, of the first crash that the message quotes, innermost first."""
    if commit.parents and _FRAME.search(commit.message) and not _NO_FIX.search(commit.subject):
        for trace in filter(_may_be_a_crash, traces_in(commit.message)):
            frames = resolver.resolve(trace, commit.parents[0])
            if frames and not any(never_ships(frame.path) for frame in frames):
                return frames
    return []


def _may_be_a_crash(trace: Trace) -> bool:
    return not trace.exception.startswith(_NO_CRASH) and not any(f.owner.startswith(_OF_A_TEST) for f in trace.frames)
