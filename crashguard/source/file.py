"""One version of one file. Everything derived from it is computed once, when first asked for."""

import re
from collections import OrderedDict
from functools import cached_property

from crashguard.code.syntax.tokens import is_word, tokens_by_line
from crashguard.code.syntax.tree import FileTree
from crashguard.project.layout import Kind
from crashguard.source.generated import is_generated

_XML_COMMENT = r"(?s)<!--().*?(?:-->|\Z)"
_SCRIPT_COMMENT = r"""("(?:[^"\\\n]++|\\.)*+"?|'[^'\n]*+'?)|(?://|#).*|(?s:/\*.*?(?:\*/|\Z))"""
_DOES_SOMETHING = re.compile(r"\s*+(?!import\b|package\b)\W*+\w").match
_PARSED_BYTES = 4_000_000  # a tree takes some forty times the memory of its text


class _Trees:
    """Those of the files that were used last."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Source, FileTree] = OrderedDict()
        self._bytes = 0

    def of(self, source: Source) -> FileTree:
        if source in self._kept:
            self._kept.move_to_end(source)
            return self._kept[source]
        from crashguard.code.syntax.parsing import parse  # not loaded for a change without code

        while self._bytes > _PARSED_BYTES:
            self._bytes -= len(self._kept.popitem(last=False)[0].text) + 1
        self._bytes += len(source.text) + 1
        return self._kept.setdefault(source, parse(source.text, source.kind))


_trees = _Trees()


class Source:
    def __init__(self, blob: str, content: bytes, kind: Kind) -> None:
        self.blob = blob
        self.kind = kind
        self.is_code = kind in ("java", "kotlin")
        self.text = content.decode("utf-8-sig", "replace").replace("\0", " ")
        # A NUL in a comment compiles, so only one at the very start shows that this is no text, or is UTF-16.
        self.is_binary = b"\0" in content[:2] or (b"\0" in content[:8000] and "\ufffd" in self.text[:2])
        if b"\r" in content:
            self.text = self.text.replace("\r\n", "\n").replace("\r", " ")

    @cached_property
    def line_count(self) -> int:
        return self.text.count("\n") + (not self.text.endswith("\n") and bool(self.text))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def syntax(self) -> FileTree:
        """Empty for a file that is not code, and so for one that is not there."""
        return _trees.of(self) if self.is_code else FileTree("java")

    @cached_property
    def _lexed(self) -> tuple[list[list[str]], dict[int, str]]:
        return tokens_by_line(self.text, self.kind)

    @property
    def tokens(self) -> list[list[str]]:
        """Of Java or Kotlin, by line and without comments."""
        return self._lexed[0]

    @cached_property
    def bare_text(self) -> str:
        """Of XML or a build file, with spaces in place of its comments."""
        pattern = _XML_COMMENT if self.kind in ("manifest", "resource") else _SCRIPT_COMMENT
        return re.sub(pattern, lambda found: found[1] or re.sub(".", " ", found[0]), self.text)

    @cached_property
    def bare_lines(self) -> list[str]:
        return self.bare_text.split("\n")

    @cached_property
    def comments(self) -> dict[int, str]:
        """By the line on which they end."""
        if self.is_code:
            return self._lexed[1]
        pairs = enumerate(zip(self.lines, self.bare_lines, strict=True))
        return {
            row: "".join(a for a, b in zip(*pair, strict=True) if b == " ") for row, pair in pairs if pair[0] != pair[1]
        }

    def does_something(self, line: int) -> bool:
        """Not blank, a comment, an import or a lone bracket."""
        if not self.is_code:
            return _DOES_SOMETHING(self.bare_lines[line]) is not None
        tokens = self.tokens[line]
        return any(map(is_word, tokens)) and tokens[0] not in ("import", "package")

    def holds_code(self, line: int) -> bool:
        return bool(self.tokens[line] if self.is_code else self.bare_lines[line].strip())

    @cached_property
    def is_generated(self) -> bool:
        return self.is_code and is_generated(self.text)
