"""How a commit to one of a fix's files bears on what the fix changes there."""

from crashguard.git.commits import Commit
from crashguard.history.lines import checks_in
from crashguard.history.rewrite import Rewrite
from crashguard.training.szz.evidence import Touched, Watch

_REACH = 12  # lines


def touch(watch: Watch, commit: Commit, files: int, rewrite: Rewrite, path: str) -> Touched:
    file = rewrite.files[path]
    gaps = [min(max(hunk.new.start - row, row - hunk.new.stop, 0) for row in watch.rows) for hunk in file.hunks]
    near = [hunk for hunk, gap in zip(file.hunks, gaps, strict=True) if gap <= _REACH]
    removed, added = ([line for hunk in near for line in hunk.lines(sign)] for sign in (b"-", b"+"))
    checks = checks_in(removed, watch.used)
    return Touched(
        *(watch, commit, files),
        shared=len(rewrite.really_changes(path, watch.names)) / max(1, len(watch.names)),
        used=len(watch.used & rewrite.changed_names(path)) / max(1, len(watch.used)),
        dropped=any(rewrite.drops(path, key) for key in watch.restored),
        unguarded=bool(checks) and checks > checks_in(added, watch.used),
        distance=min(gaps),
        created=not file.old_blob,
    )


def rows_before(rewrite: Rewrite, path: str, rows: tuple[int, ...]) -> tuple[int, ...]:
    """One that the commit wrote goes to the place of its hunk."""

    def before(row: int) -> int:
        place, hunk = rewrite.unchanged(path, row), rewrite.hunk_before(path, row)
        return place.line if place else hunk.old.start if hunk else row

    return tuple(map(before, rows))
