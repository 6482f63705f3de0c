"""Assessing the staged change, a commit or a range."""

from contextlib import ExitStack, closing

from crashguard.assessment.assessor import Assessor, why_no_history
from crashguard.assessment.catching_up import NOT_READY, catch_up_in_background, index_if_quick, score_if_quick
from crashguard.assessment.merging import Merge
from crashguard.assessment.ranking import Ranker
from crashguard.assessment.result import Assessment
from crashguard.cache import with_cache
from crashguard.errors import UserError
from crashguard.git import commits
from crashguard.git.amending import is_amending
from crashguard.git.diff import Span, list_diffs
from crashguard.git.merges import being_merged
from crashguard.git.repository import Repository
from crashguard.history.index import Progress, no_progress
from crashguard.model.file import load_model
from crashguard.settings import Settings
from crashguard.source.change import Revision
from crashguard.source.paths import file_kind


def select(repo: Repository, target: str | None) -> tuple[Revision, list[str]]:
    """The revision, and its further parents if it is a merge."""
    if target is None:
        return _next_commit(repo)
    start, end = commits.resolve_range(repo, target)
    commit = commits.read_commit(repo, end)
    if start:
        return Revision(Span(commits.merge_base(repo, start, end), end), commit.author, commit.time, None), []
    if end in commits.shallow_cuts(repo, end):
        raise UserError(f"this clone is shallow and lacks the parent of {target}; {commits.SHALLOW_CURE}")
    return Revision.of(commit), list(commit.parents[1:])


def _next_commit(repo: Repository) -> tuple[Revision, list[str]]:
    if repo.bare:
        raise UserError("nothing can be staged outside a working tree; name a commit, as in `crashguard check HEAD`")
    head, (author, time) = commits.find_commit(repo, "HEAD"), commits.next_author(repo)
    parents = [head, *being_merged(repo)] if head else []
    if head and len(parents) == 1 and is_amending(repo, head, time) and head not in commits.shallow_cuts(repo, head):
        parents = list(commits.read_commit(repo, head).parents)
    return Revision(Span(parents[0] if parents else None, None), author, time, None), parents[1:]


def check(
    repo: Repository, settings: Settings, target: str | None, progress: Progress = no_progress, wait: bool = True
) -> Assessment:
    """Unless it may `wait`, it does without a history that would take long to index."""
    revision, merged = select(repo, target)
    model = load_model(repo, settings)
    base = revision.span.base
    no_history = why_no_history(repo, base) if base else None
    size = _count_code_commits(repo, revision, settings) if target and ".." in target else 1

    def assess(folder: str) -> Assessment:
        with ExitStack() as stack:
            assessor = stack.enter_context(closing(Assessor(repo, settings, model, folder, no_history)))
            if base and not no_history:
                if wait:
                    assessor.index.update(base, progress)
                elif not index_if_quick(assessor, base):
                    assessor.no_history = NOT_READY
            merge = Merge(assessor, revision, merged) if merged else None
            diff = merge.diff if merge else assessor.reader.diffs([revision])[0]
            if pmd := assessor.start_pmd([revision], [diff]):
                stack.callback(pmd.close)
            change, ranker = assessor.reader.change(revision, diff), Ranker(assessor)
            if change.files and not wait and not score_if_quick(ranker, base):
                assessor.no_history = NOT_READY
            scored = assessor.score(change, pmd, merge.found if merge else None)
            skipped = scored.assessment.skipped + (merge.merged_in if merge else [])
            ranked = ranker.rank(scored.assessment._replace(skipped=skipped, commits=size), base, progress)
            if target is None and not merge:
                ranker.remember_staged(change, scored)
            return ranked

    assessment = with_cache(repo, assess, wait)
    if NOT_READY in assessment.missing:
        catch_up_in_background(repo)
    return assessment


def _count_code_commits(repo: Repository, revision: Revision, settings: Settings) -> int:
    listed = commits.list_commits(repo, [f"{revision.span.base}..{revision.span.head}"], "--no-merges")
    return len(code_files_by_commit(repo, settings, list(map(Revision.of, listed)))) or 1


def code_files_by_commit(repo: Repository, settings: Settings, revisions: list[Revision]) -> dict[Revision, int]:
    """How many files of Java or Kotlin each changes, without those that change none."""
    diffs = list_diffs(repo, [revision.span for revision in revisions])
    counts = (sum(file_kind(file.path, settings.exclude) in ("java", "kotlin") for file in diff) for diff in diffs)
    return {revision: count for revision, count in zip(revisions, counts, strict=True) if count}
