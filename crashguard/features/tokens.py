"""Words for how a line of code is written. The line model holds a weight for each."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from crashguard.code.syntax.tokens import is_word
from crashguard.source.paths import stem_of

MAX_TOKENS = 80  # of a line
CONTEXT_PREFIXES = (
    *("folder:", "file:", "role:", "inner:", "in:", "function:", "purpose:", "marked:", "callback:", "guard:"),
    *("extends:", "is:", "kind-of:"),
)
KEYWORDS = frozenset(
    "if else for while return val var fun new throw try catch case when is as in null this super private public "
    "protected static final override lateinit by class void true false instanceof switch it const".split()
)
_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_OPERATORS = {"!!": "bang", "?.": "safe", "?:": "elvis", "&&": "logic", "||": "logic", "s": "text"}
# By the shapes of two and of three tokens in a row.
_PAIRS = {
    **dict.fromkeys([("==", "null"), ("!=", "null")], "null_test"),
    **dict.fromkeys([("(", "null"), (",", "null")], "null_argument"),
    **dict.fromkeys([("/", "x"), ("/", "T"), ("/", "("), ("%", "x"), ("%", "T"), ("%", "(")], "divide"),
    ("=", "null"): "set_null",
    (")", "."): "chain",
    ("as", "?"): "safe_cast",
    ("T", "?"): "nullable",
}
_TRIPLES = {
    **dict.fromkeys([("T", ")", "x"), ("T", ")", "("), ("T", ")", "T")], "cast"),
    **dict.fromkeys([("x", "[", "x"), (")", "[", "x"), ("x", "[", "T")], "index"),
    ("[", "0", "]"): "literal_index",
}


def spelt(tokens: Sequence[str]) -> tuple[str, ...]:
    """The tokens without what their strings say."""
    return tuple(['""' if token[0] == '"' else token for token in tokens[:MAX_TOKENS]])


@lru_cache(maxsize=1 << 14)
def of_text(line: tuple[str, ...]) -> tuple[str, ...]:
    found = [f"op:{name}" for name in _operations(line)]
    for previous, token, following in zip(("", *line), line, (*line[1:], ""), strict=False):
        if is_word(token) and not token[0].isdigit():
            found += _of_name(
                token, "call" if following in ("(", "{") else "member" if previous[-1:] == "." else "name"
            )
    skeleton = [_shape(token) for token in line[:5] + line[-3:]]
    found += (f"start:{' '.join(skeleton[:2])}", f"form:{' '.join(skeleton[:5])}", f"end:{' '.join(skeleton[-3:])}")
    return tuple(dict.fromkeys(found))


def _operations(line: tuple[str, ...]) -> Iterator[str]:
    shapes = list(map(_shape, line))
    for index, shape in enumerate(shapes):
        pair, triple = tuple(shapes[index : index + 2]), tuple(shapes[index : index + 3])
        if name := _OPERATORS.get(shape) or _PAIRS.get(pair) or _TRIPLES.get(triple):  # type: ignore[arg-type]
            yield name
        elif line[index : index + 2] == ("-", "1"):
            yield "minus_one"
        elif line[index] == "get" and shapes[index + 1 : index + 4] == ["(", "0", ")"]:
            yield "literal_index"


@lru_cache(maxsize=1 << 15)
def _of_name(name: str, role: str) -> tuple[str, ...]:
    if name in KEYWORDS:
        return (f"key:{name}",)
    parts = parts_of(name)
    verb = [f"verb:{parts[0]}"] if role == "call" and parts else []
    return (f"{role}:{name}", *verb, *(f"part:{part}" for part in parts))


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in _PART.findall(name)]


@lru_cache(maxsize=1 << 15)
def _shape(token: str) -> str:
    if token in KEYWORDS or not (is_word(token) or token[0] in "\"'"):
        return token
    return "s" if token[0] in "\"'" else "0" if token[0].isdigit() else "T" if token[0].isupper() else "x"


def of_neighbours(lines: list[list[str]], row: int) -> tuple[str, str]:
    """How the line above and the line below start and end."""
    above, below = lines[row - 1] if row else [], lines[row + 1] if row + 1 < len(lines) else []
    return f"above:{_outline(above)}", f"below:{_outline(below)}"


def _outline(line: list[str]) -> str:
    return " ".join(map(_shape, spelt(line[:1] + line[1:][-1:])))


def of_origins(imports: dict[str, list[str]], package: str, names: list[str]) -> list[str]:
    """Whose classes and functions the line uses: the platform's, a library's or the app's own."""
    own = package.split(".")[:2]
    packages = (imports[name][0].split(".")[:-1][:3] for name in names if name in imports)
    return list(dict.fromkeys("api:own" if parts[:2] == own else f"api:{'.'.join(parts)}" for parts in packages))


def of_file(path: str) -> list[str]:
    folders = path.split("/")[-3:-1]
    stem = parts_of(stem_of(path))
    return [
        *(f"folder:{name}" for name in folders),
        *(f"file:{part}" for part in stem),
        *(f"role:{p}" for p in stem[-1:]),
    ]
