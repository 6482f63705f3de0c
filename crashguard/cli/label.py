import json
import os
from argparse import ArgumentParser, Namespace

from crashguard import terminal
from crashguard.cli.label_options import add_labelling, labelling_of, named_list
from crashguard.cli.program import DONE
from crashguard.errors import UserError
from crashguard.files import write_atomically
from crashguard.git.commits import resolve
from crashguard.git.repository import Repository, current_repository
from crashguard.history.messages import Purpose
from crashguard.report.text import printable
from crashguard.settings import load_settings
from crashguard.training import fix_list
from crashguard.training.fixes import Fix, title_of
from crashguard.training.labelling import Labelling, find_fixes, label, whole_history
from crashguard.training.labels import Label

_NAMED = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--fix", metavar="REV", help="trace this one commit, whatever its message says")
    parser.add_argument("--format", type=str.lower, choices=("text", "json"), default="text")
    parser.add_argument("--save", action="store_true", help="add what is found to your list of fixes, to correct it")
    add_labelling(parser)


def run(arguments: Namespace) -> int:
    repo, how = current_repository(), labelling_of(arguments, may_be_new=arguments.save)
    if arguments.save and repo.bare and not arguments.fixes:
        raise UserError("there is no working tree to save the list in; name a file with --fixes")
    history = whole_history(repo, resolve(repo, arguments.fix or "HEAD"))
    every = find_fixes(repo, history, how, terminal.progress, history[-1] if arguments.fix else None)
    fixes = [fix for fix in every if fix.purpose == Purpose.CRASH_FIX]
    if arguments.fix:
        named = next((fix for fix in fixes if fix.commit == history[-1]), Fix(history[-1], Purpose.CRASH_FIX, "list"))
        fixes = [named._replace(source="list")]
    traceable = [fix for fix in fixes if fix.commit.parents]
    labels = label(repo, load_settings(repo).exclude, history, traceable, how.szz, terminal.progress)
    if arguments.save:
        _save(arguments, repo, labels)
    matched = {trace.name for fix in fixes for trace in fix.traces}
    unfixed = [report.name for report in how.traces if report.name not in matched]
    if arguments.format == "json":
        records = [_record(found) for found in labels or ([Label(fixes[0], [], [])] if arguments.fix else [])]
        print(json.dumps(records[0] if arguments.fix else {"fixes": records, "traces_without_fix": unfixed}))
        return DONE
    subjects = {commit.hash: commit.subject for commit in history}
    for fix, inducing, _ in labels:
        print(printable(f"{fix.commit.hash[:9]} {title_of(fix.commit)[:100]}"))
        if names := _names(fix):
            print(printable(f"  fixes {_few(names)}"))
        causes = [f"caused by {cause[:9]} {subjects.get(cause, '')[:90]}" for cause in inducing]
        print("\n".join(f"  {printable(cause)}" for cause in causes or ["no cause found"]))
    if not arguments.fix:
        causing = len({cause for found in labels for cause in found.inducing})
        print(f"Crash fixes: {len(labels)}. Commits that caused them: {causing}.", end=" ")
        print(f"Left out, as too large to trace or not in the app's files: {len(fixes) - len(labels)}.")
        if unfixed:
            print(printable(f"No fix was found for {_few(unfixed)}; `crashguard trace FILE` says why."))
    return DONE


def _names(fix: Fix) -> list[str]:
    return list(dict.fromkeys(trace.name for trace in fix.traces))


def _few(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)


def _save(arguments: Namespace, repo: Repository, labels: list[Label]) -> None:
    """The list is read again, since it may have been edited during a long run. A link to it stays a link."""
    content = fix_list.with_labels(Labelling(listed=named_list(arguments, True)).list_of(repo), labels, repo)
    path = os.path.realpath(arguments.fixes or os.path.join(repo.root, fix_list.FILE_NAME))
    if not arguments.fixes and os.path.islink(os.path.join(repo.root, fix_list.FILE_NAME)):  # a clone can bring one
        raise UserError(f"{fix_list.FILE_NAME} is a link to {path}; to write there, name it with --fixes")
    write_atomically(path, content, os.stat(path).st_mode & 0o777 if os.path.exists(path) else 0o666)


def _record(found: Label) -> dict[str, object]:
    fix = found.fix
    return {
        "fix": fix.commit.hash,
        "inducing": found.inducing,
        "subject": title_of(fix.commit),
        "source": fix.source,
        "issue": fix.issue,
        "traces": _names(fix),
        "repaired": [{"commit": commit, "path": path, "line": row + 1} for commit, path, row in found.repairs],
    }
