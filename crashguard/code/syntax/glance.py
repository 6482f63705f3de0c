"""A file's package and what it may declare at its top level, without parsing it: enough to know which file to parse."""

import re

from crashguard.code.syntax.tokens import is_comment, is_word, token_pattern

_DECLARED = r"\b(?:fun|va[lr]|class|object|interface|typealias)\s+(?!interface\b)(?:(\w+)(?![\w<.?])|(.*))"


def package_of(text: str, language: str) -> str:
    name, is_named, previous = "", False, ""
    for found in token_pattern(language).finditer(text):
        token = found[0]
        if not is_named:
            if token in ("import", "class", "fun") and previous not in ("::", "."):
                return ""
            is_named, previous = token == "package", token
        elif token == "." or (is_word(token) and name[-1:] in ("", ".")):
            name += token.strip("`")
        elif not (is_comment(token) or (token == "\n" and name[-1:] in ("", "."))):
            break
    return name


def kotlin_names(text: str) -> str:
    """With some that are no such names. What is indented is within a class or a function, unless everything is."""
    outermost = "\n".join([line for line in text.split("\n") if line and line[0] not in " \t"])
    found = re.findall(_DECLARED, outermost) or re.findall(_DECLARED, text)
    found += [(f"={name}", "") for name in re.findall(r"typealias\s+(\w+)", text)]
    return " ".join(
        dict.fromkeys(word for name, rest in found for word in ([name] if name else re.findall(r"\w+", rest)))
    )
