"""The classes and members that the code of one version of an app can name: its own, and the platform's.

Files are found by their names and folders, and read when a question reaches them. So the cost follows the change, and
not the size of the app.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Protocol

from crashguard.code.names import view_binding
from crashguard.code.names.file_names import FileNames
from crashguard.code.names.generics import BOXES, UNBOXED, substitute
from crashguard.code.names.summary import Row, Summary, written_by_compiler
from crashguard.code.syntax.tree import CONSTRUCTOR, UNKNOWN, ClassTree, Definition, FileTree
from crashguard.facts import platform
from crashguard.symbols import Class, Member, Type

_MAX_ANCESTORS = 300
# What only the platform decides holds for every app.
_platform_ancestors: dict[str, dict[str, tuple[Type, ...]]] = {}
_platform_members: dict[tuple[str, str], tuple[Member, ...]] = {}
_platform_names: dict[str, list[tuple[str, frozenset[str]]]] = {}


@cache
def _names_in(owner: str) -> frozenset[str]:
    return frozenset(platform.member_names(owner))


class Files(Protocol):
    def code_named(self, stem: str) -> Sequence[str]:
        """The Java and Kotlin files of this name, the likeliest first."""

    def kotlin_in(self, package: str, near: str) -> Sequence[str]:
        """The Kotlin files in the folders where the package may be, and beside the file `near`."""

    def summary(self, path: str) -> Summary: ...

    def syntax(self, path: str) -> FileTree: ...

    def layout_views(self, name: str) -> Sequence[Mapping[str, str]]:
        """For each variant of a layout, the tag of the view with each id; under "" the root's."""


class Program:
    """Where several flavours declare a class, that of the file `preferred` counts."""

    def __init__(self, files: Files, preferred: str = "") -> None:
        self.files, self._preferred = files, preferred
        self.local_classes: dict[str, tuple[FileNames, ClassTree]] = {}
        self._names: dict[str, FileNames] = {}
        self._packages: dict[tuple[str, str], dict[str, list[str]]] = {}
        self._homes: dict[str, FileNames] = {}
        self._classes: dict[str, Class | None] = {}
        self._declared: dict[tuple[str, str], tuple[Member, ...]] = {}
        self._members: dict[tuple[str, str], tuple[Member, ...]] = {}
        self._ancestors: dict[str, dict[str, tuple[Type, ...]]] = {}
        self._sought: set[tuple[str, str]] = set()
        self._companions: dict[str, str] = {}
        self._aliases: dict[str, Type | None] = {}
        self._origins: list[tuple[FileNames, int | Definition]] = []
        self._read: dict[tuple[str, int], Member] = {}

    def names(self, path: str) -> FileNames:
        if path not in self._names:
            self._names[path] = FileNames(self, path, self.files.summary(path))
        return self._names[path]

    def adopt(self, path: str) -> bool:
        """Makes the file's own classes known, wherever it lies. False if another file has taken one of them."""
        names = self.names(path)
        own = [names.prefix + name for name in names.summary.classes]
        if any(self._homes.get(name, names) is not names for name in own):
            return False
        for name in own:
            if name not in self._homes:
                self._homes[name] = names
                self._classes.pop(name, None)
        return True

    def canonical(self, name: str) -> str:
        return found.name if (found := platform.find_class(name)) else name

    def find_class(self, name: str, near: str = "") -> Class | None:
        if found := self._classes.get(name) or platform.find_class(name):
            return found
        if name not in self._classes or (near and (name, near) not in self._sought):
            self._sought.add((name, near))
            self._classes[name] = None
            if home := self.home_of(name, near):
                self._classes[name] = home.read_class(name, home.summary.classes[name[len(home.prefix) :]])
            else:
                self._classes[name] = view_binding.find_class(self, name)
        return self._classes[name]

    def home_of(self, name: str, near: str = "") -> FileNames | None:
        """The file that declares one of the app's classes."""
        if name not in self._homes and name[:1] not in "?.":  # unresolved, or relative to an unknown package
            parts = name.split(".")
            # A part of the package may have a capital too.
            for first in [place for place, part in enumerate(parts) if not part[:1].islower()] or [len(parts) - 1]:
                package, inner = ".".join(parts[:first]), ".".join(parts[first:])
                for path in self._candidates(package, parts[first], near):
                    summary = self.files.summary(path)
                    if summary.package == package and inner in summary.classes:
                        return self._homes.setdefault(name, self.names(path))
        return self._homes.get(name)

    def has_file_for(self, package: str, name: str) -> bool:
        """Whether a Java file is named after the class, which spares parsing it just to know that it is there."""
        paths = (path for path in self.files.code_named(name) if path.endswith(".java"))
        return any(self.files.summary(path).package == package for path in paths)

    def _candidates(self, package: str, name: str, near: str) -> Iterable[str]:
        yield from filter(None, [self._preferred])
        yield from self.files.code_named(name)
        yield from self._kotlin_declaring(package, name, near)

    def _kotlin_declaring(self, package: str, name: str, near: str) -> list[str]:
        key = (package, near.rpartition("/")[0])
        if key not in self._packages:
            declared = self._packages[key] = {}
            for path in () if platform.has_package(package) else self.files.kotlin_in(package, near):
                summary = self.files.summary(path)
                for each in summary.names.split() if summary.package == package else ():
                    declared.setdefault(each, []).append(path)
        return self._packages[key].get(name, [])

    def alias(self, name: str, near: str) -> Type | None:
        if name not in self._aliases:
            self._aliases[name] = None
            package, _, simple = name.rpartition(".")
            is_class = platform.find_class(name) or self.has_file_for(package, simple)
            for path in () if is_class else self._kotlin_declaring(package, simple, near):
                summary = self.files.summary(path)
                if written := f"={simple}" in summary.names.split() and summary.aliases.get(simple):
                    self._aliases[name] = self.names(path).qualify(written, "")
        return self._aliases[name]

    def add_local(self, name: str, names: FileNames, tree: ClassTree) -> None:
        """A class that is declared within a function."""
        if name not in self.local_classes:
            self.local_classes[name] = names, tree
            self._classes[name] = names.read_class(name, tree.symbol)

    def nested_class(self, outer: str, name: str) -> str | None:
        """Its own or an inherited one."""
        for ancestor in self.ancestors(outer):
            nested, home = f"{ancestor}.{name}", self._homes.get(ancestor)
            if home and nested[len(home.prefix) :] in home.summary.classes:
                self._homes.setdefault(nested, home)
                return nested
            if nested in self.local_classes or (not home and platform.find_class(nested)):
                return nested
        return None

    def companion(self, owner: str) -> str:
        """Empty if it has none."""
        if owner not in self._companions:
            name = "Companion" if platform.find_class(f"{owner}.Companion") else ""
            if self.find_class(owner) and (home := self._homes.get(owner)) and home.is_kotlin:
                classes = (each.rpartition(".") for each, row in home.summary.classes.items() if "companion" in row[4])
                name = next((inner for outer, _, inner in classes if home.prefix + outer == owner), "")
            self._companions[owner] = (name and self.nested_class(owner, name)) or ""
        return self._companions[owner]

    def ancestors(self, name: str) -> dict[str, tuple[Type, ...]]:
        """The class and all its supertypes, nearest first, with their arguments in its own type variables."""
        if found := self._ancestors.get(name) or _platform_ancestors.get(name):
            return found
        known = self.find_class(name)
        if known is None:  # not kept: it may be just being read, as when a bound of its own names a class within it
            return {name: ()}
        found = {name: tuple([Type(parameter.name) for parameter in known.type_parameters])}
        # Entered first, so that a cycle of supertypes ends.
        (_platform_ancestors if platform.find_class(name) else self._ancestors)[name] = found
        for supertype in known.supertypes:
            bindings = self.bindings(supertype)
            for ancestor, arguments in list(self.ancestors(supertype.name).items())[:_MAX_ANCESTORS]:
                if ancestor not in found:
                    found[ancestor] = tuple([substitute(argument, bindings) for argument in arguments])
        if "java.lang.Object" in found:
            found["java.lang.Object"] = found.pop("java.lang.Object")
        return found

    def is_a(self, name: str, *supertypes: str) -> bool:
        ancestors = self.ancestors(BOXES.get(name, name))
        return name in supertypes or not ancestors.keys().isdisjoint(supertypes)

    def is_known(self, name: str) -> bool:
        """Whether nothing about the class is left to a library that we have no facts for."""
        return all(map(self.find_class, self.ancestors(name)))

    def bindings(self, known: Type) -> dict[str, Type | None]:
        declared = self.find_class(known.name)
        if not declared or not declared.type_parameters:
            return {}
        given: list[Type | None] = [*known.arguments, *[None] * len(declared.type_parameters)]
        return {parameter.name: argument for parameter, argument in zip(declared.type_parameters, given, strict=False)}

    def seen_as(self, known: Type, supertype: str) -> Type | None:
        """`ArrayList<String>`, seen as an `Iterable`, is `Iterable<String>`."""
        if known.name == supertype:
            return known
        if (arguments := self.ancestors(known.name).get(supertype)) is None:
            return None
        bindings = self.bindings(known) if arguments else {}
        return Type(supertype, tuple([substitute(argument, bindings) for argument in arguments]))

    def members(self, owner: str, name: str) -> tuple[Member, ...]:
        """With those that it inherits, the nearest first."""
        key = (owner, name)
        found = self._members.get(key)
        if found is None and (found := _platform_members.get(key)) is None:
            if known := platform.find_class(owner):
                owners = [each for each, names in self._platform_names(known.name) if name in names]
                found = _platform_members[key] = tuple([m for each in owners for m in platform.members(each, name)])
            else:
                found = self._members[key] = self.declared(owner, name)  # entered first, so that a cycle ends
                for supertype in declared.supertypes if (declared := self.find_class(owner)) else ():
                    if inherited := self.members(supertype.name, name):
                        found = tuple({id(m): m for m in (*found, *inherited)}.values()) if found else inherited
                self._members[key] = found
        return found

    def _platform_names(self, owner: str) -> list[tuple[str, frozenset[str]]]:
        if owner not in _platform_names:
            twin = BOXES.get(owner) or UNBOXED.get(owner)
            owners = dict.fromkeys([*self.ancestors(owner), *([twin] if twin else []), "java.lang.Object"])
            _platform_names[owner] = [(each, _names_in(each)) for each in owners]
        return _platform_names[owner]

    def declared(self, owner: str, name: str) -> tuple[Member, ...]:
        """By the class itself."""
        key = (owner, name)
        if key not in self._declared:
            self._declared[key] = self._read_declared(owner, name)
        return self._declared[key]

    def _read_declared(self, owner: str, name: str) -> tuple[Member, ...]:
        if platform.find_class(owner):
            return platform.members(owner, name)
        if local := self.local_classes.get(owner):
            names, tree = local
            written = [self.local_member(names, owner, each) for each in tree.definitions if each.member.name == name]
            return (*written, *(names.read_member(owner, m, 0) for m in written_by_compiler(tree) if m.name == name))
        if self.find_class(owner) is None:
            return ()
        if home := self._homes.get(owner):
            rows = home.summary.members(owner[len(home.prefix) :]).get(name)
            return self._read_members(home, owner, rows) if rows else ()
        return view_binding.members(self, owner, name)

    def constructors(self, owner: str) -> tuple[Member, ...]:
        implicit = Member(owner, CONSTRUCTOR, None, ())
        return self.declared(owner, CONSTRUCTOR) or ((implicit,) if self.find_class(owner) else ())

    def top_level(self, package: str, name: str, near: str = "") -> tuple[Member, ...]:
        """Kotlin's functions and properties outside any class."""
        found = platform.members(package, name)
        for path in dict.fromkeys(self._kotlin_declaring(package, name, near)):
            found += self.top_level_in(self.names(path), name)
        return found

    def top_level_in(self, names: FileNames, name: str) -> tuple[Member, ...]:
        rows = names.summary.members("").get(name)
        return self._read_members(names, names.summary.package, rows) if rows else ()

    def _read_members(self, names: FileNames, owner: str, rows: Iterable[Row]) -> tuple[Member, ...]:
        found = []
        for row in rows:
            if (member := self._read.get((names.path, row[-1]))) is None or row[-1] < 0:
                self._origins.append((names, row[-1]))
                member = self._read[names.path, row[-1]] = names.read_member(owner, row, len(self._origins))
            found.append(member)
        return tuple(found)

    def member_at(self, names: FileNames, index: int) -> Member:
        """Of the file's `all_definitions`."""
        owner, definition = self.files.syntax(names.path).all_definitions[index]
        rows = [row for row in names.summary.members(owner)[definition.member.name] if row[-1] == index]
        return self._read_members(names, names.prefix + owner if owner else names.summary.package, rows)[0]

    def local_member(self, names: FileNames, owner: str, definition: Definition) -> Member:
        key = (names.path, id(definition))
        if key not in self._read:
            self._origins.append((names, definition))
            self._read[key] = names.read_member(owner, definition.member, len(self._origins))
        return self._read[key]

    def as_declared(self, member: Member) -> Member:
        names, place = self._origins[member.key - 1]
        return self._read[names.path, id(place) if isinstance(place, Definition) else place]

    def place_of(self, member: Member) -> int | None:
        """Of one of the app's, among its file's `all_definitions`."""
        place = self._origins[member.key - 1][1]
        return None if isinstance(place, Definition) or place < 0 else place

    def file_of(self, member: Member) -> FileNames | None:
        """None unless it is the app's."""
        return self._origins[member.key - 1][0] if member.key else None

    def definition(self, member: Member) -> Definition | None:
        """It parses the member's file."""
        if not member.key:
            return None
        names, place = self._origins[member.key - 1]
        if isinstance(place, Definition):
            return place
        return self.files.syntax(names.path).all_definitions[place][1] if place >= 0 else None

    def class_tree(self, name: str) -> tuple[FileNames, ClassTree] | None:
        """It parses the class's file."""
        if name in self.local_classes:
            return self.local_classes[name]
        home = self.home_of(name)
        return (home, self.files.syntax(home.path).all_classes[name[len(home.prefix) :]]) if home else None

    def functional_method(self, interface: str) -> Member | None:
        """The one method that a lambda gives to the interface."""
        if platform.find_class(interface):
            return platform.abstract_method(interface)
        known, home = self.find_class(interface), self._homes.get(interface)
        if not known or not home or known.kind != "interface":
            return None
        methods = [
            m for name in home.summary.members(interface[len(home.prefix) :]) for m in self.declared(interface, name)
        ]
        abstract = [method for method in methods if "abstract" in method.modifiers]
        return abstract[0] if len(abstract) == 1 else None

    def element_of(self, container: Type | None) -> Type | None:
        """What a loop over it yields."""
        if container is None:
            return None
        for supertype in ("kotlin.Array", "java.lang.Iterable", "kotlin.sequences.Sequence", "java.util.Iterator"):
            if same := self.seen_as(container, supertype):
                return next(iter(same.arguments), UNKNOWN)
        if same := self.seen_as(container, "java.util.Map"):
            return Type("java.util.Map.Entry", same.arguments)
        return Type("char") if self.is_a(container.name, "java.lang.CharSequence") else None
