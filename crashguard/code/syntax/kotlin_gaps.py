"""Valid Kotlin that the grammar refuses or misreads, respelt so that it does not. Every line keeps its number."""

import re

from crashguard.code.syntax.tokens import COMMENT, is_comment, is_word, token_pattern

_BRACKETS = r"\((?:[^()]++|\([^()]*+\))*+\)"
_HEADER = rf"(?:\s++|;|//.*+|{COMMENT}|@file:\s*(?:\[.*\]|[\w.]+(?:{_BRACKETS})?)|(?:package|import)\s[^\n;/]*+)*+"
_MODIFIER = rf"\s|//.*+|{COMMENT}|@[\w.]+(?:{_BRACKETS})?|private|internal|protected"
_CONSTRUCTOR = rf"(class \w+(?: ?<.*>)?)(\s(?:{_MODIFIER})*+(?:constructor)?\()"
_CONTEXT_PARAMETERS = r"(?m)^([ \t]*(?:\w+ )*)context\((?:\w+:|[A-Z]).*?\)(?=\s+(?:@|(?:\w+ )*(?:fun|va[lr]) ))"
_BEFORE_BRACKET = r"(?m)^([ \t]*+(?!//)\S.*+)(?=\n(?:[ \t]*+(?://.*+)?\n){0,20}+[ \t]*+\()"
_EXPECTS_MORE = frozenset("else do in is as by and or xor to until downTo if while for when fun".split())
_BARE_LOOP = r"((?:for|while) \([^{/\n]*+(?:\n\2[ \t][^{/\n]*+)*+)$"  # with its body, and without braces or comments
_REFUSED = (
    (r"(?m)^([ \t]*(?:\w+ )*va[lr] \w+: .*\n[ \t]+)field\b(?= ?[:=])", r"\1private val field"),
    (r'\$\$+(?=")', ""),
    (rf"(?m)^(([ \t]*+)\S.*-> ){_BARE_LOOP}", r"\1{ \3 }"),
    (rf"(?m)^((?:.*->|.*\bif \(.*\))[ \t]*+\n([ \t]*+)){_BARE_LOOP}", r"\1{ \3 }"),
    (r"(?m)^([ \t]*)\((\w+)\)(?=[?!.])", r"\1\2"),
    (r"@Composable(?= ?\()|@Suppress\(.*\);", ""),
)


def respell(text: str) -> str:
    """The declarations are put in a class, because outside one the grammar can take them for expressions."""
    starts_with_bracket = re.search(r"\n[ \t]*+\(", text)
    if starts_with_bracket or "constructor(" in text:
        text = re.sub(_CONSTRUCTOR, _on_one_line, text)
    if "context(" in text:
        text = re.sub(_CONTEXT_PARAMETERS, r"\1", text)
    if "@Composable (" in text:  # so common that it is not left to a second attempt
        text = re.sub(r"@Composable(?= \([^()\n]*+\) ?->)", "", text)
    if " value:" in text:
        text = re.sub(r"(@\w+ )value:", r"\1`value`:", text)
    if ">::" in text or "?::" in text:
        text = re.sub(r"(?<=\w)(?:<[\w.,*?<> ]{1,200}>\??|\?)::", "::", text)  # as in `List<A>::size`
    if starts_with_bracket:
        text = re.sub(_BEFORE_BRACKET, _end_statement, text)
    header = re.match(_HEADER, text)
    end = header.end() if header else 0
    return f"{text[:end]}class _ {{ {text[end:]}\n}}\n"


def respell_further(text: str) -> str:
    """For a file that is refused all the same."""
    for pattern, replacement in _REFUSED:
        text = re.sub(pattern, replacement, text)
    return text


def _on_one_line(header: re.Match[str]) -> str:
    """The grammar ends a class at its name if its constructor follows on another line."""
    return " ".join([header[1], *re.sub(f"//.*|{COMMENT}", "", header[2]).split()]) + "\n" * header[2].count("\n")


def _end_statement(line: re.Match[str]) -> str:
    """The grammar takes a line that starts with a bracket for the arguments of the line above, which this is."""
    tokens = [token for token in token_pattern("kotlin").finditer(line[1]) if not is_comment(token[0])]
    if not tokens or tokens[0][0] == "*" or line[1].count('"""') % 2:  # within a comment or a string
        return line[0]
    last, opened, opener = tokens[-1], list[str](), ""
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if token[0] == "(":
            opened.append(previous[0] if previous else "")
        elif token[0] == ")":
            opener = opened.pop() if opened else ""
    ends_type = last[0] in ">?" and len(tokens) > 1 and tokens[-2].end() == last.start()
    ends_word = is_word(last[0]) and last[0] not in _EXPECTS_MORE
    ends_call = last[0] == ")" and opener not in ("if", "while", "for")
    if opened or not (ends_type or ends_word or ends_call or last[0][0] in "\"']}" or last[0] in ("!!", "++", "--")):
        return line[0]
    return f"{line[0][: last.end()]};{line[0][last.end() :]}"
