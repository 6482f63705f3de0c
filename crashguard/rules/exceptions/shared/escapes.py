"""What the app's own functions let out, and what its streams fail with."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from crashguard.code.flow.analysis import Analysis
from crashguard.code.flow.fates import CAUGHT, LEAVES, local_fate, takes
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.streams import is_stream, makers, recovers
from crashguard.code.flow.use import CALL, JUMP, REFERENCE, Use
from crashguard.code.flow.value import EITHER, FUNCTION, PARAMETER, Value
from crashguard.findings.context import Context, remembered
from crashguard.rules.exceptions.shared.throws import of_own_throw, own_catch
from crashguard.rules.shared.bodies import bodies
from crashguard.rules.shared.failures import Failure, failures_of, is_request, request_failures
from crashguard.rules.shared.recent_tests import was_asked
from crashguard.rules.shared.throwers import IO, OFFLINE, RUNTIME
from crashguard.symbols import Member

_AWAITING = (
    *("collect", "collectLatest", "first", "firstOrNull", "single", "toList", "last", "emitAll"),
    *("blockingGet", "blockingFirst", "blockingSingle", "blockingAwait", "await", "awaitFirst"),
)
_CLIENTS = ("okhttp3", "retrofit2", "java.net.", "io.ktor", "org.jsoup", "com.google.gson", "org.json", "kotlinx.ser")
MAX_DEPTH = 5
_MAX_FOLLOWED = 5  # calls in one function


def is_worth_following(context: Context, use: Use) -> bool:
    """A cheap test, since most of the app's functions throw nothing that matters."""
    member = use.member
    if use.name == "getOrThrow":
        made = use.receiver.origin if use.receiver else None
        return bool(made and made.member and made.member.key)
    if use.name in _AWAITING and any(map(is_stream, use.inputs)):
        return True
    if not member or not member.key or member.parameters is None:
        return False
    if any(each.name in ("Query", "Composable") for each in member.annotations):  # a composable has the claim itself
        return False
    if "suspend" in member.modifiers or member.throws:
        return True
    home = use.file.program.file_of(member)
    return bool(home and _may_throw_in(context, home.path))


@remembered
def _may_throw_in(context: Context, path: str) -> bool:
    """In Java, only a change is suspected of an unchecked exception."""
    imports = context.app.program.files.summary(path).imports.values() if path.endswith(".kt") else ()
    if any(name.startswith(_CLIENTS) or name == IO for names in imports for name in names):
        return True
    edited = (file for file in context.change.code_files if file.path == path and file.before.text)
    return any("throw" in file.after.tokens[line] for file in edited for line in file.added)


def thrown_by(context: Context, use: Use, uses: list[Use], depth: int = 0) -> list[Failure]:
    """`uses` are those of the function around it."""
    if use.kind == JUMP:
        return _of_throw(context, use, uses, depth) if use.name == "throw" and use.arguments else []
    if use.kind not in (CALL, REFERENCE):
        return []
    if (direct := failures_of(use)) or depth >= MAX_DEPTH or not is_worth_following(context, use):
        return direct
    member = use.member
    if use.name == "getOrThrow" and use.receiver and use.receiver.origin:
        return [] if was_asked(use, "isSuccess", "isFailure") else _held_by(context, use.receiver.origin, depth + 1)
    if not member or not member.key:
        return [each for value in use.inputs if is_stream(value) for each in failing(context, value, uses, depth)]
    return [each.through(use) for each in let_out(use.file.analysis, context, member, depth + 1)]


def _held_by(context: Context, call: Use, depth: int) -> list[Failure]:
    """What the Result that one of the app's functions returns may hold."""
    return [
        failure.through(call)
        for function in (bodies(call.file.analysis, context, call.member) if call.member else ())
        for use in function.uses
        if use.name == "runCatching" and use.arguments and not use.result.uses[1:]
        for failure in _of_operand(context, use, use.arguments[-1], function.uses, depth)
    ]


def _of_throw(context: Context, jump: Use, uses: list[Use], depth: int) -> list[Failure]:
    thrown, program = jump.arguments[0], jump.file.program
    if jump.scope.kind == "catch":  # it hands on what its try threw
        earlier = [use for use in uses if use.order < jump.order]
        tries = (
            each for use in reversed(earlier) for each in use.scope if each.catches and each.parent is jump.scope.parent
        )
        if (tried := next(tries, None)) and tried.catches:
            inner = (each for use in earlier if tried in use.scope for each in thrown_by(context, use, uses, depth + 1))
            catches, passed = own_catch(tried, thrown)
            for cause in inner if catches else ():
                is_taken_before = passed and takes(program, passed, cause.exception)
                if cause.is_common and takes(program, catches, cause.exception) and not is_taken_before:
                    name = cause.exception if thrown.form == PARAMETER else thrown.type_name
                    return [cause._replace(exception=name)] if name else []
    return of_own_throw(context, jump)


@remembered
def let_out(analysis: Analysis, context: Context, member: Member, depth: int) -> list[Failure]:
    functions = bodies(analysis, context, member)
    return _distinct(each for function in functions for each in _leaving(context, function.uses, function.scope, depth))


def _leaving(context: Context, uses: list[Use], limit: Scope, depth: int) -> Iterator[Failure]:
    followed, is_online = 0, False
    for use in uses:
        if use.kind not in (CALL, JUMP, REFERENCE) or use.state.dead or (not limit.member and limit not in use.scope):
            continue
        if use.member and use.member.key and is_worth_following(context, use):
            if followed >= _MAX_FOLLOWED or local_fate(use, RUNTIME, limit).place is not limit:
                continue
            followed += 1
        fates = [(each, local_fate(use, each.exception, limit)) for each in thrown_by(context, use, uses, depth)]
        leaving = [failure for failure, fate in fates if fate.outcome == LEAVES and fate.place is limit]
        if is_online and use.tests:  # it depends on the answer to an earlier request
            leaving = [each._replace(is_common=False) if each.when == OFFLINE else each for each in leaving]
        is_online |= any(each.when == OFFLINE and fate.outcome == CAUGHT for each, fate in fates)
        yield from leaving
        if any(failure.is_common for failure in leaving):
            return


def _distinct(failures: Iterable[Failure]) -> list[Failure]:
    kept: dict[str, Failure] = {}
    for failure in sorted(failures, key=lambda each: not each.is_common):
        kept.setdefault(failure.exception, failure)
    return list(kept.values())


def failing(context: Context, stream: Value, uses: list[Use], depth: int = 0) -> list[Failure]:
    """What a Flow or an Rx stream may end with."""
    if depth >= MAX_DEPTH:
        return []
    if stream.form == EITHER:
        return _distinct(each for option in stream.operands for each in failing(context, option, uses, depth + 1))
    found: list[Failure] = []
    for step in makers(stream):
        if recovers(step):
            break
        if (member := step.member) and member.key:
            inner = (
                request_failures(step)
                if is_request(member)
                else _returned(step.file.analysis, context, member, depth + 1)
            )
            found += [each.through(step) for each in inner]
            break
        for given in step.arguments:
            found += _of_operand(context, step, given, uses, depth)
    return _distinct(found)


def _of_operand(context: Context, step: Use, given: Value, uses: list[Use], depth: int) -> Iterator[Failure]:
    if is_stream(given):
        yield from failing(context, given, uses, depth + 1)
    elif given.form == FUNCTION or "$" in given.type_name:
        inside = [(use, limit) for use in uses if (limit := _body_within(given, use))]
        if not inside:
            return
        last, limit = inside[-1]
        yield from _leaving(context, [use for use, _ in inside], limit, depth)
        if step.name.startswith(("flatMap", "switchMap", "concatMap", "defer")):
            yield from failing(context, last.result, uses, depth + 1)


def _body_within(given: Value, use: Use) -> Scope | None:
    """The lambda itself, or the method of the object, if the use stands in it."""
    for inner, outer in pairwise([use.scope, *use.scope]):
        if outer.kind in ("lambda", "object") and outer.value and outer.value.key == given.key:
            return outer if outer.kind == "lambda" else inner
    return None


@remembered
def _returned(analysis: Analysis, context: Context, member: Member, depth: int) -> list[Failure]:
    functions = bodies(analysis, context, member)
    return [each for function in functions for each in failing(context, function.result, function.uses, depth)]
