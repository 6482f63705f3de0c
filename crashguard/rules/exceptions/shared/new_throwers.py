"""The functions that a change makes throw, and whose callers may not expect it."""

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.streams import is_stream, upstream
from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code, select, users_of
from crashguard.findings.context import Context, remembered
from crashguard.findings.rule import Place
from crashguard.rules.exceptions.shared.escapes import MAX_DEPTH, failing, is_worth_following, let_out
from crashguard.rules.shared.failures import Failure, failures_of
from crashguard.source.change import FileChange

_CATCHING = ("catch", "runCatching", "onErrorReturn", "onErrorReturnItem", "onErrorResumeNext", "onErrorComplete")
_RECASTING = (*_CATCHING, "launch", "async", "LaunchedEffect", "CoroutineExceptionHandler")
_MAX_NAMES = 5
_DEPTH = MAX_DEPTH - 2  # every changed function is asked, so the search is a shallow one


@remembered
def new_throwers(context: Context) -> list[tuple[str, Place]]:
    """With those that hand the exception on."""
    found = []
    for file in context.change.code_files:
        if not (file.before.text and file.after.text and file.before.is_code and file.after.is_code):
            continue
        if not _may_start_to_throw(context, file):
            continue
        chosen = select(context, file)
        if not (suspects := _letting_out(Code(context, file.path, chosen), _DEPTH)):
            continue
        old = _letting_out(Code(context.earlier, file.old_path, chosen), _DEPTH)
        known = {definition.member.name for _, definition in file.before.syntax.all_definitions}
        for name, (function, failures) in suspects.items():
            were = {each.exception for each in old[name][1]} if name in old else set()
            if name in known and (new := [each for each in failures if each.exception not in were]):
                lines = (use.line for use in function.uses if use.title == new[0].path[0])
                place = file.path, next(lines, file.hunks[0].new.start)
                found += [(each, place) for each in _with_callers(context, name)]
    return found


@remembered
def _changed_words(context: Context, path: str) -> set[str] | None:
    """None where the whole file is read."""
    file = next((each for each in context.change.code_files if path in (each.path, each.old_path)), None)
    if not file or not file.before.text or not file.after.text:
        return None
    added = {token for line in file.added for token in file.after.tokens[line]}
    return added.union(token for line in file.deleted for token in file.before.tokens[line])


def may_fare_otherwise(code: Code, call: Use) -> bool:
    """Than before the change. Following a call takes other files, so an old one is left alone."""
    if code.followed:
        return call.name == code.followed or any(each.name == code.followed for each in upstream(call))
    words = _changed_words(code.context.latest, code.path)
    if words is None or call.name in words or call.name == "invoke" or not words.isdisjoint(_RECASTING):
        return True
    return any(scope.member and scope.name in words for scope in call.scope)


def _may_start_to_throw(context: Context, file: FileChange) -> bool:
    if any(token in _CATCHING for line in file.deleted for token in file.before.tokens[line]):
        return True
    added = set(file.added)
    uses = (use for use in Code(context, file.path, select(context, file)).uses if use.line in added)
    calls = (use for use in uses if use.kind == CALL or use.name == "throw")
    return any(
        use.name == "throw" or is_stream(use.result) or is_worth_following(context, use) or failures_of(use)
        for use in calls
    )


def _letting_out(code: Code, depth: int) -> dict[str, tuple[Function, list[Failure]]]:
    found = {}
    for function in code.functions:
        member = function.scope.member
        if member and member.parameters is not None and not member.name.startswith("<"):
            if is_stream(function.result):
                failures = failing(code.context, function.result, function.uses, depth)
            else:
                failures = let_out(code.flow.analysis, code.context, member, depth)
            if common := [each for each in failures if each.is_common]:
                found[member.name] = function, common
    return found


def _with_callers(context: Context, name: str) -> list[str]:
    names = [name]
    for callee in names:
        for code, _ in users_of(context, callee) if len(names) < _MAX_NAMES else ():
            names += [each for each in _letting_out(code, 1) if each not in names and each != "invoke"]
    return names[:_MAX_NAMES]
