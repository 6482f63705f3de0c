"""Finding the member that a name means, by the rules of the file's language."""

from collections.abc import Sequence

from crashguard.code.flow.value import CLASS, Value
from crashguard.code.names.file_names import KOTLIN_PACKAGES, FileNames
from crashguard.code.names.overloads import Choice, choose, receiver_fit
from crashguard.facts import platform
from crashguard.symbols import Member, Parameter, Type


class Lookup:
    def __init__(self, names: FileNames) -> None:
        self._names, self._program, self._is_kotlin = names, names.program, names.is_kotlin
        self._free: dict[str, tuple[Member, ...]] = {}
        self._properties: dict[tuple[str, bool, str], Member | None] = {}

    def members(self, owner: str, is_static: bool, name: str) -> Sequence[Member]:
        """Of an instance, or of a class by its name."""
        program = self._program
        found = program.members(owner, name)
        if not is_static:
            return found
        if companion := self.companion(owner):
            found = (*program.members(companion, name), *found)
        if not found and owner.endswith("Kt"):  # Java's name for a Kotlin file
            return [_as_static(member) for member in program.top_level(owner.rpartition(".")[0], name)]
        return found

    def companion(self, owner: str) -> str:
        if platform.find_class(owner):
            return f"{owner}.Companion" if platform.find_class(f"{owner}.Companion") else ""
        if home := self._program.find_class(owner) and self._program.home_of(owner):
            inner = owner[len(home.prefix) :]
            for name, row in home.summary.classes.items() if home.is_kotlin else ():
                if "companion" in row[4] and name.rpartition(".")[0] == inner:
                    return self._program.nested_class(owner, name.rpartition(".")[2]) or ""
        return ""

    def property(self, owner: str, is_static: bool, name: str) -> Member | None:
        """A field or property; in Kotlin, also the getter that stands for one."""
        key = (owner, is_static, name)
        if key not in self._properties:
            found = [m for m in self.members(owner, is_static, name) if m.parameters is None and not m.receiver]
            if self._is_kotlin and (not found or self._is_private_java(found[0])):
                getters = (
                    (name,) if name.startswith("is") else (f"get{name[0].upper()}{name[1:]}", f"get{name.upper()}")
                )
                found = [
                    m for each in getters for m in self._program.members(owner, each) if m.parameters == ()
                ] or found
            self._properties[key] = found[0] if found else None
        return self._properties[key]

    def _is_private_java(self, member: Member) -> bool:
        home = self._program.file_of(member)
        return bool(home and not home.is_kotlin and "public" not in member.modifiers)

    def accessed_property(self, owner: str, is_static: bool, name: str) -> Member | None:
        """The Kotlin property that Java reaches by the getter or setter of this name."""
        if name.startswith(("get", "set")) and len(name) > 3:
            plain = name[3].lower() + name[4:]
            found = self.property(owner, is_static, plain) or self.property(owner, is_static, f"is{name[3:]}")
        else:
            found = self.property(owner, is_static, name) if name.startswith("is") else None
        home = found and self._program.file_of(found)
        return found if home and home.is_kotlin else None

    def setter(self, getter: Member, owner: str, value: Type | None) -> Choice | None:
        name = "set" + getter.name.removeprefix("get" if getter.name.startswith("get") else "is")
        return choose(self._program, self._program.members(owner, name), [getter.type or value])

    def free(self, name: str) -> tuple[Member, ...]:
        """What the file can name without a receiver or as an extension: imported, of its package, or Kotlin's own."""
        if name not in self._free:
            names, program = self._names, self._program
            found = [
                member for imported in names.imports.get(name, ()) for member in self._in(*imported.rpartition("."))
            ]
            if self._is_kotlin:
                found += program.top_level_in(names, name)
                found += program.top_level(names.summary.package, name, names.path)
            found += [member for wildcard in names.wildcards for member in self._in(wildcard, ".", name)]
            if self._is_kotlin:
                packages = platform.packages_with(name)
                # As for classes: where nothing else has the name, its import is still to be written.
                packages = tuple(p for p in packages if p in KOTLIN_PACKAGES) or (
                    packages if not found and name not in names.imports and names.knows_all_imports() else ()
                )
                found += [member for package in packages for member in platform.members(package, name)]
            self._free[name] = tuple({id(member): member for member in found}.values())
        return self._free[name]

    def _in(self, holder: str, _: str, name: str) -> Sequence[Member]:
        if holder.rpartition(".")[2][:1].isupper():
            return self.members(self._program.canonical(holder), True, name)
        return self._program.top_level(holder, name) if self._is_kotlin else ()

    def extensions(self, name: str, receivers: Sequence[Value]) -> list[Member]:
        """Also those that the classes around the code declare."""
        within = [m for value in receivers for m in self.members(value.type_name or "?", value.form == CLASS, name)]
        return [member for member in (*within, *self.free(name)) if member.receiver]

    def extension_property(self, name: str, receiver: Type, receivers: Sequence[Value]) -> Member | None:
        fits = [
            (receiver_fit(self._program, m, receiver), m)
            for m in self.extensions(name, receivers)
            if m.parameters is None
        ]
        score, member = max(fits, key=lambda fit: fit[0], default=(-1, None))
        return member if score >= 0 else None


def _as_static(member: Member) -> Member:
    if member.receiver is None or member.parameters is None:
        return member
    return member._replace(receiver=None, parameters=(Parameter("", member.receiver), *member.parameters))
