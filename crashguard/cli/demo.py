import os
import shutil
import tempfile
from argparse import ArgumentParser, Namespace

from crashguard import terminal
from crashguard.assessment.check import check
from crashguard.cli.program import DONE
from crashguard.files import bundled
from crashguard.git.repository import create_repository
from crashguard.report.text import as_text
from crashguard.report.verdict import Verdict
from crashguard.settings import Settings

_IDENTITY = ("-c", "user.name=crashguard demo", "-c", "user.email=demo@example.com")


def configure(parser: ArgumentParser) -> None:
    """It has no options."""


def run(arguments: Namespace) -> int:
    """Each folder of the sample app is one commit, laid over those before it."""
    sample = bundled("examples", "notes")
    paint = terminal.painter()
    print("A small notes app, in a temporary folder. This is what the hook says as it grows.")
    with tempfile.TemporaryDirectory(prefix="crashguard-demo-", ignore_cleanup_errors=True) as folder:
        repo = create_repository(folder)
        for number, step in enumerate(sorted(os.listdir(sample))):
            message = step.partition("-")[2].replace("-", " ").capitalize()
            shutil.copytree(os.path.join(sample, step), folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
            repo.run("add", "--all")
            repo.run(*_IDENTITY, "commit", "--message", message)
            if number:
                print(f'\n$ git commit -m "{message}"')
                print(as_text(Verdict(check(repo, Settings(pmd=False), "HEAD")), paint))
    print("\nTo get this on your own app, run `crashguard init` in its repository.")
    return DONE
