"""One representation for Java and Kotlin. Names and types are still as the source writes them.

A node's `at` is the parser's node that locates it: the name of a call or member, and otherwise the whole construct.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from crashguard.code.syntax.words import Words
from crashguard.symbols import Class, Constant, Member, Type

if TYPE_CHECKING:
    from ast_grep_py import SgNode

CONSTRUCTOR, INITIALISER, SETTER = "<init>", "<block>", "<set>"
UNKNOWN = Type("?")


class Unknown(NamedTuple):
    at: SgNode


class Literal(NamedTuple):
    at: SgNode
    value: Constant | None
    type: str  # empty for null


class Name(NamedTuple):
    at: SgNode
    name: str


class This(NamedTuple):
    at: SgNode
    label: str = ""
    is_super: bool = False


class Select(NamedTuple):
    at: SgNode
    receiver: Node
    name: str
    safe: bool = False


class Call(NamedTuple):
    """Also an annotation, an infix call, `a[i]` as `get`, and `f(x)(y)` as `invoke`."""

    at: SgNode
    receiver: Node | None
    name: str
    arguments: tuple[Node, ...] = ()
    labels: tuple[str, ...] = ()  # of the arguments, if any is named
    type_arguments: tuple[Type, ...] = ()
    safe: bool = False
    form: str = ""  # "index", "infix", "trailing" when a lambda follows the brackets, or "delegate" for `by`


class New(NamedTuple):
    """Java's `new`, Kotlin's `object :`, and the call of a superclass's constructor."""

    at: SgNode
    type: Type
    arguments: tuple[Node, ...] = ()
    labels: tuple[str, ...] = ()
    body: ClassTree | None = None


class Reference(NamedTuple):
    """`a::b`. For a class literal the name is "class"."""

    at: SgNode
    receiver: Node | None
    name: str


class Operation(NamedTuple):
    """Operators as Java writes them, and `!!`, `?:`, `in`, `..`, a spread `*`, "template" and "array"."""

    at: SgNode
    operator: str
    operands: tuple[Node, ...]


class Cast(NamedTuple):
    at: SgNode
    operator: str  # "as", "as?" or "is"
    value: Node
    type: Type
    binding: str = ""


class Assign(NamedTuple):
    at: SgNode
    target: Node
    value: Node
    operator: str = ""  # "+" for `+=` and `++`
    is_postfix: bool = False


class Variable(NamedTuple):
    name: str
    type: Type | None = None
    parts: tuple[Variable, ...] = ()  # of a destructuring declaration


class Local(NamedTuple):
    at: SgNode
    variable: Variable
    value: Node | None


class Block(NamedTuple):
    at: SgNode
    statements: tuple[Node, ...]
    is_scope: bool = True  # not so for `int a, b;`
    is_synchronized: bool = False


class Branch(NamedTuple):
    condition: Node | None  # None for `else` and `default`
    body: Node


class Choice(NamedTuple):
    """`if` with its `else if`s, `c ? a : b`, `when` and `switch`. Conditions name a subject by its local."""

    at: SgNode
    form: str  # "if", "conditional", "switch", "cases" where a branch falls into the next, or a parameter's "default"
    branches: tuple[Branch, ...]
    subject: Local | None = None
    parameter: str = ""  # whose default it is


class Loop(NamedTuple):
    at: SgNode
    body: Node
    assigned: frozenset[str]  # the names that it assigns to
    condition: Node | None = None
    variable: Variable | None = None
    iterable: Node | None = None
    updates: tuple[Node, ...] = ()
    tests_last: bool = False


class Catch(NamedTuple):
    at: SgNode
    name: str
    types: tuple[Type, ...]
    body: Node


class Try(NamedTuple):
    at: SgNode
    body: Node
    assigned: frozenset[str]
    catches: tuple[Catch, ...]
    always: Node | None


class Jump(NamedTuple):
    at: SgNode
    kind: str  # return, throw, break, continue or yield
    value: Node | None = None
    label: str = ""


class Lambda(NamedTuple):
    at: SgNode
    parameters: tuple[Variable, ...] | None  # None where Kotlin leaves `it` implicit
    body: Node
    assigned: frozenset[str]
    owns_return: bool  # a bare `return` leaves only the lambda
    label: str = ""


class Annotated(NamedTuple):
    at: SgNode
    annotations: tuple[Call, ...]
    statement: Node


class Declaration(NamedTuple):
    """A function or class within a function."""

    at: SgNode
    declared: Definition | ClassTree


Expression = Unknown | Literal | Name | This | Select | Call | New | Reference | Operation | Cast | Lambda
Node = Expression | Assign | Local | Block | Choice | Loop | Try | Jump | Annotated | Declaration


class _Declared:
    def __init__(self, at: SgNode, name_at: SgNode, annotate: Callable[[], list[Call]]) -> None:
        self.at, self.name_at, self._annotate = at, name_at, annotate

    @cached_property
    def annotations(self) -> list[Call]:
        return self._annotate()

    @cached_property
    def lines(self) -> range:
        return lines_of(self.at)


class Definition(_Declared):
    """A function, constructor, field, property, setter or initialiser block. Its body is lowered on demand."""

    def __init__(
        self,
        at: SgNode,
        name_at: SgNode,
        member: Member,
        lower: Callable[[], Node] | None = None,
        annotate: Callable[[], list[Call]] = list,
        end: SgNode | None = None,
    ) -> None:
        super().__init__(at, name_at, annotate)
        self.member, self._lower, self.end = member, lower, end
        if end:  # a getter stands beside its property
            self.lines = range(lines_of(at).start, lines_of(end).stop)

    @cached_property
    def body(self) -> Node | None:
        """A block, or the expression that gives its value."""
        return self._lower() if self._lower else None


class ClassTree(_Declared):
    """An anonymous one has the name "". A companion has the modifier "companion"."""

    def __init__(self, at: SgNode, name_at: SgNode, symbol: Class, annotate: Callable[[], list[Call]] = list) -> None:
        super().__init__(at, name_at, annotate)
        self.symbol = symbol
        self.definitions: list[Definition] = []
        self.classes: list[ClassTree] = []


class Import(NamedTuple):
    name: str
    alias: str  # the name that the code uses; "*" for all that `name` holds
    at: SgNode


class FileTree:
    def __init__(self, language: str) -> None:
        self.language, self.package = language, ""
        self.imports: list[Import] = []
        self.definitions: list[Definition] = []
        self.classes: list[ClassTree] = []
        self.aliases: dict[str, Type] = {}
        self.annotations: list[Call] = []
        self.unread: list[range] = []  # lines that do not parse
        self.too_deep: list[range] = []  # those of them that are only nested beyond the limit

    @cached_property
    def all_classes(self) -> dict[str, ClassTree]:
        """By their names within the package, such as `Outer.Inner`. Those within functions are left out."""
        found: dict[str, ClassTree] = {}
        pending = [("", tree) for tree in reversed(self.classes)]
        while pending:
            outer, tree = pending.pop()
            found.setdefault(name := outer + tree.symbol.name, tree)
            pending += [(f"{name}.", inner) for inner in reversed(tree.classes)]
        return found

    @cached_property
    def all_definitions(self) -> list[tuple[str, Definition]]:
        """Each with the name of its class within the package, or "" at the top level."""
        inner = [(name, definition) for name, tree in self.all_classes.items() for definition in tree.definitions]
        return [*(("", definition) for definition in self.definitions), *inner]

    @cached_property
    def words(self) -> Words:
        """Of `all_definitions`."""
        return Words(each.at.text() + (f" {each.end.text()}" if each.end else "") for _, each in self.all_definitions)

    @cached_property
    def _spans(self) -> tuple[list[tuple[int, int, int]], list[int]]:
        """The start, stop and index of each definition, in order; and the furthest stop up to each."""
        spans = sorted([(d.lines.start, d.lines.stop, index) for index, (_, d) in enumerate(self.all_definitions)])
        return spans, list(accumulate([stop for _, stop, _ in spans], max))

    def touched_by(self, places: Sequence[range]) -> list[tuple[int, str, Definition]]:
        """The definitions that hold one of these ranges of lines, or the gap that an empty one marks, by index."""
        found = set()
        for place in places:
            spans, furthest = self._spans
            position = bisect_left(spans, (max(place.start, place.stop),))
            while (position := position - 1) >= 0 and furthest[position] > place.start:
                if spans[position][1] > place.start:
                    found.add(spans[position][2])
        return [(index, *self.all_definitions[index]) for index in sorted(found)]


def line_of(at: SgNode) -> int:
    """From 0."""
    return at.range().start.line


def lines_of(at: SgNode) -> range:
    span = at.range()
    end = span.end
    return range(span.start.line, end.line + (end.column > 0 or end.line == span.start.line))


def parts_of(node: Node) -> Sequence[Node | None]:
    """The nodes directly within this one, with the bodies of the functions and classes that it declares."""
    parts = _PARTS.get(type(node))
    return parts(node) if parts else ()


def _bodies(declared: Definition | ClassTree | None) -> list[Node | None]:
    if isinstance(declared, ClassTree):
        return [*(each.body for each in declared.definitions), *(b for each in declared.classes for b in _bodies(each))]
    return [declared.body] if declared else []


_PARTS: dict[type, Callable[[Any], Sequence[Node | None]]] = {
    Select: lambda node: (node.receiver,),
    Call: lambda node: (node.receiver, *node.arguments),
    New: lambda node: (*node.arguments, *_bodies(node.body)),
    Reference: lambda node: (node.receiver,),
    Operation: lambda node: node.operands,
    Cast: lambda node: (node.value,),
    Lambda: lambda node: (node.body,),
    Assign: lambda node: (node.target, node.value),
    Local: lambda node: (node.value,),
    Block: lambda node: node.statements,
    Choice: lambda node: (node.subject, *(part for branch in node.branches for part in branch)),
    Loop: lambda node: (node.iterable, node.condition, node.body, *node.updates),
    Try: lambda node: (node.body, *(clause.body for clause in node.catches), node.always),
    Jump: lambda node: (node.value,),
    Annotated: lambda node: (node.statement,),
    Declaration: lambda node: _bodies(node.declared),
}


def walk(node: Node | None) -> Iterator[Node]:
    """The node and all within it, outer ones first."""
    pending = [node]
    while pending:
        if node := pending.pop():
            yield node
            if parts := _PARTS.get(type(node)):
                pending += parts(node)[::-1]
