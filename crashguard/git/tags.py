"""Tags."""

from crashguard.git.repository import Repository


def list_tags(repo: Repository) -> list[tuple[str, str]]:
    """The name and the commit of each, the newest commit first."""
    fields = "%(objectname) %(committerdate:unix)"
    layout = f"--format=%(refname:lstrip=2) %(if)%(*objectname)%(then){fields.replace('(', '(*')}%(else){fields}%(end)"
    rows = [row.split() for row in repo.text("for-each-ref", "--sort=-v:refname", layout, "refs/tags").split("\n")]
    of_commits = [row for row in rows if len(row) == 3]
    return [(name, commit) for name, commit, _ in sorted(of_commits, key=lambda row: -int(row[2]))]
