"""Classes from which a change takes something that their users may depend on."""

from collections.abc import Iterator

from crashguard.code.syntax.tree import line_of
from crashguard.findings.context import Context
from crashguard.findings.rule import Place
from crashguard.symbols import Class


def classes_losing(context: Context, *marks: str) -> Iterator[tuple[str, Place]]:
    """Those that had one of these supertypes or annotations, by simple name."""
    for file in context.change.code_files:
        if file.deleted and file.after.text and any(mark in file.before.text for mark in marks):
            before = file.before.syntax.all_classes
            for name, tree in file.after.syntax.all_classes.items():
                if name in before and (_marks(before[name].symbol) - _marks(tree.symbol)) & set(marks):
                    yield tree.symbol.name, (file.path, line_of(tree.name_at))


def _marks(symbol: Class) -> set[str]:
    return {name.rpartition(".")[2] for name, *_ in (*symbol.supertypes, *symbol.annotations)}
