"""A Gradle script, or the Groovy, Kotlin or Java of build logic, as statements and the blocks around them."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_SCRIPT_BYTES = 500_000
_MAX_STATEMENT = 20_000  # characters; statements are searched with patterns
_MAX_SCOPE = 60  # words
_TOKEN = re.compile(
    r"""[^"'/(){}\[\];\n]++|\n\s*+|//[^\n]*+|/\*.*?(?:\*/|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)"""
    r"""|"(?:[^"\\$\n]++|\\.|\$\{[^{}\n]{0,200}+\}|\$)*+"|'(?:[^'\\\n]++|\\.)*+'|.""",
    re.DOTALL,
)
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_WORD = re.compile(r"[A-Za-z_]\w*")
# How a block gets hold of its subject says nothing about it: `create("paid")`, `val paid by creating` and `paid`.
_PLUMBING = frozenset(
    {"create", "register", "maybeCreate", "getByName", "named", "val", "by", "creating", "getting", "apply", "with"}
)


class Statement(NamedTuple):
    scope: tuple[str, ...]  # the words that open the blocks around it, outermost first
    text: str  # on one line, without comments; what opens a block is a statement too
    path: str
    line: int  # from 0


def words(text: str) -> tuple[str, ...]:
    return tuple([word for word in _WORD.findall(text) if word not in _PLUMBING])


def unconditional(text: str) -> str:
    """Without the condition that it starts with, which names nothing that is configured."""
    return re.sub(r"^(?:else\s+)?if\s*\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)\s*", "", text)


def strings(text: str) -> list[str]:
    return [double or single for double, single in re.findall(r""""([^"]*)"|'([^']*)'""", text)]


def key_of(name: str) -> str:
    """What `sdk-target`, `sdk.target` and `sdkTarget` have in common."""
    return name.encode(errors="replace").translate(None, _PUNCTUATION).decode().lower()


@lru_cache(maxsize=2048)
def parse(path: str, text: str) -> tuple[Statement, ...]:
    statements: list[Statement] = []
    outer: list[tuple[tuple[str, ...], int]] = []
    scope: tuple[str, ...] = ()
    current, depth, line, first = "", 0, 0, 0
    tokens = _TOKEN.findall(text + "\n")
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        char = token[0]
        if char in "{};" or (char == "\n" and not depth and not _continues(current, following)):
            if head := current.strip()[:_MAX_STATEMENT]:
                statements.append(Statement(scope, head, path, first))
            if char == "{":
                outer.append((scope, depth))
                scope, depth = (scope + words(unconditional(head)))[:_MAX_SCOPE], 0
            elif char == "}" and outer:
                scope, depth = outer.pop()
            current = ""
        elif char == "\n":
            current += " "
        elif not token.startswith(("//", "/*")) and (current or not token.isspace()):
            depth = max(0, depth + (char in "([") - (char in ")]"))
            first = first if current else line
            current += token
        line += token.count("\n")
    return tuple(statements)


def _continues(statement: str, following: str) -> bool:
    return bool(statement) and (
        statement[-80:].rstrip().endswith((",", "=", ":", "+")) or following.startswith((".", "?", ":", "{"))
    )
