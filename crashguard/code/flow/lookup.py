"""Finding the member that a name means, by the rules of the file's language."""

from collections.abc import Sequence

from crashguard.code.flow.value import CLASS, Value
from crashguard.code.names.file_names import KOTLIN_PACKAGES, FileNames
from crashguard.code.names.overloads import Choice, choose, receiver_fit
from crashguard.facts import platform
from crashguard.symbols import Member, Parameter, Type

_PROPERTIES_BY_NOW = "okhttp3."  # its fourth version made properties of the methods that the facts have


class Lookup:
    def __init__(self, names: FileNames) -> None:
        self._names, self._program, self._is_kotlin = names, names.program, names.is_kotlin
        self._free: dict[str, tuple[Member, ...]] = {}
        self._statics: dict[str, list[Value]] = {}
        self._extensions: dict[tuple[str, str], list[Member]] = {}
        self._properties: dict[tuple[str, bool, str], Member | None] = {}

    def members(self, owner: str, is_static: bool, name: str) -> Sequence[Member]:
        """Of an instance, or of a class by its name."""
        program = self._program
        found = program.members(owner, name)
        if not is_static:
            return found
        if companion := program.companion(owner):
            found = (*program.members(companion, name), *found)
        if not found and owner.endswith("Kt"):
            return [_as_static(member) for member in program.top_level(owner.rpartition(".")[0], name)]
        return found

    def statics(self, owner: str) -> list[Value]:
        """The classes whose companions, or whose own static members, code within this one can name without more ado."""
        if owner not in self._statics:
            program, known = self._program, self._program.find_class(owner)
            holders = [each for each in program.ancestors(owner) if program.companion(each)] if self._is_kotlin else []
            if self._is_kotlin and known and owner not in holders and known.kind != "interface":
                holders.append(owner)
            self._statics[owner] = [Value(Type(each), each, False, CLASS, name=each) for each in holders]
        return self._statics[owner]

    def property(self, owner: str, is_static: bool, name: str) -> Member | None:
        """A field or property; in Kotlin, also the getter that stands for one."""
        key = (owner, is_static, name)
        if key not in self._properties:
            found = [m for m in self.members(owner, is_static, name) if m.parameters is None and not m.receiver]
            if self._is_kotlin and (not found or self._is_private_java(found[0])):
                found = self._getters(owner, name) or found
            self._properties[key] = found[0] if found else None
        return self._properties[key]

    def _getters(self, owner: str, name: str) -> list[Member]:
        if name[:1].isupper() and not ((known := self._program.find_class(owner)) and known.kind == "object"):
            return []
        names = [f"get{name[:1].upper()}{name[1:]}", f"get{name.upper()}"]
        if owner.startswith(_PROPERTIES_BY_NOW) or (name.startswith("is") and not name[2:3].islower()):
            names.insert(0, name)
        return [m for each in names for m in self._program.members(owner, each) if m.parameters == ()]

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
                is_taken = found or name in names.imports or not packages or names.find_class(name, "")
                is_missing = not is_taken and names.knows_all_imports()
                packages = tuple(p for p in packages if p in KOTLIN_PACKAGES) or (packages if is_missing else ())
                found += [member for package in packages for member in platform.members(package, name)]
            self._free[name] = tuple({id(member): member for member in found}.values())
        return self._free[name]

    def _in(self, holder: str, _: str, name: str) -> Sequence[Member]:
        if holder.rpartition(".")[2][:1].isupper():
            return self.members(self._program.canonical(holder), True, name)
        return self._program.top_level(holder, name) if self._is_kotlin else ()

    def extensions(self, name: str, owner: str) -> list[Member]:
        """Also those that the class `owner` and the classes around it declare."""
        if (name, owner) not in self._extensions:
            within = [m for outer in self._names.outer_classes(owner) for m in self.members(outer, True, name)]
            self._extensions[name, owner] = [member for member in (*within, *self.free(name)) if member.receiver]
        return self._extensions[name, owner]

    def extension_property(self, name: str, receiver: Type, owner: str) -> Member | None:
        if not (found := self.extensions(name, owner)):
            return None
        fits = [
            (receiver_fit(self._program, member, receiver), member) for member in found if member.parameters is None
        ]
        score, member = max(fits, key=lambda fit: fit[0], default=(-1, None))
        return member if score >= 0 else None


def _as_static(member: Member) -> Member:
    if member.receiver is None or member.parameters is None:
        return member
    return member._replace(receiver=None, parameters=(Parameter("", member.receiver), *member.parameters))
