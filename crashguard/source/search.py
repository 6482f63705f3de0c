"""Whether a file holds what a search of the whole app is after."""

import re
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from typing import NamedTuple

from crashguard.git.objects import BlobReader
from crashguard.git.repository import GitError, encode
from crashguard.source.file import Source

_MAX_FILES = 12_000  # whose words are kept, at some 2 kB each
_MAX_WORDS = 200  # with more, git takes longer to search the files than we take to read them
_GIT_SEARCHES = 5  # they cost about what it does to learn the words of every file
_QUERIES_KEPT = 64
_SEPARATORS = bytes(code if code < 128 and (chr(code).isalnum() or chr(code) == "_") else 32 for code in range(256))


class Query(NamedTuple):
    words: tuple[str, ...]
    suffixes: tuple[str, ...]  # of the files
    whole: bool = False  # then only whole words count, also in comments; otherwise any text on a line of code

    @property
    def is_long(self) -> bool:
        return len(self.words) > _MAX_WORDS


class Sieve:
    """One query, with its answer for each blob that it has met."""

    def __init__(self, query: Query, words_of: Callable[[str], bytes]) -> None:
        self._query, self._words_of, edge = query, words_of, b" " * query.whole
        self._pieces = [[edge + piece + edge for piece in _split(encode(word))] for word in query.words]
        self.may_pass = cache(self._may_pass)
        self._passed: dict[tuple[str, str], bool] = {}

    def _may_pass(self, blob: str) -> bool:
        try:
            holds = self._words_of(blob).__contains__
        except GitError:
            return True
        return any(all(map(holds, pieces)) for pieces in self._pieces)

    def passes(self, source: Source) -> bool:
        if (key := (source.blob, source.kind)) not in self._passed:
            lines = enumerate(source.lines) if self._pattern.search(source.text) else ()
            self._passed[key] = any(self._pattern.search(text) and source.holds_code(line) for line, text in lines)
        return self._passed[key]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self._query.words)))


class Searcher:
    """It keeps the words of each blob, so that only the few files which have the right ones are read again."""

    def __init__(self, blobs: BlobReader) -> None:
        words_of = lru_cache(_MAX_FILES)(lambda blob: b" %b " % b" ".join(set(_split(blobs.read(blob)))))
        self.sieve = lru_cache(_QUERIES_KEPT)(partial(Sieve, words_of=words_of))
        self._searches = count(1)

    def prefers_git(self, files: int) -> bool:
        """It is asked once for each search. One change needs a few, and a history thousands."""
        return next(self._searches) <= _GIT_SEARCHES or files > _MAX_FILES // 2


def _split(text: bytes) -> list[bytes]:
    return text.translate(_SEPARATORS).split()
