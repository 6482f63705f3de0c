"""Writing the file. The hook has that done in the background."""

import ast
import marshal
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from crashguard.bytecode import LEFT_OUT, LENGTH_BYTES, PACKAGE, PATH, Index, stamp_of
from crashguard.files import write_atomically


def write() -> None:
    index: Index = {}
    content = bytearray()
    for name, path in _modules():
        if stamp := stamp_of(str(path)):
            tree, start = ast.parse(path.read_bytes(), path), len(content)
            _drop_annotations(tree.body)
            content += marshal.dumps(compile(tree, path, "exec"))
            index[name] = str(path).removeprefix(PACKAGE), stamp, start, len(content)
    packed = marshal.dumps(index)
    write_atomically(PATH, len(packed).to_bytes(LENGTH_BYTES) + packed + content)


def _modules() -> Iterator[tuple[str, Path]]:
    for path in sorted(Path(PACKAGE).rglob("*.py")):
        name = ".".join(["crashguard", *path.relative_to(PACKAGE).with_suffix("").parts]).removesuffix(".__init__")
        if not name.startswith(LEFT_OUT):
            yield name, path


def _drop_annotations(statements: list[ast.stmt], is_record: bool = False) -> None:
    """They are a third of the code, and a `NamedTuple` works out its fields' though nothing reads them."""
    for node in statements:
        if isinstance(node, ast.FunctionDef):
            node.returns = None
            for argument in ast.iter_child_nodes(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            _drop_annotations(node.body)
        elif isinstance(node, ast.ClassDef):
            _drop_annotations(node.body, "NamedTuple" in map(ast.unparse, node.bases))
        elif is_record and isinstance(node, ast.AnnAssign):
            node.annotation = ast.copy_location(ast.Constant(None), node.annotation)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    write()
