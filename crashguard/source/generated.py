"""Whether a generator wrote a file of Java or Kotlin. Anyone can write the header, so errors are looked for anyway."""

import re

_HEAD = 6000
_HEADER = r"(?s)\s*+(?:(?://[^\n]*+|/\*.*?\*/)\s*+)++(?=package\b|import\b|@file:)"
_SAYS_SO = (
    r"(?im)^\W*(?:(?:this|the) (?:\w+ ){1,2}(?:is|was|has been) |code |do not (?:edit|modify)\W+)?"
    r"(?:auto(?:matically)?[- ]?)?generated\b"
)
_ANNOTATED_CLASS = (
    r"(?m)^@(?:\w+\.)*Generated\([^)]+\)\s+(?:@\w+(?:\([^)]*\))?\s+|[a-z]+ )*?(?:class|interface|object) "
)


def is_generated(text: str) -> bool:
    """By the comments above its package, or by an annotation that names the generator of its first class."""
    head = text[:_HEAD]
    if "generated" not in head.lower():
        return False
    header = re.match(_HEADER, head)
    if header and re.search(_SAYS_SO, header[0]) and re.search(r"(?i)do not (?:edit|modify)", header[0]):
        return True
    annotated = re.search(_ANNOTATED_CLASS, head)
    return annotated is not None and not re.search(r'"""|\{', head[: annotated.start()])
