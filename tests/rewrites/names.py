import re
from typing import NamedTuple

from rewrites.file import around, is_same, part, parts, replace, span, walk

_BODIES = ("class_body", "enum_class_body", "interface_body", "enum_body")
_CLASSES = ("class_declaration", "object_declaration", "record_declaration")
_FUNCTIONS = (
    *("method_declaration", "constructor_declaration", "lambda_expression", "catch_clause", "record_declaration"),
    *("function_declaration", "secondary_constructor", "anonymous_function", "lambda_literal", "for_statement"),
)
_NOT_VARIABLES = ("scoped_identifier", "identifier", "element_value_pair", "annotation", "marker_annotation")


class Variable(NamedTuple):
    name: str
    at: tuple[int, int]
    scope: tuple[int, int]
    is_field: bool = False
    is_hidden: bool = True  # from other files, and from libraries that read fields by name


def rename_variables(file):
    names = file.all("identifier" if file.is_java else "simple_identifier", "interpolated_identifier")
    variables = [variable for node in names if (variable := _declared(node))]
    # Whose member or parameter these are takes types to tell.
    labels = {node.text() for node in names if _role(node) == "label"}
    members = {node.text() for node in names if _role(node) == "member"}
    for node in names:
        name, at, role = node.text(), span(node), _role(node)
        visible = [each for each in variables if each.name == name and each.scope[0] <= at[0] < each.scope[1]]
        visible = [each for each in visible if role == "variable" or (role == "field" and each.is_field)]
        meant = next((each for each in variables if each.at == at), None)
        meant = meant or max(visible, key=lambda each: each.scope[0], default=None)
        if meant and meant.is_hidden and name not in labels and not (meant.is_field and name in members):
            yield replace(node, f"v{file.number(name)}")


def _role(node):
    parent = node.parent()
    kind, is_first = parent.kind(), is_same(node, parent.children()[0])
    if kind == "navigation_suffix" or (kind == "field_access" and not is_first):
        receiver = parts(parent.parent() if kind == "navigation_suffix" else parent)[0]
        return "field" if re.fullmatch(r"(\w+\.)?this(@\w+)?", receiver.text()) else "member"
    if kind == "value_argument" and is_first and part(parent, "="):
        return "label"
    if kind == "call_expression":  # of a function, or of a variable that holds one
        return "label"
    if kind == "element_value_pair":
        return None if is_first else "variable"
    is_name = is_same(node, parent.field("name")) or (kind == "method_reference" and not is_first)
    return None if is_name or kind in (*_NOT_VARIABLES, "function_declaration") else "variable"


def _declared(node):
    parent, name, at = node.parent(), node.text(), span(node)
    kind, is_name = parent.kind(), is_same(node, parent.field("name"))
    if (kind == "variable_declarator" and is_name) or kind == "variable_declaration":
        declaration = parent.parent()
        if declaration.kind() == "multi_variable_declaration":
            declaration = declaration.parent()
        if declaration.kind() in ("lambda_parameters", "for_statement", "spread_parameter"):
            return Variable(name, at, (span(parent)[1], span(around(node, *_FUNCTIONS))[1]))
        home = declaration.parent()
        if home.kind() in (*_BODIES, "source_file"):
            return Variable(name, at, span(home), True, _is_hidden(declaration))
        return Variable(name, at, (span(parent if is_name else declaration)[1], span(home)[1]))
    if kind == "class_parameter" and is_same(node, part(parent, "simple_identifier")):
        return Variable(name, at, span(around(node, *_CLASSES)), True, _is_hidden(parent))
    if (kind == "enhanced_for_statement" and is_name) or kind == "catch_block":
        return Variable(name, at, span(parent))
    if kind in ("resource", "instanceof_expression") and is_name:
        return Variable(name, at, (at[1], span(around(node, "block"))[1]))
    is_lone = kind == "lambda_expression" and is_same(node, parent.field("parameters"))
    if is_lone or kind in ("formal_parameter", "catch_formal_parameter", "inferred_parameters", "parameter"):
        function = around(node, *_FUNCTIONS)
        return function and Variable(name, at, span(function), is_hidden=function.kind() != "record_declaration")
    return None


def _is_hidden(declaration):
    owner = around(declaration, *_CLASSES)
    modifiers = [found.text() if (found := each and part(each, "modifiers")) else "" for each in (declaration, owner)]
    return "private" in modifiers[0] and "@" not in "".join(modifiers)


def insert_base_classes(file):
    package = "".join(node.text().strip() for node in file.all("package_declaration", "package_header"))
    imports = [node.text().strip() for node in file.all("import_declaration", "import_header")]
    own = {node.text() for each in file.all("type_parameter") for node in walk(each)}
    own |= {
        part(each, "identifier", "type_identifier").text() for each in file.all(*_CLASSES) if around(each, *_BODIES)
    }
    own |= {part(each, "simple_identifier").text() for each in file.all("class_parameter")}
    own |= set(re.findall(r"private (?:const )?val (\w+)", file.text))
    for node in file.all("superclass", "constructor_invocation"):
        owner, base = node.parent() if file.is_java else node.parent().parent(), node.text().removeprefix("extends ")
        words = set(re.findall(r"\w+", base))
        if owner.kind() not in _CLASSES or words & own or re.search(r"\bsuper\([^)]", owner.text()):
            continue
        head = [package, *(line for line in imports if re.findall(r"[\w*]+", line)[-1] in {*words, "*"})]
        name = f"Layer{file.number(f'{head}{base}')}"
        body = (
            f"public abstract class {name} extends {base} {{ }}" if file.is_java else f"abstract class {name} : {base}"
        )
        file.new_files[re.sub(r"\w+(?=\.\w+$)", name, file.path)] = "\n".join([*head, body, ""])
        yield replace(node, f"extends {name}" if file.is_java else f"{name}()")
