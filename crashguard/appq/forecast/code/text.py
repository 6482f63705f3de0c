"""What the tokens and lines of a unit's own stretch of the text tell, which is the same in Java and Kotlin."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from math import log2
from typing import TYPE_CHECKING, NamedTuple

from crashguard.appq.forecast.code.units import File, Unit
from crashguard.appq.forecast.smell_kinds import KINDS
from crashguard.code.syntax.tokens import is_comment, token_pattern, tokens_by_line
from crashguard.code.syntax.tree import line_of
from crashguard.model.file import logistic

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_PARTS_OF_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_KEYWORDS = frozenset(
    """abstract as boolean break byte case catch char class companion const continue default do double else enum extends
    false final finally float for fun if implements import in instanceof int interface internal is long new null object
    override package private protected public return short static super switch synchronized this throw throws true try
    val var void volatile when while""".split()
)
_COUNTED = {
    "returns": ("return",),
    "loops": ("for", "while"),
    "comparisons": ("==", "!=", "===", "!=="),
    "tries": ("try",),
}
_NEEDS_BRACKETS = ("if_statement", "while_statement", "do_statement", "switch_expression", "synchronized_statement")
_LONG_LINE = KINDS["long_statement"].least


class Piece(NamedTuple):
    start: int
    end: int
    row: int
    unit: Unit


def measure_text(file: File, text: str, places: dict[Unit, SgNode], whole: Unit) -> None:
    """`places` has every unit but `whole`, which is the file's own."""
    filled = [0, *accumulate(_filled_lines(text, file.language))]
    file.lines = whole.counts["loc"] = filled[-1]
    for unit, at in places.items():
        first, last = (min(row, len(filled) - 1) for row in (line_of(at), at.range().end.line + 1))
        unit.counts["loc"] = filled[last] - filled[first]
        whole.counts["loc"] -= unit.counts["loc"] if unit.parent is None else 0
    words: dict[Unit, set[str]] = {}
    own = _own_texts(places, whole) if places else {}
    for unit in reversed(file.units):
        tokens = _measure(unit, own.get(unit, []))
        words[unit] = set().union(*map(_words, tokens), *(words.pop(method) for method in unit.methods))
        unit.counts["words"] = len(words[unit])


def _filled_lines(text: str, language: str) -> list[bool]:
    lines = tokens_by_line(text, language)[0]
    filled = list(map(bool, lines))
    for row, tokens in enumerate(lines):
        for step, rest in enumerate(tokens[-1].split("\n")[1:] if tokens else (), 1):  # of a string
            filled[row + step] = filled[row + step] or bool(rest.strip())
    return filled


def _own_texts(places: dict[Unit, SgNode], whole: Unit) -> dict[Unit, list[tuple[int, str]]]:
    """With the row at which each starts. It also counts brackets around expressions, of which the tree has no trace."""
    root = next(iter(places.values())).get_root().root()
    text, offset, pieces = root.text(), root.range().start.index, list(_pieces(places, whole, root))
    for node in root.find_all(kind="parenthesized_expression"):
        if (parent := node.parent()) and parent.kind() not in _NEEDS_BRACKETS:
            piece = pieces[bisect_right(pieces, node.range().start.index, key=lambda piece: piece.start) - 1]
            piece.unit.counts["parentheses"] += 1
    texts: dict[Unit, list[tuple[int, str]]] = {}
    for start, end, row, unit in pieces:
        texts.setdefault(unit, []).append((row, text[start - offset : end - offset]))
    return texts


def _pieces(places: dict[Unit, SgNode], whole: Unit, root: SgNode) -> Iterator[Piece]:
    """The text in order, cut wherever a unit starts or ends."""
    extent = root.range()
    around, done = [(whole, extent.end)], extent.start
    spans = sorted(((at.range(), unit) for unit, at in places.items()), key=lambda span: span[0].start.index)
    for span, unit in spans:
        while len(around) > 1 and around[-1][1].index <= span.start.index:
            closed, end = around.pop()
            yield Piece(done.index, end.index, done.line, closed)
            done = end
        yield Piece(done.index, span.start.index, done.line, around[-1][0])
        around.append((unit, span.end))
        done = span.start
    for closed, end in reversed(around):
        yield Piece(done.index, end.index, done.line, closed)
        done = end


def _measure(unit: Unit, texts: list[tuple[int, str]]) -> Counter[str]:
    pattern, text = token_pattern(unit.file.language), " ".join([text for _, text in texts])
    if unit.declared.kind == "file":
        text = "\n".join([line for line in text.split("\n") if not line.startswith(("import ", "package "))])
    found = pattern.findall(text)
    tokens = Counter(
        {token: times for token, times in Counter(found).items() if token != "\n" and not is_comment(token)}
    )
    if "@" in tokens:
        unit.annotations = tuple({name for sign, name in pairwise(found) if sign == "@" and name[0].isupper()})
    counts = {name: sum([tokens[word] for word in words]) for name, words in _COUNTED.items()}
    counts["strings"] = sum([times for token, times in tokens.items() if token[0] == '"'])
    counts["numbers"] = sum([times for token, times in tokens.items() if token[0].isdigit()])
    if not unit.is_class:
        depths = accumulate([1 if token == "{" else -1 for token in found if token in ("{", "}")])
        counts["nesting"] = max(0, max(depths, default=0) - (unit.declared.body != "expression"))
        unit.readability = _readability(text, tokens)
        for row, piece in texts:
            _check_lines(unit, row, piece)
    unit.counts.update({name: count for name, count in counts.items() if count})
    return tokens


def _check_lines(unit: Unit, row: int, text: str) -> None:
    def without_comment(token: re.Match[str]) -> str:
        return "\n" * token[0].count("\n") if is_comment(token[0]) else token[0]

    if max(map(len, text.split("\n"))) >= _LONG_LINE:
        for line, code in enumerate(token_pattern(unit.file.language).sub(without_comment, text).split("\n"), row + 1):
            if (length := len(code.strip())) >= _LONG_LINE:
                unit.file.smells.append(unit.smell("long_statement", length, line))


@lru_cache(maxsize=1 << 15)
def _words(token: str) -> tuple[str, ...]:
    is_name = token not in _KEYWORDS and token[0] not in "\"'" and not token[0].isdigit()
    return tuple(map(str.lower, _PARTS_OF_A_NAME.findall(token))) if is_name else ()


def _readability(text: str, tokens: Counter[str]) -> float:
    """From 0 to 1, by the formula of Posnett, Hindle and Devanbu: Halstead's volume, lines, and entropy."""
    text = "\n".join([line.rstrip() for line in text.expandtabs(4).split("\n")]) or " "
    volume = tokens.total() * log2(max(1, len(tokens)))
    entropy = log2(len(text)) - sum([times * log2(times) for times in Counter(text).values()]) / len(text)
    return logistic(8.87 - 0.033 * volume + 0.40 * (text.count("\n") + 1) - 1.5 * entropy)
