"""Commits, their authors, and the ends of a shallow history."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from crashguard.errors import UserError
from crashguard.git.repository import Repository, encode

SHALLOW_CURE = "run `git fetch --unshallow`"


class Commit(NamedTuple):
    hash: str
    parents: tuple[str, ...]
    author: str  # "Name <address>", before .mailmap
    time: int  # the author's, which a rebase keeps
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def list_commits(repo: Repository, revisions: Iterable[str], *options: str) -> list[Commit]:
    """Parents come before their children, unless --no-walk asks for just these commits."""
    order = () if "--no-walk" in options else ("--topo-order", "--reverse")
    layout = "--format=%x00%H%x00%P%x00%an <%ae>%x00%at%x00%B%x00"
    command = ("rev-list", "--encoding=UTF-8", layout, *order, *options, "--stdin")
    output = repo.run(*command, stdin="".join(f"{revision}\n" for revision in revisions))
    fields = iter(output.decode(errors="replace").split("\0")[1:])
    return [
        Commit(name, tuple(parents.split()), author, int(seconds or 0), message.strip())
        for name, parents, author, seconds, message, _next_header in zip(*[fields] * 6, strict=True)
    ]


def read_commit(repo: Repository, name: str) -> Commit:
    return list_commits(repo, [name], "--no-walk")[0]


def find_commit(repo: Repository, revision: str) -> str | None:
    return repo.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def resolve(repo: Repository, revision: str) -> str:
    if found := find_commit(repo, revision):
        return found
    cure = f"this clone is shallow, so {SHALLOW_CURE}" if _shallow_list(repo) else "`git log --oneline` lists commits"
    raise UserError(f"unknown revision {revision!r}; {cure}")


def resolve_range(repo: Repository, revisions: str) -> tuple[str | None, str]:
    """The two ends of A..B or A...B. A single revision has no start."""
    start, dots, end = revisions.replace("...", "..", 1).partition("..")
    if not dots:
        return None, resolve(repo, revisions)
    return resolve(repo, start or "HEAD"), resolve(repo, end or "HEAD")


def merge_base(repo: Repository, start: str, end: str) -> str:
    if (cuts := shallow_cuts(repo, start, end)) and cuts & set(repo.text("rev-list", f"{start}...{end}").split()):
        raise UserError(f"this clone is too shallow to find the merge base of the range; {SHALLOW_CURE}")
    if base := repo.ask("merge-base", start, end):
        return base
    raise UserError("the two ends of the range share no history; name a range within one line of development")


def shallow_cuts(repo: Repository, *heads: str) -> set[str]:
    """The ancestors of `heads` whose parents this clone lacks."""
    if not heads or not (listed := _shallow_list(repo)):
        return set()
    ends = listed.intersection(repo.text("rev-list", "--max-parents=0", *heads).split())
    return {end for end in ends if b"\nparent " in repo.run("cat-file", "commit", end).partition(b"\n\n")[0]}


def _shallow_list(repo: Repository) -> set[str]:
    try:
        with open(os.path.join(repo.common_dir, "shallow")) as file:
            return set(file.read().split())
    except FileNotFoundError:
        return set()


def next_author(repo: Repository) -> tuple[str, int]:
    """Who a commit made now would be by, and when. In a hook this honours --author and --date."""
    if ident := repo.ask("var", "GIT_AUTHOR_IDENT"):
        author, seconds, _zone = ident.rsplit(" ", 2)
        return encode(author).decode(errors="replace"), int(seconds)
    return "<>", int(time.time())


def canonical_authors(repo: Repository, authors: list[str]) -> list[str]:
    """The authors after the repository's own .mailmap; one named in git's configuration does not count."""
    if not repo.bare and not os.path.exists(os.path.join(repo.root, ".mailmap")):
        return authors
    options = ("-c", "mailmap.file=", "-c", f"mailmap.blob={f'{repo.trusted}:.mailmap' if repo.bare else ''}")
    answer = repo.text(*options, "check-mailmap", "--stdin", stdin="".join(f"{author}\n" for author in authors))
    return answer.split("\n")[: len(authors)]
