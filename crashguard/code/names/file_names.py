"""What the names of types mean in one file."""

from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

from crashguard.code.names.generics import BOXES
from crashguard.code.names.summary import Row, Summary
from crashguard.facts import platform
from crashguard.symbols import ARRAY, Annotation, Class, Member, Parameter, Type

if TYPE_CHECKING:
    from crashguard.code.names.program import Program

KOTLIN_PACKAGES = (
    *("kotlin", "kotlin.collections", "kotlin.text", "kotlin.io", "kotlin.ranges", "kotlin.sequences"),
    *("kotlin.comparisons", "kotlin.jvm", "kotlin.annotation"),
)
_COLLECTIONS = ("List", "Set", "Map", "Collection", "Iterator", "ListIterator")
_MAPPED = {
    **{name.title(): name for name in BOXES},
    **{prefix + name: f"java.util.{name}" for name in _COLLECTIONS for prefix in ("", "Mutable")},
    **{name: f"java.lang.{name}" for name in ("String", "CharSequence", "Throwable", "Number", "Comparable", "Enum")},
    **dict.fromkeys(("Iterable", "MutableIterable"), "java.lang.Iterable"),
    "Any": "java.lang.Object",
    "Unit": "void",
    "Nothing": "kotlin.Nothing",
    "Array": ARRAY,
}
_ARRAYS = {f"{name.title()}Array": (Type(name, (), False),) for name in BOXES}
_AS_THEY_ARE = frozenset([*BOXES, "void", "?", ARRAY, "kotlin.Function", "kotlin.ExtensionFunction"])
_LIKELIEST_PACKAGES = ("androidx.", "android.", "java.util.", "java.io.", "java.", "kotlinx.", "com.google.")


@cache
def _always_imported(name: str, is_kotlin: bool) -> str | None:
    packages = (*(KOTLIN_PACKAGES if is_kotlin else ()), "java.lang")
    return next((f"{package}.{name}" for package in packages if platform.find_class(f"{package}.{name}")), None)


class FileNames:
    def __init__(self, program: Program, path: str, summary: Summary) -> None:
        self.program, self.path, self.summary = program, path, summary
        self.is_kotlin = path.endswith(".kt")
        self.prefix = f"{summary.package}." if summary.package else ""
        self.imports = summary.imports
        self.wildcards = self.imports.get("*", [])
        self._types: dict[tuple[str, str, bool | None], Type] = {}
        self._classes: dict[tuple[str, str], str | None] = {}
        self._variables: dict[str, list[str]] = {}

    def find_class(self, written: str, owner: str) -> str | None:
        """The qualified name. That of an imported class is known even where nothing else about it is."""
        key = (written, owner)
        if key not in self._classes:
            self._classes[key] = None
            first, *rest = written.split(".")
            found = self._simple(first, owner)
            for name in rest if found else ():
                found = self.program.nested_class(found or "", name) or f"{found}.{name}"
            if not found and rest and first[:1].islower():
                found = written
            self._classes[key] = found and self.program.canonical(found)
        return self._classes[key]

    def _simple(self, name: str, owner: str) -> str | None:
        program, outers = self.program, self.outer_classes(owner)
        for outer in outers:
            for nested in (f"{outer}.{name}", f"{outer}.Companion.{name}"):
                if nested[len(self.prefix) :] in self.summary.classes or nested in program.local_classes:
                    return nested
        if name in self.imports:
            return self.imports[name][0]
        if name in self.summary.classes:
            return self.prefix + name
        if name[:1].islower():
            return None
        if program.has_file_for(self.summary.package, name) or program.find_class(self.prefix + name, near=self.path):
            return self.prefix + name
        if name.endswith("Kt") and program.files.code_named(name[:-2]):  # Java's name for a Kotlin file
            return self.prefix + name
        if self.is_kotlin and name in _MAPPED:
            return _MAPPED[name]
        for outer in outers:
            if inherited := program.nested_class(outer, name):
                return inherited
        imported = next((f"{p}.{name}" for p in self.wildcards if program.find_class(f"{p}.{name}")), None)
        return imported or _always_imported(name, self.is_kotlin) or self._unimported(outers, name)

    def _unimported(self, outers: list[str], name: str) -> str | None:
        """A class whose import is still to be written. Nothing in the app or in a library can have the name."""
        if name in ("R", "BuildConfig") or not self.knows_all_imports():
            return None
        inherited = (ancestor for outer in outers for ancestor in self.program.ancestors(outer) if ancestor[:1] != "?")
        if not all(map(self.program.find_class, inherited)):
            return None
        found = platform.classes_named(name)
        rare = ("android.icu.", "androidx.compose.ui.graphics." if self.is_kotlin else "androidx.compose.")
        found = tuple(each for each in found if not each.startswith(rare)) or found
        return next((each for start in _LIKELIEST_PACKAGES for each in sorted(found) if each.startswith(start)), None)

    def knows_all_imports(self) -> bool:
        return all(platform.has_all_of(name) or platform.find_class(name) for name in self.wildcards)

    def outer_classes(self, owner: str) -> list[str]:
        """The class and those around it, innermost first."""
        found = []
        while len(owner) > len(self.prefix):
            found.append(owner)
            owner = owner.rpartition(".")[0]
        return found

    def qualify(self, written: Row, owner: str, variables: Collection[str] = ()) -> Type:
        """A type that cannot be found keeps its name, behind a question mark."""
        name, arguments, nullable = written
        if not arguments and name not in variables and (known := self._types.get((name, owner, nullable))):
            return known
        known = self._qualify(name, arguments, nullable, owner, variables)
        if not arguments and name not in variables and known.name[:1] != "?":
            self._types[name, owner, nullable] = known
        return known

    def _qualify(
        self, name: str, arguments: Row, nullable: bool | None, owner: str, variables: Collection[str]
    ) -> Type:
        arguments = tuple([self.qualify(argument, owner, variables) for argument in arguments]) if arguments else ()
        if name in variables or name in _AS_THEY_ARE:
            return Type(name, arguments, nullable)
        if self.is_kotlin and name in _ARRAYS:
            return Type(ARRAY, _ARRAYS[name], nullable)
        found = self.find_class(name, owner)
        if self.is_kotlin and (alias := self.program.alias(found or self.prefix + name, self.path)):
            return Type(alias.name, alias.arguments or arguments, nullable or alias.nullable)
        return Type(found or f"?{name}", arguments, nullable)

    def read_class(self, name: str, row: Row) -> Class:
        _, kind, supertypes, parameters, modifiers, annotations, _ = row
        outer = name.rpartition(".")[0]
        variables = [*(parameter[0] for parameter in parameters), *self.variables(outer)]
        implicit = "java.lang.Enum" if kind == "enum" else "java.lang.Object"
        return Class(
            name,
            kind,
            (*(self.qualify(supertype, outer, variables) for supertype in supertypes), Type(implicit)),
            self._parameters(parameters, outer, variables),
            frozenset(modifiers),
            tuple([Annotation(annotation[0]) for annotation in annotations]),
        )

    def variables(self, owner: str) -> list[str]:
        """The type variables of the class and of those around it."""
        if owner not in self._variables:
            rows = (self.summary.classes.get(outer[len(self.prefix) :]) for outer in self.outer_classes(owner))
            self._variables[owner] = [parameter[0] for row in rows if row for parameter in row[3]]
        return self._variables[owner]

    def read_member(self, owner: str, row: Row, key: int) -> Member:
        _, name, result, parameters, modifiers, type_parameters, receiver, value, throws, annotations, _, _ = row
        variables = [parameter[0] for parameter in type_parameters] + self.variables(owner)
        return Member(
            owner,
            name,
            result and self.qualify(result, owner, variables),
            parameters if parameters is None else self._parameters(parameters, owner, variables),
            frozenset(modifiers),
            self._parameters(type_parameters, owner, variables),
            receiver and self.qualify(receiver, owner, variables),
            value,
            tuple([self.find_class(thrown, owner) or thrown for thrown in throws]),
            tuple([Annotation(annotation[0]) for annotation in annotations]),
            0,
            key,
        )

    def _parameters(self, rows: Row, owner: str, variables: list[str]) -> tuple[Parameter, ...]:
        return tuple([Parameter(row[0], self.qualify(row[1], owner, variables), row[2], row[3]) for row in rows])
