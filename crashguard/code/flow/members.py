"""Names, and reading and writing fields and properties."""

from typing import TYPE_CHECKING

from crashguard.code.flow.base import Pass
from crashguard.code.flow.state import NULL, TYPE
from crashguard.code.flow.use import CALL, READ, WRITE, Use
from crashguard.code.flow.value import CLASS, PACKAGE, RESOURCE, Value
from crashguard.code.names.generics import BOXES, Bindings, substitute, unify
from crashguard.code.syntax import tree as t
from crashguard.facts import platform
from crashguard.symbols import Member, Type

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_KEY = 200
_MAX_DEREFERENCES = 100
_INT = Type("int", (), False)


class Members(Pass):
    def name(self, node: t.Name) -> Value:
        name = node.name
        if local := self.local_named(name):
            return local
        if name[:1].isupper() and name in self.names.imports and not self.lookup.free(name) and name != "R":
            imported = self.names.imports[name][0]
            if self.program.find_class(imported) or not (name.isupper() or imported.endswith(".R")):
                return self.class_value(self.program.canonical(imported))
        if found := self.find_bare(name):
            return self.read(node.at, name, *found)
        if name == "R" or self.names.imports.get(name, [""])[0].endswith(".R"):
            is_androids = self.names.imports.get(name) == ["android.R"]
            return self.class_value("android.R") if is_androids else Value(None, "R", False, RESOURCE)
        if not name[:1].islower() and (known := self.names.find_class(name, self.scope.owner)):
            return self.class_value(known)
        if name in ("com", "org", "net", "io", self.names.prefix.partition(".")[0]) or platform.has_package(name):
            return Value(None, name, False, PACKAGE, name=name)
        this = next((value for value in self.receivers if value.form == "this"), None)
        return self.variables.get(key := f"{this.key if this else ''}.{name}") or self._unresolved(node, key)

    def _unresolved(self, node: t.Name, key: str) -> Value:
        result = Value(None, key)
        result.origin = self.record(READ, node.at, node.name, None, None, (), result)
        return result

    def class_value(self, name: str) -> Value:
        return Value(Type(name), name, False, CLASS, name=name)

    def find_bare(self, name: str) -> tuple[Member, Value | None] | None:
        for receiver in self.receivers:
            if member := self.find_property(receiver, name):
                return member, receiver
        for member in self.lookup.free(name):
            if member.parameters is None and not member.receiver:
                return member, None
        return None

    def types_of(self, receiver: Value) -> list[Type]:
        """What a smart cast says comes first."""
        declared = self.erased(receiver.type)
        if self.is_kotlin and (shown := self.state.facts.get((TYPE, receiver.key))) and (shown := self.erased(shown)):
            return [shown, declared] if declared else [shown]
        return [declared] if declared else []

    def find_property(self, receiver: Value, name: str) -> Member | None:
        types = self.types_of(receiver)
        for known in types:
            if member := self.lookup.property(known.name, receiver.form == CLASS, name):
                return member
        for known in types if self.is_kotlin and receiver.form != CLASS else ():
            if member := self.lookup.extension_property(name, known, self.scope.owner):
                return member
        return None

    def this(self, node: t.This) -> Value:
        if node.label and (labelled := self.variables.get(f"this@{node.label}")):
            return labelled
        for value in self.receivers:
            if value.form != CLASS and (not node.label or node.is_super or value.name == node.label):
                if not node.is_super:
                    return value
                if value.form == "this" and (known := self.program.find_class(value.type_name)):
                    return Value(known.supertypes[0], value.key, False, "this", name="super")
        return Value()

    def select(self, node: t.Select) -> Value:
        receiver, name = self.evaluate(node.receiver), node.name
        if receiver.form == RESOURCE and "/" not in receiver.name:
            path = f"{receiver.name}/{name}" if receiver.name else name
            return Value(
                _INT if receiver.name not in ("", "styleable") else None, f"R.{path}", False, RESOURCE, name=path
            )
        if receiver.form == PACKAGE:
            return self._in_package(node, f"{receiver.name}.{name}")
        member = self.find_property(receiver, name)
        if member is None and receiver.form == CLASS:
            if name == "INSTANCE":
                return receiver
            if nested := self.program.nested_class(receiver.name, name):
                return self.class_value(nested)
        if member is None and receiver.form == "class literal":
            return receiver
        result = self.read(node.at, name, member, receiver, node.safe, explicit=True)
        return receiver.as_type(result.type) if receiver.form == "class literal" and name == "java" else result

    def _in_package(self, node: t.Select, path: str) -> Value:
        if node.name == "R" and path != "android.R":
            return Value(None, "R", False, RESOURCE)
        if node.name[:1].islower():
            return Value(None, path, False, PACKAGE, name=path)
        return self.class_value(self.program.canonical(path))

    def key_of(self, name: str, member: Member | None, receiver: Value | None) -> str:
        if member and (not receiver or receiver.form == CLASS or "static" in member.modifiers):
            return f"{member.owner}.{member.name}"
        key = f"{receiver.key if receiver else ''}.{member.name if member else name}"
        if member and "final" in member.modifiers and member.parameters is None and "computed" not in member.modifiers:
            key = key.replace(self.scope.epoch, "@0@")
        return key if len(key) < _MAX_KEY else ""

    def read(
        self,
        at: SgNode,
        name: str,
        member: Member | None,
        receiver: Value | None,
        safe: bool = False,
        explicit: bool = False,
    ) -> Value:
        key = self.key_of(name, member, receiver)
        declared = self.result_type(member, self.bindings_for(member, receiver)) if member else None
        result = Value(declared, key, None if safe else self.nullness(member, declared))
        is_getter = member and member.parameters is not None
        use = self.record(
            CALL if is_getter else READ, at, member.name if member else name, member, receiver, (), result
        )
        use.safe, use.explicit, result.origin = safe, explicit, use
        self.note_dereference(use)
        if assigned := self.variables.get(key):
            return assigned if assigned.type and self.is_kotlin and not assigned.null else assigned.as_type(declared)
        return result

    def nullness(self, member: Member | None, declared: Type | None) -> bool | None:
        if declared is None or member is None or "lateinit" in member.modifiers:
            return None
        return False if declared.nullable is False or (declared.name in BOXES and not declared.nullable) else None

    def note_dereference(self, use: Use) -> None:
        """Of several uses of a null value, only the first is ever reached."""
        receiver, member = use.receiver, use.member
        if receiver and receiver.null is not False and not use.safe and len(self.state.facts) < _MAX_DEREFERENCES:
            takes_null = member.receiver if member else self.is_kotlin
            if not takes_null and self.state.is_null(receiver) is not False:
                self.state = self.state.knowing(NULL, receiver, False)

    def bindings_for(self, member: Member, receiver: Value | None) -> Bindings:
        """What the receiver says about the type variables. Those of the member itself start unbound."""
        bindings: Bindings = {}
        types = self.types_of(receiver) if receiver else []
        if not member.receiver and (owner := self.program.find_class(member.owner)) and owner.type_parameters:
            same = next(filter(None, [self.program.seen_as(known, member.owner) for known in types]), None)
            bindings = self.program.bindings(same or Type(member.owner))
        for variable in member.type_parameters:
            bindings[variable.name] = None
        if member.receiver and bindings:
            for known in types:
                unify(member.receiver, known, bindings, self.program.seen_as)
        return bindings

    def result_type(self, member: Member, bindings: Bindings) -> Type | None:
        declared = member.type or self.file.analysis.type_of(member)
        if declared and bindings:
            if declared.name in bindings and bindings[declared.name] is None:
                owner = self.program.find_class(member.owner)
                variables = (*member.type_parameters, *(owner.type_parameters if owner else ()))
                bound = next((each.type for each in variables if each.name == declared.name), t.UNKNOWN)
                return None if bound.name in ("?", "java.lang.Object") else Type(bound.name, (), declared.nullable)
            declared = substitute(declared, bindings)
        return None if declared is None or declared.name == "?" else declared

    def write(self, target: t.Node, value: Value) -> None:
        if isinstance(target, t.Name) and (old := self.local_named(target.name)):
            if old.type_name in BOXES:
                self.unboxed(value, target.at)
            keeps_own = self.is_kotlin and value.type and not value.null
            self.variables[target.name] = value if keeps_own else value.as_type(old.type)
        elif isinstance(target, t.Name):
            this = next((each for each in self.receivers if each.form == "this"), None)
            member, owner = self.find_bare(target.name) or (None, this)
            self.store(target.at, target.name, member, owner, value)
        elif isinstance(target, t.Select):
            receiver = self.evaluate(target.receiver)
            self.store(target.at, target.name, self.find_property(receiver, target.name), receiver, value, target.safe)

    def store(
        self, at: SgNode, name: str, member: Member | None, receiver: Value | None, value: Value, safe: bool = False
    ) -> None:
        key, kind = self.key_of(name, member, receiver), WRITE
        if member and member.type and member.type.name in BOXES and not member.type.nullable:
            self.unboxed(value, at)
        if member and member.parameters is not None and receiver:
            setter = self.lookup.setter(member, receiver.type_name or member.owner, value.type)
            member, kind = setter.member if setter else None, CALL
        use = self.record(kind, at, member.name if member else name, member, receiver, (value,), Value())
        use.safe = safe
        self.note_dereference(use)
        if key and kind == WRITE:
            self.variables[key] = value
