"""Making code that the grammar refuses cost only its own statement.

The parser's own recovery can give up a whole class for one line. So each statement of such a file is tried by itself,
within the headers of the blocks around it, and those that fail are left out. Every line keeps its number.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise

from crashguard.code.syntax.tokens import is_comment, token_pattern

_MAX_DEPTH = 30
_MAX_PARSED = 20  # times the size of the file
_GOES_ON_AFTER = frozenset("= , . ?. ?: && || + - * / ( [ : -> ? | & += -= by else".split())
_GOES_ON_BEFORE = frozenset(
    """. ?. ?: && || ) ] { : = , ? -> as by else catch finally get set where constructor extends implements
    throws""".split()
)


def repair(text: str, language: str, parses: Callable[[str], bool]) -> tuple[str, list[range]]:
    """The text without what does not parse, and the lines of that."""
    statements = _Statements(text, language, parses)
    spans = statements.broken("", range(len(statements.tokens)), "", 0)
    pieces, lines, done = [], [], 0
    edits = [(statements.start(span), statements.end(span)) for span in spans]
    for start, end in sorted(edits + [(offset, offset) for offset in statements.needs_separator]):
        if start >= done:
            pieces += [text[done:start], "\n" * text.count("\n", start, end) if start < end else ";"]
            done = end
    for start, end in edits + [(offset, offset) for offset in statements.unclosed[-1:]]:
        lines.append(range(first := text.count("\n", 0, start), first + text.count("\n", start, end) + 1))
    return "".join([*pieces, text[done:], "\n}" * len(statements.unclosed), "\n"]), lines


class _Statements:
    def __init__(self, text: str, language: str, parses: Callable[[str], bool]) -> None:
        self._parses, self._is_kotlin, self._budget = parses, language == "kotlin", _MAX_PARSED * len(text) + 100_000
        found = [token for token in token_pattern(language).finditer(text) if not is_comment(token[0])]
        self._breaks = [token.start() for token in found if token[0] == "\n"]
        self.tokens = [token[0] for token in found if token[0] != "\n"]
        self._starts = [token.start() for token in found if token[0] != "\n"]
        self._closing: dict[int, int] = {}
        opened = []
        for index, token in enumerate(self.tokens):
            if token == "{":
                opened.append(index)
            elif token == "}" and opened:
                self._closing[opened.pop()] = index
        self.unclosed = [self._starts[index] for index in opened]
        self._text = text + "\n}" * len(opened)
        for count, index in enumerate(reversed(opened), 1):
            self._closing[index] = len(self.tokens)
            self.tokens.append("}")
            self._starts.append(len(text) + 2 * count - 1)
        self.needs_separator: list[int] = []  # Kotlin's grammar wants one after the last member of a class

    def start(self, span: range) -> int:
        return self._starts[span.start]

    def end(self, span: range) -> int:
        return self._starts[span.stop - 1] + len(self.tokens[span.stop - 1])

    def broken(self, before: str, span: range, after: str, depth: int) -> list[range]:
        found = []
        for statement, blocks in self._split(span):
            if not self._fits(before + self._text[self.start(statement) : self.end(statement)] + after):
                found += self._broken_within(before, statement, blocks, after, depth)
            elif self.tokens[statement.stop - 1] == ";" and statement.start == span.start and "enum " in before:
                before += ";"  # members follow an enum's entries
        return found

    def _broken_within(self, before: str, statement: range, blocks: list[int], after: str, depth: int) -> list[range]:
        starts = [self.start(statement), *(self._starts[self._closing[block]] for block in blocks)]
        ends = [*(self._starts[block] + 1 for block in blocks), self.end(statement)]
        headers = [self._text[start:end] + "\n" for start, end in zip(starts, ends, strict=True)]
        if not blocks or depth > _MAX_DEPTH or not self._fits(before + "".join(headers) + after):
            return [statement]
        found = []
        for count, block in enumerate(blocks, 1):
            closing = self._closing[block]
            around = (before + "".join(headers[:count]), "\n" + "".join(headers[count:]) + after)
            found += self.broken(around[0], range(block + 1, closing), around[1], depth + 1)
            if self._is_kotlin and self.tokens[closing - 1] not in ("{", ";", "->") and not self._starts_line(closing):
                self.needs_separator.append(self._starts[closing])
        # Statements that each parse may still be refused together.
        return found or ([] if self._fits(before + self._separated(statement) + after) else [statement])

    def _separated(self, statement: range) -> str:
        start, end = self.start(statement), self.end(statement)
        cuts = [start, *sorted(offset for offset in self.needs_separator if start < offset < end), end]
        return ";".join(self._text[left:right] for left, right in pairwise(cuts))

    def _fits(self, text: str) -> bool:
        self._budget -= len(text)
        return self._budget < 0 or self._parses(text + "\n")

    def _starts_line(self, index: int) -> bool:
        return bisect_left(self._breaks, self._starts[index]) > bisect_left(self._breaks, self._starts[index - 1])

    def _column(self, index: int) -> int:
        """Of the first token on this one's line."""
        line = bisect_left(self._breaks, self._starts[index])
        start = self._breaks[line - 1] if line else -1
        return self._starts[bisect_left(self._starts, start)] - start

    def _split(self, span: range) -> Iterator[tuple[range, list[int]]]:
        """Each statement, with the opening braces of its outermost blocks."""
        first, index, brackets, blocks, said = span.start, span.start, 0, list[int](), False
        while index < span.stop:
            if index > first and said and self._starts_statement(index, first, brackets):
                yield range(first, index), blocks
                first, brackets, blocks, said = index, 0, [], False
            token = self.tokens[index]
            if not brackets and token not in "@(.:" and (index == first or self.tokens[index - 1] not in "@.:"):
                said = True  # more than annotations
            brackets += (token in "([") - (token in ")]")
            if token == "{":
                blocks.append(index)
                index = self._closing[index]
            index += 1
        if first < span.stop:
            yield range(first, span.stop), blocks

    def _starts_statement(self, index: int, first: int, brackets: int) -> bool:
        token, previous = self.tokens[index], self.tokens[index - 1]
        if token in _GOES_ON_BEFORE and self.tokens[index : index + 2] != ["else", "->"]:
            return token in ("get", "set", "constructor") and self._column(index) <= self._column(first)
        if token == "while" and self.tokens[first] == "do":
            return False
        if previous == ";" and brackets <= 0:
            return True
        if not self._starts_line(index) or (self._column(index) > self._column(first) and self._is_kotlin):
            return False
        if brackets > 0 or previous in _GOES_ON_AFTER or not (self._is_kotlin or previous == "}"):
            return self._column(index) <= self._column(first) and previous != ","  # it was left unfinished
        return True
