"""Valid Kotlin that the grammar refuses or misreads, respelt so that it does not. Every line keeps its number."""

import re

from crashguard.code.syntax.tokens import COMMENT, is_comment, is_word, token_pattern

_BRACKETS = r"\((?:[^()]++|\([^()]*+\))*+\)"
_HEADER = rf"(?:\s++|;|//.*+|{COMMENT}|@file:\s*(?:\[.*\]|[\w.]+(?:{_BRACKETS})?)|(?:package|import)\s[^\n;/]*+)*+"
_MODIFIER = rf"\s|//.*+|{COMMENT}|@[\w.]+(?:{_BRACKETS})?|private|internal|protected"
_CONSTRUCTOR = rf"(class \w+(?:<.*>)?)(\s(?:{_MODIFIER})*+constructor\()"
_CONTEXT_PARAMETERS = r"(?m)^([ \t]*(?:\w+ )*)context\((?:\w+:|[A-Z]).*?\)(?=\s+(?:@|(?:\w+ )*(?:fun|va[lr]) ))"
_MAY_START_WITH_BRACKET = r"\(\s*\n(?!\s*(?:[,(=&|{+:-]|>[ -]))"  # on reversed text, to search from a literal
_EXPECTS_MORE = frozenset("else do in is as by and or xor to until downTo if while for when fun".split())
_NEWER_THAN_THE_GRAMMAR = (
    (r"(?m)^([ \t]*(?:\w+ )*va[lr] \w+: .*\n[ \t]+)field\b(?= ?[:=])", r"\1private val field"),
    (r'\$\$+(?=")', ""),
    (r"(?m)^([ \t]*)\((\w+)\)(?=[?!.])", r"\1\2"),
    (r"@Composable(?= ?\()|@Suppress\(.*\);", ""),
)


def respell(text: str) -> str:
    """The declarations are put in a class, because outside one the grammar can take them for expressions."""
    if "constructor(" in text:
        text = re.sub(_CONSTRUCTOR, _on_one_line, text)
    if "context(" in text:
        text = re.sub(_CONTEXT_PARAMETERS, r"\1", text)
    if ">::" in text or "?::" in text:
        text = re.sub(r"(?<=\w)(?:<[\w.,*?<> ]{1,200}>\??|\?)::", "::", text)  # as in `List<A>::size`
    if re.search(_MAY_START_WITH_BRACKET, text[::-1]):
        text = _separate_statements(text)
    header = re.match(_HEADER, text)
    end = header.end() if header else 0
    return f"{text[:end]}class _ {{ {text[end:]}\n}}\n"


def respell_further(text: str) -> str:
    """For a file that is refused all the same."""
    for pattern, replacement in _NEWER_THAN_THE_GRAMMAR:
        text = re.sub(pattern, replacement, text)
    return text


def _on_one_line(header: re.Match[str]) -> str:
    """The grammar ends a class at its name if `constructor` follows on another line."""
    return " ".join([header[1], *re.sub(f"//.*|{COMMENT}", "", header[2]).split()]) + "\n" * header[2].count("\n")


def _separate_statements(text: str) -> str:
    """The grammar takes a line that starts with a bracket for the arguments of the line above."""
    pieces, done, end, previous, new_line, ended = [], 0, 0, "{", False, False
    opened: list[str] = []  # a brace, or the token before each open bracket
    for found in token_pattern("kotlin").finditer(text):
        token = found[0]
        if token == "\n" or is_comment(token):
            new_line = new_line or token == "\n"
            continue
        if token == "(" and new_line and ended and opened[-1:] == ["{"]:
            pieces.append(text[done:end])
            done = end
        ended = token[0] in "\"'" or token in ("!!", "++", "--") or (is_word(token) and token not in _EXPECTS_MORE)
        ended = ended or (token in ">?" and found.start() == end)  # the end of a type
        if token in "([{":
            opened.append("{" if token == "{" else f"{previous}(")
        elif token in ")]}" and opened:
            ended = opened.pop() not in ("if(", "while(", "for(")
        previous, end, new_line = token, found.end(), False
    return ";".join([*pieces, text[done:]])
