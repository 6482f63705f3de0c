"""Which members of a Java file may give null. It errs towards yes.

It goes by tokens, since lowering every body would cost more than the rest of the file's summary.
"""

from functools import lru_cache

from crashguard.code.syntax.tokens import code_tokens, is_word
from crashguard.code.syntax.tree import FileTree
from crashguard.symbols import PRIMITIVES

_MAY_MISS = ("Map", "Sparse", "Cache")  # in the name of a class whose `get` gives null for an unknown key
_KEPT = 4096  # most functions are the same in the next version of their file


def near_null(file: FileTree) -> set[str]:
    found, returned = {"null"}, []
    has_map = any(_may_miss(each.name) for each in file.imports)
    for _, definition in file.all_definitions:
        member, text = definition.member, definition.at.text()
        if "null" in text:
            found |= _set_to_null(text)
        has_map = has_map or (_may_miss(text) and any(map(_may_miss, filter(is_word, code_tokens(text, "java")))))
        if member.type and member.type.nullable:
            found.add(member.name)
        elif member.type and member.parameters is not None and member.type.name not in (*PRIMITIVES, "void"):
            returned.append((member.name, _returned_words(text)))
    found.update(["get"] * has_map)
    for _ in range(2):
        found.update([name for name, words in returned if not found.isdisjoint(words)])
    return found


def _may_miss(text: str) -> bool:
    return any(part in text for part in _MAY_MISS)


@lru_cache(_KEPT)
def _set_to_null(code: str) -> set[str]:
    tokens = code_tokens(code, "java")
    return {tokens[place - 2] for place, token in enumerate(tokens) if token == "null" and tokens[place - 1] == "="}


@lru_cache(_KEPT)
def _returned_words(function: str) -> set[str]:
    """With those that a returned variable is given."""
    tokens = [*code_tokens(function, "java"), ";"]

    def rest_of_statement(place: int) -> list[str]:
        return tokens[place + 1 : tokens.index(";", place)]

    results = [rest_of_statement(place) for place, token in enumerate(tokens) if token == "return"]
    names = {result[0] for result in results if len(result) == 1}
    results += [
        rest_of_statement(place) for place, token in enumerate(tokens) if token == "=" and tokens[place - 1] in names
    ]
    return {token for result in results for token in result}
