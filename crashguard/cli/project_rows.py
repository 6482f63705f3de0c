"""What `doctor` says about the apps in a repository."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from crashguard.findings import doubts
from crashguard.git.diff import Diff, Span, list_diffs
from crashguard.git.objects import ABSENT, list_submodules, list_tree, unreadable_blobs
from crashguard.git.repository import Repository
from crashguard.project.files import UnreadableError
from crashguard.project.graph import Project
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.project.module import Module
from crashguard.rules import select_rules
from crashguard.settings import FILE_NAME, LEVEL_KEYS, Settings
from crashguard.source.change import ChangeReader
from crashguard.source.paths import matches
from crashguard.source.xml import elements

OK, MISSING, BROKEN = "ok", "missing", "broken"
Row = tuple[str, tuple[str, str]]
_NAMED = 12


def project_rows(repo: Repository, settings: Settings, head: str | None) -> Iterator[Row]:
    """Of the latest commit, with what is staged."""
    span = Span(head, None)
    staged = [] if repo.bare else list_diffs(repo, [span])[0]
    listed = {**(list_tree(repo, head) if head else {}), **{file.path: file.new_blob for file in staged}}
    blobs = {path: blob for path, blob in listed.items() if blob}
    with closing(ChangeReader(repo, settings.exclude, settings.levels)) as reader:
        project = reader.project(span, Diff(staged, []))
        apps = [app for app in project.apps if not matches(app.name, settings.exclude)]
        for app in apps:
            yield "app", _app(project, app)
        if not apps:
            yield "app", (MISSING, "none found; a library is checked at its own SDK levels")
        shipped = [module.name for module in project.modules if not project.left_out(module)]
        yield "modules", (OK, f"{len(shipped)}: {_some(shipped)}" if shipped else "none")
        yield from (("left out", (OK, text)) for text in _left_out(project, list(blobs), settings))
        problems = [*_unknown_levels(project, apps, settings), *_unreadable(reader, project, blobs)]
        for path in list_submodules(repo, head if repo.bare else None) if head else ():
            if project.may_hold_code(f"{path}/"):
                problems.append(f"no class that XML names is reported as missing if the submodule {path} may hold it")
        yield from (("rules", (MISSING, problem)) for problem in problems)
        yield from [("rules", (OK, "all can run"))] * (not problems)


def _app(project: Project, app: Module) -> tuple[str, str]:
    levels = {which: project.level_of(app, which) for which in LEVEL_KEYS}
    facts = [f"{which} {level.number if level else 'unknown'}" for which, level in levels.items()]
    origins = dict.fromkeys(level.places[0][0] if level.places else FILE_NAME for level in levels.values() if level)
    source = f" (from {' and '.join(origins)})" if origins else ""
    return OK if all(levels.values()) else MISSING, f"{app.name}: {', '.join(facts)}{source}"


def _left_out(project: Project, paths: list[str], settings: Settings) -> Iterator[str]:
    counts: Counter[str] = Counter()
    places: dict[str, set[str]] = {}
    for path in paths:
        if path.endswith(CODE_SUFFIXES):
            home = project.home(path)
            if reason := home.left_out or ("named in `exclude`" if matches(path, settings.exclude) else ""):
                counts[reason] += 1
                is_whole = home.module and project.left_out(home.module)
                places.setdefault(reason, set()).add(home.module.name if home.module and is_whole else _root(path))
    for reason, count in sorted(counts.items()):
        yield f"{reason}: {count:,} source file{'s' * (count != 1)} in {_some(sorted(places[reason]))}"


def _root(path: str) -> str:
    """The source set, or else the first two folders."""
    above, src, below = f"/{path}".partition("/src/")
    return f"src/{below.partition('/')[0]}" if src and "/java/" in below.replace("/kotlin/", "/java/") else _top(above)


def _top(folder: str) -> str:
    return "/".join(part for part in folder.split("/")[1:3] if not part.endswith(CODE_SUFFIXES)) or "."


def _unknown_levels(project: Project, apps: list[Module], settings: Settings) -> Iterator[str]:
    for which in LEVEL_KEYS:
        unknown = [app.name for app in apps if not project.level_of(app, which)]
        if unknown or not (
            apps or project.level("", which) or any(project.level_of(m, which) for m in project.modules)
        ):
            rules = [rule.name for rule in select_rules(settings.ignore_rules) if rule.needs(which)]
            yield from [doubts.note(rules, doubts.about_level(which, unknown))] if rules else ()


def _unreadable(reader: ChangeReader, project: Project, blobs: dict[str, str]) -> Iterator[str]:
    kinds = {path: kind for path in blobs if (kind := reader.kind(project, path))}
    reasons = unreadable_blobs(reader.repo, (blobs[path] for path in kinds))
    problems = dict(project.unread)
    for path, kind in kinds.items():
        if blobs[path] in reasons:
            problems[path] = reasons[blobs[path]]
        elif kind == "manifest" and elements(reader.source(blobs[path], kind)) is None:
            problems[path] = doubts.MALFORMED
    absent = [path for path, reason in problems.items() if reason == ABSENT]
    for path in [*absent[:1], *(path for path in problems if problems[path] != ABSENT)][:_NAMED]:
        others = f" or {len(absent) - 1:,} other files" if problems[path] == ABSENT and absent[1:] else ""
        yield f"none can run where it needs this{others}: {doubts.about_file(UnreadableError(path, problems[path]))}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
