"""One version of one file. Everything derived from it is computed once, when first asked for."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate

from crashguard.code.syntax.tokens import is_word, tokens_by_line
from crashguard.code.syntax.tree import FileTree
from crashguard.project.layout import Kind
from crashguard.source.generated import is_generated
from crashguard.source.masking import mask
from crashguard.source.scope import Scope
from crashguard.source.syntax import Outline, UnparsableError

MAX_LINE = 3000  # rules search lines with patterns whose time can grow with the square of the length
_IMPORT = re.compile(r"\nimport +(?:static +)?([\w.]+\w)(?:\.\*)?(?: +as +(\w+))?")
_CLASS = re.compile(r"(?:class|interface|object|enum|record) +([A-Z]\w*)")
_PACKAGE = re.compile(r"^package +([\w.]+)", re.MULTILINE)
_TYPE_BEFORE = re.compile(r"\b([A-Z]\w*|int|long|float|double|boolean|byte|char)(?:<[\w\s,.?<>\[\]]*>)?(\[\])? +$")
_TYPE_AFTER = re.compile(r" ?: (?:\w+\.)*([A-Z]\w*)| = (?:\w+\.)*?([A-Z]\w*)[(<.]| by \w+<([A-Z]\w*)")
_MENTIONS_TRIED = 12
_XML_COMMENT = r"(?s)()<!--.*?(?:-->|\Z)"
_SCRIPT_COMMENT = r"""("(?:[^"\\\n]++|\\.)*+"?|'[^'\n]*+'?)|(?://|#).*|(?s:/\*.*?(?:\*/|\Z))"""
_DOES_SOMETHING = re.compile(r"\s*+(?!import\b|package\b)\W*+\w").match
_TREES_KEPT = 100  # a tree takes some fifty times the memory of its text


@lru_cache(maxsize=_TREES_KEPT)
def _parse(source: "Source") -> FileTree:
    from crashguard.code.syntax.parsing import parse  # not loaded for a change without code

    return parse(source.text, source.kind)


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
        self._types: dict[str, str] = {}

    @cached_property
    def line_count(self) -> int:
        return self.text.count("\n") + (not self.text.endswith("\n") and bool(self.text))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def syntax(self) -> FileTree:
        return _parse(self)

    @cached_property
    def _lexed(self) -> tuple[list[list[str]], dict[int, str]]:
        return tokens_by_line(self.text, self.kind)

    @property
    def tokens(self) -> list[list[str]]:
        """Of Java or Kotlin, by line and without comments."""
        return self._lexed[0]

    @cached_property
    def bare_lines(self) -> list[str]:
        """Of XML or a build file, with spaces in place of its comments."""
        pattern = _XML_COMMENT if self.kind in ("manifest", "resource") else _SCRIPT_COMMENT
        return re.sub(pattern, lambda found: found[1] or re.sub(".", " ", found[0]), self.text).split("\n")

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
    def code(self) -> str:
        """The text without comments and, in Java and Kotlin, without the contents of strings."""
        return mask(self.text, "xml" if self.kind in ("manifest", "resource") else self.kind)

    @cached_property
    def code_lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def offsets(self) -> list[int]:
        """Where each line starts, and where one more would."""
        return [0, *accumulate([len(line) + 1 for line in self.code_lines])]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    @cached_property
    def is_generated(self) -> bool:
        return self.is_code and is_generated(self.text)

    @cached_property
    def _outline(self) -> Outline | str:
        if not self.is_code:
            return ""
        long_lines = self.code_lines if max(map(len, self.code_lines)) > MAX_LINE else ()
        if any(len(line) - line.count("#") - line.count(" ") > MAX_LINE for line in long_lines):
            return f"has a line of over {MAX_LINE:,} characters of code"
        try:
            return Outline(self.code, self.kind)
        except UnparsableError as error:
            return str(error)

    @property
    def parse_problem(self) -> str:
        return self._outline if isinstance(self._outline, str) else ""

    def scopes_at(self, offset: int) -> tuple[Scope, ...]:
        """Innermost first."""
        return () if isinstance(self._outline, str) else self._outline.at(offset)

    def scopes_between(self, start: int, end: int) -> Iterable[Scope]:
        """Those that overlap these offsets, outer ones first."""
        return () if isinstance(self._outline, str) else self._outline.between(start, end)

    def functions_at(self, places: list[range]) -> list[Scope]:
        """The outermost functions that hold one of these ranges of lines, or the gap that an empty one marks."""
        found: list[Scope] = []
        for place in places:
            for scope in self.scopes_between(self.offsets[place.start], self.offsets[place.stop]):
                if scope.kind == "function" and not (found and scope.start < found[-1].end):
                    found.append(scope)
        return found

    @cached_property
    def class_names(self) -> dict[str, int]:
        """Where each class, interface and object of the file is declared; found without parsing."""
        return {found[1]: found.start(1) for found in reversed(list(_CLASS.finditer(self.code)))}

    def find_class(self, name: str) -> Scope | None:
        scopes = self.scopes_at(self.class_names[name]) if name in self.class_names else ()
        return scopes[0] if scopes and scopes[0].kind == "class" else None

    def scopes_of_line(self, line: int) -> tuple[Scope, ...]:
        text = self.code_lines[line]
        return self.scopes_at(self.offsets[line] + len(text) - len(text.lstrip()))

    @cached_property
    def package(self) -> str:
        found = _PACKAGE.search(self.code)
        return found[1] if found else ""

    @cached_property
    def imports(self) -> dict[str, str]:
        """Qualified names by the simple name that the code uses."""
        return {alias or name.rpartition(".")[2]: name for name, alias in _IMPORT.findall("\n" + self.code)}

    def type_of(self, variable: str) -> str:
        """The type in the variable's first declaration in this file ("Array" for `T[]`), or "" if none shows."""
        if variable not in self._types:
            self._types[variable] = self._declared_type(variable)
        return self._types[variable]

    def _declared_type(self, variable: str) -> str:
        code, end = self.code, 0
        for _ in range(_MENTIONS_TRIED):
            start = code.find(variable, end)
            end = start + len(variable)
            if start < 0:
                break
            if code[start - 1] not in " (" or code[end : end + 1].isalnum():
                continue
            if self.kind == "kotlin":
                if found := _TYPE_AFTER.match(code, end):
                    return found[1] or found[2] or found[3]
            elif code[end : end + 1] in " ;,)=" and (found := _TYPE_BEFORE.search(code, max(0, start - 80), start)):
                return "Array" if found[2] else found[1]
        return ""
