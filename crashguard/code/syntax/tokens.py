"""The tokens of Java and Kotlin, for what has no tree: a line of a diff, or a file that the grammar refuses."""

import re
from functools import cache

_CHARACTER = r"'(?:\\.[^'\n]{0,4}|[^'\\\n])'"
_OTHERS = (
    r"[^\W\d][\w$]*+|\d\w*+(?:\.\d\w*+)?|\n|[!=]==?|[<>+\-*/%&|^]=|&&|\|\||\+\+|--|->|::|\?[.:]|!!|\.\.<?|`[^`\n]*+`|\S"
)


def _comment(depth: int) -> str:
    nested = f"|{_comment(depth - 1)}" if depth else ""
    return rf"/\*(?:[^*/]++|\*(?!/){nested}|/)*+(?:\*/|\Z)"


COMMENT = _comment(2)  # Kotlin's nest


def _string(depth: int) -> str:
    inner = f"|{_string(depth - 1)}" if depth else ""
    template = rf"""\$\{{(?:[^{{}}"']++|{_CHARACTER}{inner}|\{{(?:[^{{}}"]++{inner})*+\}})*+\}}"""
    return rf'"(?:[^"\\$\n]++|\\.|{template}|\$)*+"?'


@cache
def token_pattern(language: str) -> re.Pattern[str]:
    """A comment, a string with its templates, and a line break are one token each."""
    if language == "java":
        literals = (_comment(0), r'"""(?:\\.|.)*?(?:"""|\Z)', r'"(?:[^"\\\n]++|\\.)*+"?')
    else:
        literals = (COMMENT, r'""".*?(?:"{3,}|\Z)', _string(1))
    return re.compile("|".join((r"//[^\n]*+", *literals, _CHARACTER, _OTHERS)), re.DOTALL)


@cache
def _spaced_pattern(language: str) -> re.Pattern[str]:
    """Twice as quick, since it does not try every kind of token at each space."""
    return re.compile(rf"[^\S\n]*+([A-Za-z_][\w$]*+|[(),;{{}}\n]|{token_pattern(language).pattern})", re.DOTALL)


def is_comment(token: str) -> bool:
    return token.startswith(("//", "/*"))


def is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] in "_`"


def code_tokens(text: str, language: str) -> list[str]:
    """Without comments and line breaks."""
    found = _spaced_pattern(language).findall(text + "\n")
    return [token for token in found if token != "\n" and (token[0] != "/" or not is_comment(token))]


def tokens_by_line(text: str, language: str) -> tuple[list[list[str]], dict[int, str]]:
    """The tokens of code that start on each line, and the comments by the line on which they end."""
    line: list[str] = []
    lines, comments = [line], dict[int, str]()
    for token in _spaced_pattern(language).findall(text + "\n"):
        if token == "\n":
            lines.append(line := [])
        elif token[0] not in '/"':
            line.append(token)
        else:
            if not (comment := is_comment(token)):
                line.append(token)
            for _ in range(token.count("\n")):
                lines.append(line := [])
            if comment:
                comments[len(lines) - 1] = comments.get(len(lines) - 1, "") + token
    return lines[: text.count("\n") + 1], comments
