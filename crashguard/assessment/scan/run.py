"""Scanning an app on all cores."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

from crashguard.assessment.result import UNREAD
from crashguard.assessment.scan.outcomes import Outcomes
from crashguard.assessment.scan.parts import Inputs, Outcome, Part, Scanner, divide
from crashguard.assessment.scan.result import Scan
from crashguard.cache import with_cache
from crashguard.errors import UserError
from crashguard.findings.finder import distinct
from crashguard.findings.lessons import Lesson
from crashguard.findings.rule import tiers
from crashguard.git.commits import resolve
from crashguard.git.listing import Listing, list_commit, list_working_tree
from crashguard.git.objects import fetched_packs
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.model.file import load_lessons
from crashguard.project.layout import SUFFIXES
from crashguard.rules import select_rules
from crashguard.settings import Settings
from crashguard.source.paths import matches

_READ = (*SUFFIXES, ".properties", ".toml", ".kts", ".groovy", ".fvmrc", "fvm_config.json")  # with what a build loads
_WORTH_WORKERS = 100  # files
_worker: Scanner


def list_files(repo: Repository, revision: str | None) -> Listing:
    if revision is None and not repo.bare:
        return list_working_tree(repo, _READ)
    return list_commit(repo, resolve(repo, "HEAD" if revision is None else revision), _READ)


def scan(
    repo: Repository, settings: Settings, listing: Listing, within: Sequence[str], progress: Progress = no_progress
) -> Scan:
    """`within` are files and folders from the top, which is "". They choose what is reported, not what is known."""
    for place in filter(None, within):
        if not any(_lies_in(path, [place]) for path in listing.blobs):
            where = f"at {listing.commit[:9]}" if listing.commit else "that git tracks or would add"
            raise UserError(f"there is no file {where} in {place}; name a file or a folder of the app")

    lessons = load_lessons(repo, settings)

    def work(folder: str) -> Scan:
        with (
            closing(Scanner(repo, settings, listing, folder, lessons)) as scanner,
            closing(Outcomes(folder, settings, listing, fetched_packs(repo), lessons)) as earlier,
        ):
            own = scanner.own_paths()
            wanted = {path for path in own if _lies_in(path, within)}
            parts = [part for part in divide(own) if not wanted.isdisjoint(part.paths)]
            outcomes = {part: known for part in parts if (known := earlier.get(part, scanner.survives))}
            pending = [part for part in parts if part not in outcomes]
            with progress("Scanning", sum(map(_weight, pending))) as advance:
                for part, (outcome, inputs) in _run(
                    scanner, pending, partial(_start_worker, repo, settings, listing, folder, lessons)
                ):
                    earlier.add(part, outcomes.setdefault(part, outcome), inputs)
                    advance(_weight(part))
        return _gather([outcomes[part] for part in parts], settings, listing.commit, wanted)

    return with_cache(repo, work)


def _lies_in(path: str, places: Sequence[str]) -> bool:
    return any(not place or path == place or path.startswith(f"{place}/") for place in places)


def _weight(part: Part) -> int:
    return len(part.paths) // 8 if part.across else len(part.paths)


def _run(scanner: Scanner, parts: list[Part], prepare: partial[None]) -> Iterator[tuple[Part, tuple[Outcome, Inputs]]]:
    if sum(map(_weight, parts)) >= _WORTH_WORKERS:
        from concurrent.futures import as_completed  # a repeated scan need not load these

        from crashguard.assessment.workers import worker_count, workers

        if (count := worker_count(len(parts))) > 1:
            with workers(count, prepare) as pool:
                running = {pool.submit(_run_in_worker, part): part for part in parts}
                yield from ((running[done], done.result()) for done in as_completed(running))
            return
    yield from ((part, scanner.run(part)) for part in parts)


def _start_worker(
    repo: Repository, settings: Settings, listing: Listing, folder: str, lessons: Sequence[Lesson]
) -> None:
    global _worker
    _worker = Scanner(repo, settings, listing, folder, lessons)
    gc.set_threshold(_worker.gc_threshold)
    gc.freeze()


def _run_in_worker(part: Part) -> tuple[Outcome, Inputs]:
    return _worker.run(part)


def _gather(outcomes: list[Outcome], settings: Settings, commit: str | None, wanted: set[str]) -> Scan:
    order = {rule.name: place for place, rule in enumerate(select_rules(settings.ignore_rules))}
    findings = [finding for outcome in outcomes for finding in outcome.findings if finding.path in wanted]
    skipped = {skip for outcome in outcomes for skip in outcome.skipped if skip.path in wanted}
    unread = {path for outcome in outcomes for path in outcome.unread} & wanted
    gated = sorted(path for path in unread if not matches(path, settings.ignore_paths))
    missing = sorted({note for outcome in outcomes for note in outcome.missing})
    missing += [UNREAD.format(gated[0])] if gated and settings.fail_on != "never" else []
    findings = distinct(sorted(findings, key=lambda finding: order[finding.rule]))
    return Scan(commit, len(wanted), *tiers(findings), sorted(skipped), missing, gated)
