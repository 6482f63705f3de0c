"""Which definitions of a file hold a word, so that the others need not be lowered to look for a name."""

from collections.abc import Iterable

_SEPARATORS = bytes(code if chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256))
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "++", "--")
_MAX_SPACE = 80


def _words(text: str) -> list[bytes]:
    """Several times as quick as a pattern. A letter beyond ASCII splits a word, in a name as in the text."""
    return text.encode("ascii", "replace").translate(_SEPARATORS).split()


class Words:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._places: dict[bytes, list[int]] = {}
        for index, text in enumerate(self._texts):
            for word in set(_words(text)):
                self._places.setdefault(word, []).append(index)

    def naming(self, name: str) -> list[int]:
        if name.isascii() and name.isidentifier():
            return self._places.get(name.encode(), [])
        return [index for index, text in enumerate(self._texts) if name in text]

    def assigning(self, name: str) -> list[int]:
        """It errs towards yes."""
        return [index for index in self.naming(name) if _may_assign(self._texts[index], name)]


def _may_assign(text: str, name: str) -> bool:
    for after in text.split(name)[1:]:
        following = after[:_MAX_SPACE].lstrip("` \t\n")
        if following.startswith(_ASSIGNMENTS) and not following.startswith("=="):
            return True
    return f"++{name}" in text or f"--{name}" in text
