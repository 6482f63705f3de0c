import re
from collections.abc import Iterator

from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.source.change import FileChange

_GUARD = r"\bcatch\s*\(|\bif\s*\(.*(?:null|isAdded|isFinishing|isDestroyed|Empty|size|length|[<>]=? ?0|-1)|\?: return"
_FIXES_READ = 20
_SKIPPED = ("return", "try", "Log.", "Timber.", "throw", "continue", "break")


def find(context: Context) -> Iterator[Fault]:
    if not context.after or context.past is None:
        return
    for file in context.change.code_files:
        fixes = context.past.crash_fixes(file.path)[-_FIXES_READ:]
        for hunk in file.hunks if fixes and file.before.kind == file.kind else ():
            guards = [line for line in hunk.old if re.search(_GUARD, file.before.code_lines[line])]
            for line in (line for line in guards if _leaves_code_bare(file, line, hunk.new)):
                written = zip(fixes, context.tree.lines_added_by([fix.commit for fix in fixes]), strict=True)
                if fix := next((fix for fix, lines in written if _squeeze(file.before.lines[line]) in lines), None):
                    detail = f'This removes a guard that {fix.commit[:9]} added ("{fix.subject[:72]}")'
                    yield Fault(fix.commit, detail, ((file.path, hunk.new.start),))


def _leaves_code_bare(file: FileChange, guard: int, place: range) -> bool:
    """Whether the statement that it protected is still there, with no new guard near it."""
    old = file.before.code_lines
    around = old[max(0, guard - 4) : guard][::-1] if "catch" in old[guard] else old[guard + 1 : guard + 6]
    statements = (text for line in around if len(text := _squeeze(line)) > 8 and not text.startswith(_SKIPPED))
    guarded, functions = next(statements, None), file.after.functions_at([place])
    if not guarded or not functions or guarded not in _squeeze(functions[0].text):
        return False
    near = (line for line in file.added if abs(line - place.start) < 12)
    replaced = any(re.search(rf"{_GUARD}|\?[.:]|Catching", file.after.code_lines[line]) for line in near)
    return not replaced and _squeeze(old[guard]) not in _squeeze(functions[0].text)


def _squeeze(text: str) -> str:
    return "".join(text.split())


RULE = Rule(
    name="removed-crash-guard",
    severity="warning",
    exception="the same crash",
    about="A null check, bounds check or catch that an earlier crash fix added is removed, and the code that it"
    " guarded stays.",
    cure="Keep the guard, or make sure that its cause is gone.",
    in_app=find,
)
