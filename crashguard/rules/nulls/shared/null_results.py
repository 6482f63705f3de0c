"""Whether one of the app's functions can return null, and when."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.use import CALL, JUMP, READ, Use
from crashguard.code.flow.value import PARAMETER, Value
from crashguard.code.names.summary import NEAR_NULL
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.dereferences import roots
from crashguard.rules.shared.null_tests import checked_by
from crashguard.rules.shared.surroundings import running_scope
from crashguard.symbols import Member

# The likeliest to happen first.
FAILURE, MISS, CASE, CLEARED, DECLARED = "failure", "miss", "case", "cleared", "declared"
KINDS = (FAILURE, MISS, CASE, CLEARED, DECLARED)
_LOOKUPS = ("java.util.Map", "android.util.SparseArray", "android.util.LongSparseArray", "android.util.LruCache")
_SEARCHES, _SEARCHING = ("find", "findLast"), ("kotlin.collections", "kotlin.sequences", "kotlin.text")
_BAD_INPUT = (
    *("java.text.ParseException", "java.lang.NumberFormatException", "java.time.DateTimeException"),
    *("java.net.URISyntaxException", "java.net.MalformedURLException", "com.google.gson.JsonParseException"),
)
_IO = "java.io.IOException"
_OPENING = (
    *("FileInputStream", "FileReader", "openInputStream", "openFileInput", "openFileDescriptor", "ZipFile", "Socket"),
    *("openConnection", "openStream", "getInputStream", "execute", "connect", "readText", "readBytes", "inputStream"),
)
_NEVER_THROWN = ("java.io.UnsupportedEncodingException",)
_MAX_DEPTH = 2


class Reason(NamedTuple):
    kind: str
    path: str
    line: int
    is_ordinary: bool = False  # bad input, a missing network or an empty table brings it about
    is_defence: bool = False  # it answers a null or a failure that hardly occurs

    @property
    def place(self) -> str:
        return self.path.rpartition("/")[2] + (f":{self.line + 1}" if self.line else "")


def may_be_null(member: Member) -> bool:
    """By its file's summary alone."""
    if member.type and member.type.nullable is not None:
        return member.type.nullable
    return NEAR_NULL in member.modifiers or (member.type is None and not member.name.startswith("<"))


@remembered
def why_null(code: Code, member: Member, depth: int = 0) -> Reason | None:
    if member.key and member.annotations and _is_query_for_row(code, member):
        home = code.program.file_of(member)
        return Reason(MISS, home.path if home else "", 0, is_ordinary=not member.parameters)
    if not member.key or not may_be_null(member):
        return None
    is_computed = member.parameters is not None or "computed" in member.modifiers
    function = body_of(code.flow.analysis, member) if is_computed and depth <= _MAX_DEPTH else None
    found = list(_reasons(code, function, depth)) if function else []
    if not found and member.type and member.type.nullable and not (function and _passes_null_on(function)):
        home = code.program.file_of(member)
        return Reason(DECLARED, home.path if home else "", 0)
    return min(found, key=lambda reason: (KINDS.index(reason.kind), not reason.is_ordinary), default=None)


def _is_query_for_row(code: Code, member: Member) -> bool:
    if member.type is None or member.type.nullable is False or all(each.name != "Query" for each in member.annotations):
        return False
    return code.program.home_of(member.type.name) is not None


def _returns(function: Function) -> list[Use]:
    jumps = (use for use in function.uses if use.kind == JUMP and use.name == "return" and use.arguments)
    return [use for use in jumps if running_scope(use) is function.scope and not use.state.dead]


def _passes_null_on(function: Function) -> bool:
    return any(use.arguments[0].null and _is_for_null_argument(use, function) for use in _returns(function))


def _is_for_null_argument(use: Use, function: Function) -> bool:
    """Null for null says nothing about the callers that have a value."""
    branch = use.scope.nearest("if")
    condition = branch.value if branch and branch.value else next(use.conditions(), None)
    return bool(condition) and any(value.form == PARAMETER for value in checked_by(condition or Value()))


def _reasons(code: Code, function: Function, depth: int) -> Iterator[Reason]:
    returns = _returns(function)
    if function.result.null:
        return  # it is there to be overridden
    for use in returns or function.uses[-1:]:
        result = use.arguments[0] if returns else function.result
        for value, way in roots(result, use.state if returns else None):
            if value.null:
                if not _is_for_null_argument(use, function):
                    failed = _assigning_try(result, use if returns else None) if way else _failed_try(use, function)
                    if failed and all(name in _NEVER_THROWN for name in failed.catches):
                        continue
                    kind = FAILURE if failed else _kind_of(use, function)
                    is_ordinary = bool(failed and is_ordinary_failure(code, failed))
                    is_for_null = kind == CASE and any(any(checked_by(each)) for each in islice(use.conditions(), 1))
                    is_defence = is_for_null or (kind == FAILURE and not is_ordinary)
                    yield Reason(kind, use.file.path, use.line, is_ordinary, is_defence)
            elif value.origin and (reason := _passed_on(code, value.origin, use, depth)):
                yield reason


def _assigning_try(result: Value, use: Use | None) -> Scope | None:
    """The one that gives the result its value, unless it fails."""
    scopes = (each.origin.scope for each in result.alternatives() if each.origin)
    return next((scope for scope in scopes if scope.catches and not (use and scope in use.scope)), None)


def _failed_try(use: Use, function: Function) -> Scope | None:
    """The one whose handler leads to this return."""
    tries = [each for each in function.scopes if each.catches and line_of(each.at) <= use.line]
    if handler := use.scope.nearest("catch"):
        return next((each for each in reversed(tries) if each.parent is handler.parent), None)
    if not tries or tries[-1].parent is not use.scope or use.scope is not function.scope:
        return None
    handlers = [each for each in function.scopes if each.kind == "catch" and each.parent is use.scope]
    is_left = any(each.kind == JUMP and each.scope in handlers for each in function.uses)
    return None if is_left else tries[-1]


def is_ordinary_failure(code: Code, tried: Scope) -> bool:
    """Opening a file or a connection fails in ordinary use. Writing, closing and a stream in memory hardly do."""
    is_a = code.program.is_a
    if any(is_a(name, *_BAD_INPUT) for name in tried.catches):
        return True
    is_caught = any(is_a(name, _IO) and name not in _NEVER_THROWN for name in tried.catches)
    return is_caught and any(may_not_open(use) for use in tried.neighbours if tried in use.scope)


def may_not_open(use: Use) -> bool:
    return use.kind == CALL and use.title in _OPENING and not (use.member and use.member.key)


def _kind_of(use: Use, function: Function) -> str:
    loops = (each for each in function.scopes if each.kind == "loop" and line_of(each.at) <= use.line)
    return MISS if use.scope is function.scope and any(loops) else CASE


def _is_lookup(use: Use) -> bool:
    if use.kind != CALL or not use.member or use.member.key:
        return False
    if use.name == "get":
        return use.is_on(*_LOOKUPS)
    return (use.name in _SEARCHES or use.name.endswith("OrNull")) and use.member.owner in _SEARCHING


def _passed_on(code: Code, source: Use, use: Use, depth: int) -> Reason | None:
    member = source.member
    if _is_lookup(source):
        is_tested = any(value.origin and value.origin.name == "containsKey" for value in use.tested())
        return None if is_tested else Reason(MISS, source.file.path, source.line)
    if not member or not member.key:
        is_unset = source.name == "getString" and len(source.arguments) == 2 and source.arguments[1].null
        is_stored = is_unset and source.is_on("android.content.SharedPreferences")
        return Reason(MISS, source.file.path, source.line) if is_stored else None
    if source.kind == READ and "computed" not in member.modifiers:
        if any(value.key == source.result.key for each in use.conditions() for value in checked_by(each)):
            return None  # it is made on first use
        if NEAR_NULL in member.modifiers:
            for write in source.file.writes(member):
                if write.arguments[0].null and write.function and not write.function.name.startswith("<"):
                    return Reason(CLEARED, write.file.path, write.line)
    return why_null(code, member, depth + 1)
