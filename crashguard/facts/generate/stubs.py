"""Read Chaquopy's Python stubs: generics, parameters' names and their exact types.

A result that is a number is `int` or `float` here, unless its setter says more. Interfaces look like classes.
"""

import ast
import keyword
import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from crashguard.facts.generate.api import CONSTRUCTOR, OBJECT, STRING, VOID, Api, Entry, array_of, own_type
from crashguard.symbols import PRIMITIVES, Class, Member, Parameter, Type

_PLAIN = {
    **{f"java.j{name}": Type(name) for name in [*PRIMITIVES, "void"]},
    **{f"java.chaquopy.JavaArrayJ{name.title()}": array_of(Type(name)) for name in PRIMITIVES},
    "None": VOID,
    "str": STRING,
    "int": Type("int"),
    "float": Type("float"),
    "bool": Type("boolean"),
    "bytes": array_of(Type("byte")),
    "typing.Any": OBJECT,
    "typing.Type": Type("java.lang.Class"),
}
_WIDER = {"int": ("long", "short", "byte"), "float": ("double",)}
_HIDDEN = re.compile(r"[$-]|^_")


def read_stubs(wheel: Path) -> Api:
    api: Api = {}
    with ZipFile(wheel) as archive:
        for path in sorted(archive.namelist()):
            if path.endswith("/__init__.pyi"):
                package = path.removesuffix("/__init__.pyi").replace("-stubs", "").replace("/", ".")
                module = ast.parse(archive.read(path))
                api |= {entry.head.name: entry for entry in _Module(_unescaped(package), module).entries()}
    return api


def _unescaped(name: str) -> str:
    parts = name.split(".")
    reserved = [*keyword.kwlist, "exec", "print"]
    return ".".join(part[:-1] if part.endswith("_") and part[:-1] in reserved else part for part in parts)


class _Module:
    def __init__(self, package: str, module: ast.Module) -> None:
        self.package, self.module = package, module
        self.classes = {node.name for node in module.body if isinstance(node, ast.ClassDef)}

    def entries(self) -> Iterator[Entry]:
        return self._classes(self.package, self.module.body, {})

    def _classes(self, outer: str, body: list[ast.stmt], bounds: dict[str, Type]) -> Iterator[Entry]:
        bounds = bounds | self._bounds(body)
        for node in body:
            if isinstance(node, ast.ClassDef) and not _HIDDEN.search(node.name):
                head = self._head(f"{outer}.{node.name}", node, bounds)
                yield Entry(head, _widened(list(self._members(head, node.body))))
                yield from self._classes(head.name, node.body, bounds)

    def _bounds(self, body: list[ast.stmt]) -> dict[str, Type]:
        return {
            ast.unparse(node.targets[0]): self._type(node.value.keywords[0].value) if node.value.keywords else OBJECT
            for node in body
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
        }

    def _head(self, name: str, node: ast.ClassDef, bounds: dict[str, Type]) -> Class:
        bases = [self._type(base) for base in node.bases]
        variables = [each.name for base in bases if base.name == "typing.Generic" for each in base.arguments]
        bound_of = {_variable(key): bound for key, bound in bounds.items() if f"{node.name}__" in key}
        supertypes = tuple(base for base in bases if not base.name.startswith(("typing.", "builtins.")))
        names = {each.name for each in supertypes}
        kind = (
            "enum"
            if "java.lang.Enum" in names
            else "annotation"
            if "java.lang.annotation.Annotation" in names
            else "class"
        )
        return Class(name, kind, supertypes, tuple(Parameter(each, bound_of.get(each, OBJECT)) for each in variables))

    def _members(self, head: Class, body: list[ast.stmt]) -> Iterator[Member]:
        bounds = self._bounds(body)
        for node in body:
            if isinstance(node, ast.AnnAssign) and not _HIDDEN.search(name := ast.unparse(node.target)):
                kind = self._type(node.annotation)
                static = kind.name == "typing.ClassVar"
                modifiers = frozenset(["static"] if static else [])
                yield Member(head.name, _unescaped(name), kind.arguments[0] if static else kind, None, modifiers)
            elif isinstance(node, ast.FunctionDef) and (node.name == "__init__" or not _HIDDEN.search(node.name)):
                yield self._method(head, node, bounds)

    def _method(self, head: Class, node: ast.FunctionDef, bounds: dict[str, Type]) -> Member:
        static = any(isinstance(each, ast.Name) and each.id == "staticmethod" for each in node.decorator_list)
        listed = [*node.args.posonlyargs, *node.args.args, *filter(None, [node.args.vararg])][0 if static else 1 :]
        parameters = tuple(
            Parameter(
                re.sub(r"^arg\d+$|_$", "", each.arg), self._type(each.annotation), variadic=each is node.args.vararg
            )
            for each in listed
        )
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} if bounds else set()
        variables = tuple(
            Parameter(_variable(key), bound)
            for key, bound in bounds.items()
            if key in used and key.startswith(f"_{node.name}_")
        )
        name, result = (
            (CONSTRUCTOR, own_type(head)) if node.name == "__init__" else (node.name, self._type(node.returns))
        )
        return Member(
            head.name, _unescaped(name), result, parameters, frozenset(["static"] if static else []), variables
        )

    def _type(self, node: ast.expr | None) -> Type:
        if isinstance(node, ast.BinOp):
            return self._choice(node)
        if isinstance(node, ast.Subscript):
            listed = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            name, arguments = self._type(node.value).name, tuple(map(self._type, listed))
            if name == "java.chaquopy.JavaArray":
                return array_of(arguments[0])
            return Type(name, arguments)
        name = _dotted(node)
        if name.startswith("_"):
            return Type(_variable(name))
        return _PLAIN.get(name) or Type(
            _unescaped(f"{self.package}.{name}" if name.split(".")[0] in self.classes else name)
        )

    def _choice(self, node: ast.expr) -> Type:
        """Of the Python types that a Java type accepts, the Java one."""
        choices: list[ast.expr] = []
        while isinstance(node, ast.BinOp):
            choices.insert(0, node.right)
            node = node.left
        choices.insert(0, node)
        java = [each for each in choices if _dotted(each) not in ("None", "str", "int", "float", "bool", "bytes")]
        return self._type((java or choices)[0])


def _dotted(node: ast.expr | None) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return (
        node.id if isinstance(node, ast.Name) else str(node.value) if isinstance(node, ast.Constant) else "typing.Any"
    )


def _variable(name: str) -> str:
    return name.rpartition("__")[2]


def _widened(members: list[Member]) -> list[Member]:
    setters = {
        (each.name[3:], each.parameters[0].type.name)
        for each in members
        if each.name.startswith("set") and each.parameters
    }
    for place, member in enumerate(members):
        if member.type and member.name.startswith("get") and (member.name[3:], member.type.name) not in setters:
            for wider in _WIDER.get(member.type.name, ()):
                if (member.name[3:], wider) in setters:
                    members[place] = member._replace(type=Type(wider))
    return members
