from collections.abc import Iterator

from crashguard.findings.changed_code import Code, select
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.rules.nulls.shared.guards import guards_of, laid_bare

_FIXES_READ = 20
_GUARDING = frozenset("if when while catch runCatching ? ?. ?: && || ->".split())


def find(context: Context) -> Iterator[Fault]:
    if not context.after or context.past is None:
        return
    for file in context.change.code_files:
        if not file.deleted or not file.after.text or file.before.kind != file.kind:
            continue
        kept = {tuple(file.after.tokens[line]) for line in file.added}
        tokens = file.before.tokens
        lost = [
            line for line in file.deleted if not _GUARDING.isdisjoint(tokens[line]) and tuple(tokens[line]) not in kept
        ]
        fixes = context.past.crash_fixes(file.path)[-_FIXES_READ:] if lost else []
        written = list(zip(fixes, context.tree.lines_added_by([fix.commit for fix in fixes]), strict=True))[::-1]
        authors = {
            line: fix for line in lost for fix, lines in written if "".join(file.before.lines[line].split()) in lines
        }
        if not authors:
            continue
        selection = select(context, file)
        before, after = Code(context.earlier, file.old_path, selection), Code(context, file.path, selection)
        for guard in (guard for function in before.functions for guard in guards_of(function, set(authors))):
            if use := laid_bare(guard, before, after):
                fix = authors[guard.line]
                detail = f'This removes a guard that {fix.commit[:9]} added ("{fix.subject[:72]}")'
                yield Fault(fix.commit, detail, ((file.path, use.line),), throws_there=True)


RULE = Rule(
    name="removed-crash-guard",
    severity="hint",
    exception="the same crash",
    about="A null check, bounds check or catch that an earlier crash fix added is removed, and the code that it"
    " guarded stays.",
    cure="Keep the guard, or make sure that its cause is gone.",
    in_app=find,
)
