from argparse import ArgumentParser, Namespace

from crashguard import terminal
from crashguard.assessment.assessor import find_pmd
from crashguard.assessment.catching_up import warm_up
from crashguard.cli.program import DONE
from crashguard.git import hooks
from crashguard.git.commits import SHALLOW_CURE, find_commit, shallow_cuts
from crashguard.git.repository import current_repository
from crashguard.github import workflow
from crashguard.report.text import printable
from crashguard.settings import load_settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--github", action="store_true", help="write the pull-request workflow instead of the hook")
    parser.add_argument("--action", metavar="OWNER/NAME@REF", help="where the workflow finds crashguard on GitHub")


def run(arguments: Namespace) -> int:
    repo = current_repository()
    if arguments.github and not repo.bare:
        action = arguments.action or workflow.own_action()
        print(f"Wrote {workflow.write_workflow(repo, action or workflow.PLACEHOLDER)}")
        print("Commit it." if action else "Replace OWNER in it with the account that hosts crashguard, and commit it.")
        return DONE
    settings = load_settings(repo)
    if not repo.bare:
        warm_up(repo, settings, terminal.progress)
    print(*map(printable, hooks.install(repo, find_pmd())), sep="\n")
    stops = "never stops one" if settings.fail_on == "never" else f"stops one on `{settings.fail_on}`"
    print(f"crashguard now reports the crash risk of each commit, and {stops}.")
    print("To see what could crash the app as it stands, run `crashguard scan`.")
    if (head := find_commit(repo, "HEAD")) and shallow_cuts(repo, head):
        terminal.warn([f"this clone is shallow, so history metrics will be missing; {SHALLOW_CURE}"])
    return DONE
