"""Words for the classes, functions, lambdas and branches around each line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.file import FileFlow
from crashguard.code.flow.scope import Scope
from crashguard.code.flow.state import SDK_INT
from crashguard.features.tokens import parts_of
from crashguard.symbols import Class

_MARKS = frozenset(["override", "composable", "preview", "suspend", "static", "private", "subscribe", "provides"])
_KINDS = (
    *("android.app.Activity", "androidx.fragment.app.Fragment", "android.app.Fragment", "android.app.Service"),
    *("android.view.View", "android.content.BroadcastReceiver", "androidx.lifecycle.ViewModel", "android.os.AsyncTask"),
    "androidx.recyclerview.widget.RecyclerView.Adapter",
)
_MAX_DEPTH = 12


class Surroundings(NamedTuple):
    words: list[str]  # one list for all the lines that have it
    depth: int = 0
    function: range = range(0)  # the lines of the outermost one
    size: int = 0  # its characters


def surroundings(
    flow: FileFlow, functions: Sequence[Function], lines: list[str], outermost: list[str]
) -> list[Surroundings]:
    """For each line of the file; only those of `functions` go deeper than their class."""
    found = [Surroundings([*outermost, "inner:file"])] * len(lines)
    for name, tree in flow.syntax.all_classes.items():
        inner = _within(
            found[min(tree.lines.start, len(lines) - 1)], "class", _of_class(flow, flow.names.prefix + name)
        )
        found[tree.lines.start : tree.lines.stop] = [inner] * len(tree.lines)
    for function in functions:
        made: dict[Scope | None, Surroundings] = {}
        previous = None
        for scope in function.scopes[function.scopes.index(function.scope) :]:
            span = scope.at.range()
            first, last = span.start.line, min(span.end.line, len(lines) - 1)
            if first > last:
                continue
            outer = made.get(scope.parent) or (found[first] if scope is not function.scope else _around(found, first))
            inner = made[scope] = outer if scope.kind == "field" else _within(outer, scope.kind, _of_scope(flow, scope))
            if scope.kind == "function" and not outer.size:
                inner = made[scope] = inner._replace(
                    function=range(first, last + 1), size=span.end.index - span.start.index
                )
            if scope.at is not previous:  # the branches of one `if` have the same lines
                first += (
                    span.start.column > len(lines[first]) - len(lines[first].lstrip()) and scope is not function.scope
                )
                found[first : last + 1] = [inner] * (last + 1 - first)
            previous = scope.at
    return found


def _around(found: list[Surroundings], line: int) -> Surroundings:
    """Another definition may end on the line."""
    return next((each for each in found[line::-1] if not each.size), found[line]) if found[line].size else found[line]


def _within(outer: Surroundings, kind: str, words: Iterator[str]) -> Surroundings:
    own = [f"in:{kind}", *words] if outer.depth < _MAX_DEPTH else []
    merged = [*dict.fromkeys([*outer.words[:-1], *own]), f"inner:{kind}"]
    return Surroundings(merged, outer.depth + 1, outer.function, outer.size)


def _of_class(flow: FileFlow, name: str) -> Iterator[str]:
    known: Class | None = flow.program.find_class(name)
    for supertype in known.supertypes[:-1][:3] if known else ():
        simple = supertype.name.lstrip("?").rpartition(".")[2]
        yield f"extends:{simple}"
        yield from (f"is:{part}" for part in parts_of(simple)[-1:])
    ancestors = flow.program.ancestors(name)
    yield from (f"kind-of:{kind.rpartition('.')[2]}" for kind in _KINDS if kind in ancestors)


def _of_scope(flow: FileFlow, scope: Scope) -> Iterator[str]:
    if member := scope.member:
        yield f"function:{scope.name}"
        yield from (f"purpose:{part}" for part in parts_of(scope.name))
        marks = {*member.modifiers, *(annotation.name.lower() for annotation in member.annotations)}
        yield from (f"marked:{mark}" for mark in sorted(marks & _MARKS))
    elif scope.kind in ("lambda", "object"):
        yield f"callback:{scope.name}"
    elif scope.kind == "if" and scope.value:
        for value in scope.value.ingredients():
            if value.key == SDK_INT or (value.null and value.form == "literal"):
                yield "guard:null" if value.null else "guard:SDK_INT"
            elif value.origin and "Empty" in value.origin.name:
                yield "guard:Empty"
    if scope.kind in ("class", "object"):
        yield from _of_class(flow, scope.owner)
