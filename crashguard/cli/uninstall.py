import shutil
from argparse import ArgumentParser, Namespace

from crashguard.cache import cache_folder, spare_folder
from crashguard.cli.program import DONE
from crashguard.git import hooks
from crashguard.git.repository import current_repository
from crashguard.report.text import printable


def configure(parser: ArgumentParser) -> None:
    """It has no options."""


def run(arguments: Namespace) -> int:
    repo = current_repository()
    done = hooks.uninstall(repo)
    for folder in (cache_folder(repo), spare_folder(repo)):
        shutil.rmtree(folder, ignore_errors=True)
    print(*map(printable, done or ["The hook was not installed here."]), sep="\n")
    return DONE
