from rewrites.expressions import COMPARISONS
from rewrites.file import CALLS, around, insert, is_same, part, parts, replace, span

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_TESTS = ("equality_expression", "comparison_expression", "conjunction_expression", "disjunction_expression")
_LOOPS = ("for_statement", "enhanced_for_statement", "while_statement")
_NAMES = ("identifier", "simple_identifier", "this", "super", "this_expression", "super_expression")
_SELECTIONS = ("field_access", "navigation_expression")
# In each of these, the first part is always evaluated, and before the others.
_LEFT_FIRST = (
    *("expression_statement", "return_statement", "jump_expression", "if_statement", "if_expression"),
    *("parenthesized_expression", "binary_expression", "unary_expression", "ternary_expression", "array_access"),
    *("postfix_expression", "as_expression", "elvis_expression", "additive_expression", "indexing_expression"),
    *("instanceof_expression", "check_expression", *_TESTS, *_SELECTIONS),
)
_VALUES = (*CALLS, *_TESTS, "binary_expression", "cast_expression", "as_expression", "additive_expression")


def return_early(file):
    """And the other way round, where the example has the early return."""
    for node in file.all("if_statement", "if_expression"):
        block = node.parent()
        if part(node, "else") or not (leave := _way_out(block)):
            continue
        (condition, body), last = parts(node), parts(block)[-1]
        opposite = _negated(parts(condition)[0] if file.is_java else condition)
        inner = (body.text()[1:-1] if body.text().startswith("{") else body.text()).strip()
        if is_same(node, last):
            yield replace(node, f"if ({opposite}) {leave}\n{inner}\n")
        elif inner == leave:
            yield span(node)[0], span(last)[1], f"if ({opposite}) {{{file.text[span(node)[1] : span(last)[1]]}\n}}"


def _way_out(block):
    """Only a function without a result can end in an `if` without `else`."""
    owner = block.parent()
    if block.kind() == "block" and owner.kind() in _LOOPS:
        return "continue;"
    if block.kind() == "statements" and owner.parent().kind() in _LOOPS:
        return "continue"
    if block.kind() == "block" and owner.kind() in ("method_declaration", "lambda_expression"):
        return "return;"
    if block.kind() == "statements" and owner.kind() == "function_body":
        return "return"
    if block.kind() == "statements" and owner.parent().kind() == "annotated_lambda":
        callee = around(owner, "call_expression")
        while callee.kind() != "simple_identifier":
            callee = parts(callee)[0 if callee.kind() == "call_expression" else -1]
        return f"return@{callee.text()}"
    return None


def _negated(condition):
    if condition.kind() in COMPARISONS and (operator := condition.children()[1].text()) in _OPPOSITE:
        return f"{condition.children()[0].text()} {_OPPOSITE[operator]} {condition.children()[-1].text()}"
    return f"!({condition.text()})"


def extract_locals(file):
    """Takes from each statement a value that it evaluates before anything else that has an effect."""
    for statement in (each for block in file.all("block", "statements") for each in parts(block)):
        values = [node for node in _evaluated_first(statement) if _is_value(node, statement)]
        if values:
            value = values[file.number(statement.text()) % len(values)]
            twins = [each for each in statement.prev_all() if each.text() == statement.text()]
            name = f"held{file.number(statement.text())}{'x' * len(twins)}"
            is_enclosed = not file.is_java and value.parent().kind() == "parenthesized_expression"
            place = value.parent() if is_enclosed else value
            is_like_call = statement.text().startswith("(") and span(place)[0] > span(statement)[0]
            end = ";" if file.is_java or is_like_call else ""
            yield insert(span(statement)[0], f"{'var' if file.is_java else 'val'} {name} = {value.text()}{end}\n")
            yield replace(place, name)


def _evaluated_first(node):
    while node := _first_part(node):
        yield node


def _first_part(node):
    kind, inner = node.kind(), parts(node)
    if kind in CALLS:
        receiver, arguments = _receiver_and_arguments(node)
        if receiver and (not _is_inert(receiver) or not arguments or "?." in node.text()):
            return receiver
        return next((each for each in arguments if not _is_inert(each)), receiver)
    if kind == "local_variable_declaration":
        return node.field("declarator").field("value")
    if kind in ("cast_expression", "enhanced_for_statement"):
        return node.field("value")
    if kind == "property_declaration":
        return inner[-1] if part(node, "=") else None
    if kind in ("assignment", "assignment_expression"):
        return inner[-1] if inner[0].text().isidentifier() else None
    return inner[0] if kind in _LEFT_FIRST and inner else None


def _receiver_and_arguments(call):
    if call.kind() != "call_expression":
        return call.field("object"), parts(call.field("arguments"))
    callee, suffix = parts(call)[0], parts(call)[-1]
    if callee.kind() == "call_expression":  # with both arguments and a trailing lambda
        return _receiver_and_arguments(callee)
    listed = part(suffix, "value_arguments")
    arguments = [each.children()[-1] for each in parts(listed)] if listed else []
    return parts(callee)[0] if callee.kind() == "navigation_expression" else None, arguments


def _is_inert(node):
    if node.kind() in _SELECTIONS:
        return node.text()[0].isupper() and "(" not in node.text()
    return node.kind() in _NAMES or node.kind().endswith("literal") or node.kind() in ("true", "false")


def _is_value(node, statement):
    parent = node.parent()
    if parent.kind() == "expression_statement" or (statement.kind().endswith("declaration") and _is_whole(parent)):
        return False  # it may have no result, or take its type from the declaration
    if node.kind() in ("simple_identifier", "navigation_expression"):  # a property, and neither a package nor a class
        is_used = parent.kind() not in _SELECTIONS or parent.parent().kind() == "call_expression"
        return is_used and node.text().rpartition(".")[2][0].islower() and "::" not in parent.text()
    return node.kind() in _VALUES and " instanceof " not in node.text()


def _is_whole(parent):
    return parent.kind() in ("variable_declarator", "property_declaration")
