"""What a line of a diff says, from its tokens. Such a line comes without its file, so it has no tree."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise

from crashguard.code.syntax.tokens import is_comment, token_pattern

_MAX_LINE = 500
_LINES_KEPT = 20_000
_MIN_NAME = 4
_MODIFIERS = frozenset(["final", "private", "public", "protected", "internal", "static"])
_ANNOTATIONS = frozenset(["NonNull", "NotNull", "Nullable", "Override"])
_NOISE = _MODIFIERS | _ANNOTATIONS | {"new", "@", ";", "{", "}"}
_TYPES = frozenset(["void", "int", "long", "float", "double", "boolean"])
_DECLARING = _TYPES | {"class", "interface", "enum", "object", "fun", "val", "var"}
_KEYWORDS = _MODIFIERS | frozenset(
    "val var fun new void override int boolean this string String null return true false else".split()
)
_CHECKS = frozenset(["if", "?.", "?:", "?", "when", "takeIf", "instanceof", "is", "getOrNull", "firstOrNull"])
_CATCHES = frozenset(["catch", "runCatching", "return"])
_NOT_CODE = frozenset(["*", "import", "package"])  # as a line's first token; the star goes on with a comment


@lru_cache(maxsize=_LINES_KEPT)
def tokens_of(line: bytes) -> Sequence[str]:
    """Without comments. Every line is read as Kotlin, so that it reads the same in whichever file it is moved to."""
    text = line[:_MAX_LINE].decode("utf-8", "replace")
    tokens = token_pattern("kotlin").findall(text.strip())
    return [token for token in tokens if not is_comment(token)] if "/" in text else tokens


def key_of(line: bytes) -> str:
    """What is left of a line without its layout, comments and modifiers."""
    return "".join([token for token in tokens_of(line) if token not in _NOISE]).replace("this.", "")


def names_of(lines: Iterable[bytes]) -> set[str]:
    """Those long enough to tell something, also from within strings, and not from imports."""
    tokens = set[str]().union(*[line for line in map(tokens_of, lines) if line and line[0] not in _NOT_CODE])
    return {word for word in _words(tokens) if len(word) >= _MIN_NAME} - _KEYWORDS


def names_among(line: bytes, names: set[str]) -> set[str]:
    return names & names_of([line]) if any(name.encode() in line for name in names) else set()


def checks_in(lines: Iterable[bytes], names: Set[str]) -> int:
    """Tests of one of these names, handlers and early returns."""
    return sum(
        token in _CATCHES or (token in _CHECKS and not names.isdisjoint(tokens))
        for tokens in map(tokens_of, lines)
        for token in tokens
    )


def gist_of(line: bytes) -> str:
    """The names in a line, spelt alike in Java and Kotlin."""
    words = {_property(word).lower() for word in _words(tokens_of(line)) if len(word) > 2}
    return " ".join(sorted(words - _KEYWORDS))


def declares(text: bytes, name: str) -> bool:
    """Whether in one of these lines the name follows a type, or a word such as `class` or `val`."""
    wanted, end = name.encode(), 0
    while (start := text.find(wanted, end)) >= 0:
        end = text.find(b"\n", start) + 1 or len(text)
        for before, token in pairwise(tokens_of(text[text.rfind(b"\n", 0, start) + 1 : end].rstrip(b"\n"))):
            if token == name and (before in _DECLARING or before in ">]" or before[0].isupper()):
                return True
    return False


def _words(tokens: Iterable[str]) -> Iterator[str]:
    for token in tokens:
        if token.isidentifier():
            yield token
        elif token[0] == '"':
            within = token.replace('"', " ").replace("/", " ")  # nothing in a string starts a comment
            yield from filter(str.isidentifier, token_pattern("kotlin").findall(within))


def _property(name: str) -> str:
    """`getTitle`, `setTitle` and `mTitle` all become Kotlin's `title`."""
    rests = (name.removeprefix(prefix) for prefix in ("get", "set", "m"))
    return next((rest for rest in rests if rest[:1].isupper()), name)
