"""A file's syntax tree, straight from the parser: the rewrites must not share the engine's mistakes."""

import zlib

from ast_grep_py import SgRoot

LANGUAGES = {"java": "java", "kt": "kotlin"}
CALLS = ("method_invocation", "object_creation_expression", "call_expression")


class File:
    def __init__(self, path, text, seed):
        self.path, self.text, self.seed, self.new_files = path, text, seed, {}
        self.is_java = path.endswith(".java")
        self.root = SgRoot(text, LANGUAGES[path.rpartition(".")[2]]).root()

    def all(self, *kinds):
        return [node for node in walk(self.root) if node.kind() in kinds]

    def number(self, text):
        return zlib.crc32(f"{text} {self.seed}".encode()) >> 8

    def edited(self, edits):
        """An edit within another is left out."""
        result, done = "", 0
        for start, end, text in sorted(edits):
            if start >= done:
                result, done = result + self.text[done:start] + text, end
        return result + self.text[done:]


def walk(node):
    yield node
    for child in node.children():
        yield from walk(child)


def parts(node):
    return [child for child in node.children() if child.is_named() and "comment" not in child.kind()]


def part(node, *kinds):
    return next((child for child in node.children() if child.kind() in kinds), None)


def around(node, *kinds):
    return next((outer for outer in node.ancestors() if outer.kind() in kinds), None)


def span(node):
    return node.range().start.index, node.range().end.index


def is_same(node, other):
    return other is not None and span(node) == span(other)


def replace(node, text):
    return *span(node), text


def insert(at, text):
    return at, at, text
