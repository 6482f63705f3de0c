import re

from rewrites.file import CALLS, around, insert, part, parts, replace, span, walk

FLIPPED = {"==": "==", "!=": "!=", "===": "===", "!==": "!==", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
COMPARISONS = ("binary_expression", "equality_expression", "comparison_expression")
_UNBROKEN = ("string_literal", "import_header", "package_header", "import_declaration", "package_declaration")


def flip_comparisons(file):
    for node in file.all(*COMPARISONS):
        left, operator, *_, right = node.children()
        order_matters = all(any(each.kind() in CALLS for each in walk(side)) for side in (left, right))
        assigns = any(each.kind() in ("assignment_expression", "update_expression") for each in walk(node))
        if operator.text() in FLIPPED and not order_matters and not assigns:
            yield replace(node, f"{right.text()} {FLIPPED[operator.text()]} {left.text()}")


def extract_constants(file):
    declared = {}
    for node in file.all(
        "string_literal", "decimal_integer_literal", "integer_literal", "field_access", "navigation_expression"
    ):
        if not (kind := _constant_type(file, node)):
            continue
        name = f"K{file.number(node.text())}"
        if not file.is_java:
            const = "" if node.text().startswith("R.") else "const "
            declared[insert(len(file.text), f"private {const}val {name} = {node.text()}\n")] = None
        elif (top := node.ancestors()[-2]).kind() in ("class_declaration", "interface_declaration"):
            start = span(top.field("body"))[0] + 1
            declared[insert(start, f"\nstatic final {kind} {name} = {node.text()};\n")] = None
            name = name if span(node)[0] >= start else f"{top.field('name').text()}.{name}"
        else:
            continue
        yield replace(node, name)
    yield from declared


def _constant_type(file, node):
    text, parent = node.text(), node.parent()
    if node.kind() == "string_literal":
        return None if any("interpol" in each.kind() for each in parts(node)) else "String"
    if re.fullmatch(r"R\.\w+\.\w+", text):
        return "int"
    # Kotlin does not widen an Int, and a larger number may be a time, which is a Long.
    is_int = file.is_java or (len(text) < 3 and parent.kind() in ("value_argument", "indexing_suffix", *COMPARISONS))
    return "int" if text.isdigit() and is_int and parent.kind() != "long_literal" else None


def wrap_lines(file):
    for token in file.all(".", "?.", "?:", "(", ",", "&&", "||", "=", "->", "{"):
        parent, (start, end) = token.parent(), span(token)
        if around(token, *_UNBROKEN) or file.number(token.kind() + parent.text()) % 4 == 0:
            continue
        if token.kind() not in (".", "?.", "?:"):
            if token.kind() != "(" or not part(parent, ")") or parts(parent):
                yield insert(end, "\n        ")
        elif parent.kind() in ("navigation_suffix", "elvis_expression", "method_invocation", "field_access"):
            yield insert(start, "\n        ")
