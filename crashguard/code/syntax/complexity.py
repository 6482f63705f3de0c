"""Cyclomatic complexity."""

from crashguard.code.syntax import tree as t

_BRANCHING = ("&&", "||", "?:")


def cyclomatic(body: t.Node | None) -> int:
    """One, and one more for each condition, loop, handler, `&&`, `||` and `?:`, also in its lambdas and classes."""
    return 1 + sum(map(decisions, t.walk(body)))


def decisions(node: t.Node) -> int:
    """Those that the node itself makes."""
    if type(node) is t.Operation:
        return len(node.operands) - 1 if node.operator in _BRANCHING else 0
    if type(node) is t.Choice:
        return sum(branch.condition is not None for branch in node.branches) if node.form != "default" else 0
    return len(node.catches) if type(node) is t.Try else int(type(node) is t.Loop)
