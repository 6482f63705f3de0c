"""Other places in today's code with the same fault."""

import re
from collections.abc import Iterator
from functools import partial
from posixpath import commonpath
from typing import NamedTuple

from crashguard.code.flow.use import CALL, READ
from crashguard.findings.changed_code import Code
from crashguard.git.objects import search_tree
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.traces.following import Spot
from crashguard.traces.inspecting import Fit, Inspector
from crashguard.traces.outline import WORDS
from crashguard.traces.scene import Scene
from crashguard.traces.sightings import spellings

_MAX_FILES, _ENOUGH = 8, 10


class Twin(NamedTuple):
    path: str
    line: int
    code: str
    rule: str | None
    message: str


class Subject(NamedTuple):
    """What the fault is about."""

    words: frozenset[str]
    fit: Fit | None
    member: tuple[str, str] | None = None  # without a finding: the app's function that the trace shows to return null


def subject_of(scene: Scene) -> Subject | None:
    if scene.fits:
        fit = scene.fits[0]
        source = fit.use.receiver.origin if fit.use and fit.use.receiver and fit.rule.kind == "nulls" else None
        named = {word for name in re.findall(r"`([^`]+)`", fit.finding.message) for word in WORDS(name)[-1:]}
        use = source or fit.use
        words = spellings(use.title) if use and use.kind in (CALL, READ) else named & set(WORDS(fit.finding.code))
        return Subject(frozenset(words or named), fit)
    if (call := scene.null) and call.kind == CALL and call.member and call.member.key:
        return Subject(spellings(call.name), None, (call.member.owner, call.name))
    return None


def twins_of(
    subject: Subject, near: str, today: Spot | None, head: str, inspector: Inspector
) -> tuple[list[Twin], int]:
    """From the nearest files that name the subject; and how many more files do."""
    reader, app = inspector.reader, inspector.context(head, []).app
    paths = search_tree(reader.repo, head, subject.words, CODE_SUFFIXES) if subject.words else []
    paths = [path for path in paths if reader.kind(app.project, path)]
    paths.sort(key=lambda path: -len(commonpath([path, near])))
    twins: dict[tuple[str, int], Twin] = {}
    read = 0
    while paths and read < _MAX_FILES and len(twins) < _ENOUGH:
        lines = app.source(path := paths.pop(0)).lines
        rows = [row for row, x in enumerate(lines) if any(w in x and w in WORDS(x) for w in subject.words)]
        if rows:
            code, read = inspector.code(head, path, rows), read + 1
            search = partial(list[Twin], _in(code, subject, inspector))
            for twin in inspector.guarded("the search for the same fault", search, code.context) or ():
                twins.setdefault(twin[:2], twin)
    own = today.statement if today else range(0)
    return [t for t in twins.values() if not (today and t.path == today.path and t.line - 1 in own)], len(paths)


def _in(code: Code, subject: Subject, inspector: Inspector) -> Iterator[Twin]:
    for finding, _, use in inspector.findings(code, [subject.fit.rule]) if subject.fit else ():
        source = use.receiver.origin if use and use.receiver else None
        if subject.words & {*WORDS(f"{finding.code} {finding.message}"), source.name if source else ""}:
            yield Twin(finding.path, finding.line, finding.code, finding.rule, finding.message)
    for use in code.uses if subject.member else ():
        member = use.receiver and use.receiver.origin and use.receiver.origin.member
        if use.receiver and member and (member.owner, member.name) == subject.member and use.dereferences(use.receiver):
            text = code.context.app.source(code.path).lines[use.line].strip()[:200]
            yield Twin(
                code.path, use.line + 1, text, None, f"`{member.name}` has returned null, and is not checked here."
            )
