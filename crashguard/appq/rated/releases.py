"""The rated apps, each with the commit of its first release."""

import re
from pathlib import Path
from typing import NamedTuple

from crashguard.errors import UserError
from crashguard.git.commits import find_commit
from crashguard.git.repository import Repository
from crashguard.tables import read_rows
from crashguard.terminal import progress
from crashguard.training.clones import ensure_clone

_OWNER_AND_NAME = re.compile(r"([\w.-]+)/([\w.-]+?)(?:\.git)?/*$")


class Release(NamedTuple):
    package: str
    clone: Path  # several apps can share one
    commit: str


class Rated(NamedTuple):
    releases: list[Release]
    left_out: dict[str, str]  # the reasons, by package


def first_releases(repos: str, clones: Path, offline: bool) -> Rated:
    """`repos` is a table of apps. `clones` holds OWNER+NAME for each, and gains the missing ones unless `offline`."""
    rows = read_rows(repos, ("package", "repo", "first_build_commit"), ["first_build_version"])
    rated = Rated([], {})
    with progress("Finding first releases", len(rows)) as advance:
        for row in rows:
            if isinstance(found := _release(row, clones, offline), str):
                rated.left_out[row["package"]] = found
            else:
                rated.releases.append(found)
            advance(1)
    return rated


def _release(row: dict[str, str], clones: Path, offline: bool) -> Release | str:
    if not (named := _OWNER_AND_NAME.search(row["repo"])):
        return "no repository is named"
    folder = clones / "+".join(named.groups())
    if offline and not folder.exists():
        return "its repository was not at hand"
    try:
        repo = ensure_clone(row["repo"], folder)
    except UserError:
        return "its repository could not be cloned"
    commit = _named(repo, row["first_build_commit"]) or _of_version(repo, row.get("first_build_version", ""))
    return Release(row["package"], folder, commit) if commit else "its first release is not in the repository"


def _named(repo: Repository, revision: str) -> str | None:
    """A short number is a tag, or a revision from the app's time in Subversion that could pass for a hash."""
    return find_commit(repo, f"refs/tags/{revision}" if re.fullmatch(r"\d{1,6}", revision) else revision)


def _of_version(repo: Repository, version: str) -> str | None:
    """The first commit that gives the app this version, for when a tag is gone or the history was converted."""
    if not re.fullmatch(r"[\w.-]+", version):
        return None
    sets_it = f"-GversionName[ =]*[\"']{version.replace('.', '[.]')}[\"']"
    options = ("--format=%H", "--no-patch", "--reverse", "--no-textconv", "--no-show-signature", sets_it)
    commits = repo.ask("log", *options, "HEAD", "--", "*AndroidManifest.xml", "*build.gradle", "*build.gradle.kts")
    return commits.split()[0] if commits else None
