"""Calls and constructors."""

from collections.abc import Sequence
from typing import NamedTuple

from crashguard.code.flow.lambdas import Lambdas
from crashguard.code.flow.state import NULL
from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import CLASS, FUNCTION, PACKAGE, Value
from crashguard.code.names.generics import Bindings, unify
from crashguard.code.names.overloads import Choice, choose
from crashguard.code.syntax import tree as t
from crashguard.symbols import EXTENSION, Member, Parameter, Type
from crashguard.symbols import FUNCTION as FUNCTION_TYPE

_LAMBDA = Type(FUNCTION_TYPE)
_GIVES_ITS_LAMBDAS = ("let", "run", "with", "use")
_ASSERTS_PRESENT = ("requireNonNull", "requireNotNull", "checkNotNull")
_ASSERTS_TRUE = ("require", "check", "assert", "checkArgument", "checkState")
# Kotlin hides these members of Java's, or prefers its own extension.
_KOTLINS_OWN = frozenset(["forEach", "split", "replace", "replaceFirst", "matches", "lines"])
# Calls of the platform that give something new each time.
_FRESH = frozenset(
    """
    mutableListOf mutableSetOf mutableMapOf arrayListOf hashMapOf hashSetOf linkedMapOf linkedSetOf sortedMapOf
    arrayOf arrayOfNulls intArrayOf byteArrayOf bundleOf mutableStateOf mutableStateListOf mutableStateMapOf
    toMutableList toMutableSet toMutableMap clone iterator listIterator beginTransaction edit obtain obtainMessage
    obtainStyledAttributes newBuilder buildUpon newCall newInstance inflate matcher openConnection rawQuery query
    next previous poll pollFirst pollLast pop take removeFirst removeLast removeFirstOrNull removeLastOrNull removeAt
    nextInt nextLong nextString nextName nextToken nextLine nextElement moveToNext moveToPrevious
    read readLine readInt readLong readByte readString readParcelable readSerializable readObject
    """.split()
)
_MAX_KEY = 200


class Target(NamedTuple):
    choice: Choice | None
    receiver: Value | None
    created: Type | None = None


class Calls(Lambdas):
    def call(self, node: t.Call) -> Value:
        receiver = self.evaluate(node.receiver) if node.receiver else None
        if node.form == "delegate" and receiver:
            return Value(self._delegated(receiver), form="by", operands=(receiver,))
        before = self.state
        if node.safe and receiver:
            self.tests, self.state = (receiver, self.tests), self.present(receiver)
        arguments = self.arguments(node.arguments)
        target = self._resolve(node, receiver, arguments)
        if target.choice is None and not target.created and (other := self._not_a_function(node, receiver, arguments)):
            if isinstance(other, Value):
                return other
            target = other
        result = self.invoke(node, target, arguments)
        if node.safe and receiver:
            self.state = before
            if result.origin and result.origin.at is node.at:
                result.null = None
            elif result.key != receiver.key:  # what the lambda of `let` or `run` gave
                result = Value(result.type, form="?.", operands=(receiver, result))
        return result

    def arguments(self, nodes: Sequence[t.Node]) -> tuple[Value, ...]:
        """A lambda waits until the call is resolved, which gives its parameters their types."""
        return tuple([Value(_LAMBDA, "", False, FUNCTION) if type(n) is t.Lambda else self.evaluate(n) for n in nodes])

    def _delegated(self, delegate: Value) -> Type | None:
        known = delegate.type
        if known and (lazy := self.program.seen_as(known, "kotlin.Lazy")) and lazy.arguments:
            return self.erased(lazy.arguments[0])
        for member in self.program.members(known.name, "getValue") if known else ():
            return self.result_type(member, self.bindings_for(member, delegate))
        return None

    def _resolve(self, node: t.Call, receiver: Value | None, arguments: tuple[Value, ...]) -> Target:
        name, types = node.name, self._types_given(arguments)

        def among(candidates: Sequence[Member], extended: Type | None = None) -> Choice | None:
            trailing = node.form == "trailing"
            return choose(self.program, candidates, types, node.labels, trailing, extended) if candidates else None

        if receiver and name == t.CONSTRUCTOR:
            return Target(among(self.program.constructors(receiver.type_name or "?")), receiver)
        if receiver and receiver.form == PACKAGE:
            return Target(among(self.program.top_level(receiver.name, name)), None)
        if not receiver and (local := self.variables.get(f"{name}()")) and local.origin and local.origin.member:
            return Target(among([local.origin.member]), None)
        for each in [receiver] if receiver else self.receivers:
            known = self.types_of(each)
            for option in known:
                if choice := among(self._members(each, option, name)):
                    if name in _KOTLINS_OWN and self.is_kotlin and _is_hidden(choice.member, node):
                        choice = among(self.lookup.extensions(name, self.scope.owner), option) or choice
                    return Target(choice, each)
            if (
                self.is_kotlin
                and (receiver or known)
                and (extensions := self.lookup.extensions(name, self.scope.owner))
            ):
                for option in known or [t.UNKNOWN]:
                    if choice := among(extensions, option):
                        return Target(choice, each)
        if not receiver:
            return Target(among(self.lookup.free(name)), None)
        # An extension that is a member of a lambda's receiver, as `weight` is of a row.
        for each in self.receivers if self.is_kotlin and receiver.type else ():
            scoped = [m for m in self.program.members(each.type_name or "?", name) if m.receiver]
            if choice := among(scoped, receiver.type):
                return Target(choice, receiver)
        return Target(None, receiver)

    def _types_given(self, arguments: tuple[Value, ...]) -> list[Type | None]:
        """Nullable only where that rules out an overload."""
        types = [argument.type for argument in arguments]
        for place, known in enumerate(types):
            if not known or not known.nullable or known.name == "kotlin.Nothing":
                continue
            if not self.is_kotlin or self.state.is_null(arguments[place]) is False:
                types[place] = Type(known.name, known.arguments)
        return types

    def _members(self, receiver: Value, known: Type, name: str) -> Sequence[Member]:
        if receiver.name == "super" and (own := self.program.find_class(self.scope.owner)):
            return [member for supertype in own.supertypes for member in self.program.members(supertype.name, name)]
        return self.lookup.members(known.name, receiver.form == CLASS, name)

    def _not_a_function(
        self, node: t.Call, receiver: Value | None, arguments: tuple[Value, ...]
    ) -> Target | Value | None:
        """In Kotlin, a constructor or a value that is invoked; in Java, the accessor of a Kotlin property."""
        name = node.name
        if not self.is_kotlin:
            for each in [receiver] if receiver else self.receivers:
                if each.type and (member := self.lookup.accessed_property(each.type.name, each.form == CLASS, name)):
                    if not arguments:
                        return self.read(node.at, name, member, each, explicit=bool(receiver))
                    self.store(node.at, name, member, each, arguments[0])
                    return Value()
            return None
        if name[:1].isupper() and (created := self._class_called(name, receiver)):
            given = tuple(map(self.qualify, node.type_arguments))
            return self.constructor(Type(created.name, given, created.nullable), node, arguments)
        value = receiver if name == "invoke" else None if receiver else self.variables.get(name)
        if value is None:
            found = (self.find_property(receiver, name), receiver) if receiver else self.find_bare(name)
            value = self.read(node.at, name, *found) if found and found[0] else None
        if value is None or value.type is None:
            return value and Target(None, value)
        if value.type.name in (FUNCTION_TYPE, EXTENSION) and value.type.arguments:
            invoke = Member(value.type.name, "invoke", value.type.arguments[-1], ())
            return Target(Choice(invoke, [Parameter("", t.UNKNOWN)] * len(arguments)), value)
        target = self._resolve(node._replace(name="invoke"), value, arguments)
        return target if target.choice else None

    def _class_called(self, name: str, receiver: Value | None) -> Type | None:
        if receiver is None:
            return self.erased(self.qualify(Type(name, (), False)))
        if receiver.form == PACKAGE:
            return Type(self.program.canonical(f"{receiver.name}.{name}"), (), False)
        nested = self.program.nested_class(receiver.type_name or "?", name)
        return Type(nested or f"{receiver.name}.{name}", (), False) if nested or receiver.form == CLASS else None

    def constructor(self, created: Type, node: t.Call | t.New, arguments: tuple[Value, ...]) -> Target:
        known = self.program.find_class(created.name)
        if known and known.kind == "interface":  # Kotlin's `Runnable { }`
            member = Member(created.name, t.CONSTRUCTOR, None, (Parameter("", created),))
            return Target(Choice(member, member.parameters or ()) if len(arguments) == 1 else None, None, created)
        types, trailing = self._types_given(arguments), isinstance(node, t.Call) and bool(node.form)
        return Target(
            choose(self.program, self.program.constructors(created.name), types, node.labels, trailing), None, created
        )

    def invoke(self, node: t.Call | t.New, target: Target, arguments: tuple[Value, ...]) -> Value:
        choice, receiver, created = target
        member = choice.member if choice else None
        name = member.name if member else node.name if isinstance(node, t.Call) and not created else t.CONSTRUCTOR
        is_new = name == t.CONSTRUCTOR or (name in _FRESH and not (member and member.key))
        key = "" if is_new else self.key_of(name, member, receiver)
        if key and arguments:
            key = f"{key}({','.join([argument.key for argument in arguments])})"
        result = Value(created, key if len(key) < _MAX_KEY else "", False if created else None)
        use = result.origin = self.record(CALL, node.at, name, member, receiver, arguments, result)
        use.labels = node.labels
        if isinstance(node, t.Call):
            use.safe, use.explicit = node.safe, node.receiver is not None and not node.form.startswith("in")
            use.written_types = node.type_arguments
        self.note_dereference(use)
        bindings: Bindings = {}
        if choice:
            use.parameters, use.rivals = choice.parameters, choice.rivals
            bindings = self._infer(node, choice, receiver, created, arguments)
        returned = None
        for index, argument in enumerate(node.arguments):
            if type(argument) is t.Lambda:
                returned = self.give_lambda(argument, use, index, bindings)
        if created and member and member.parameters == (Parameter("", created),):
            return arguments[0].as_type(created)  # Kotlin's `Runnable { }` is its lambda
        if created and bindings and not created.arguments and (known := self.program.find_class(created.name)):
            result.type = created._replace(
                arguments=tuple([bindings.get(p.name) or t.UNKNOWN for p in known.type_parameters])
            )
        elif member and not created:
            result.type = self.result_type(member, bindings)
            if any(rival.type and member.type and rival.type.name != member.type.name for rival in use.rivals):
                result.type = None
            result.null = self.nullness(member, result.type)
        return self._effects(use, returned)

    def _infer(
        self,
        node: t.Call | t.New,
        choice: Choice,
        receiver: Value | None,
        created: Type | None,
        arguments: tuple[Value, ...],
    ) -> Bindings:
        bindings = self.bindings_for(choice.member, Value(created) if created else receiver)
        if bindings:
            given = node.type_arguments if isinstance(node, t.Call) else ()
            for variable, written in zip(choice.member.type_parameters, given, strict=False):
                known = self.qualify(written)
                is_loose = known.nullable is False and self._leaves_null_open(choice.member, variable.name)
                bindings[variable.name] = known._replace(nullable=None) if is_loose else known
            for parameter, argument in zip(choice.parameters, arguments, strict=True):
                if argument.type:
                    unify(parameter.type, argument.type, bindings, self.program.seen_as)
        return bindings

    def _leaves_null_open(self, member: Member, variable: str) -> bool:
        """A method of Java's, such as `findViewById<T>`, may return null whatever Kotlin writes for `T`."""
        is_method = "inline" not in member.modifiers and self.program.find_class(member.owner) is not None
        return is_method and member.type == Type(variable)

    def _effects(self, use: Use, returned: Value | None) -> Value:
        """What the call does to the flow, and the value that it hands on if it makes none of its own."""
        member, name, result = use.member, use.name, use.result
        if member and member.key:
            if use.is_on_this:  # it may have set any field
                facts = {key: fact for key, fact in self.state.facts.items() if key[0] != NULL or not fact}
                self.state = self.state._replace(facts=facts) if len(facts) < len(self.state.facts) else self.state
                for key in [key for key, value in self.variables.items() if value.null and "." in key]:
                    self.variables[key] = Value()
        elif name in _ASSERTS_PRESENT and use.arguments:
            self.state = self.present(use.arguments[0])
            return use.arguments[0]
        elif name in _ASSERTS_TRUE and use.arguments:
            self.tests, self.state = (use.arguments[0], self.tests), self.assume(use.arguments[0], True)
        elif member and member.owner == "kotlin" and use.receiver and name in ("apply", "also"):
            return use.receiver
        elif member and member.owner in ("kotlin", "kotlin.io") and name in _GIVES_ITS_LAMBDAS and returned:
            return returned
        elif member and name == "getClass" and use.receiver and use.receiver.type:
            result.type = Type("java.lang.Class", (use.receiver.type,), False)
        elif member and not member.key and name == "toString" and not use.safe:
            result.null = False
        if member and member.type and member.type.name == "kotlin.Nothing":
            self.state = self.state.ended()
        return result


def _is_hidden(member: Member, call: t.Call) -> bool:
    if call.name != "forEach":
        return member.owner == "java.lang.String"
    given = call.arguments[0] if call.arguments else None
    takes_two = isinstance(given, t.Lambda) and len(given.parameters or ()) == 2
    return not member.key and isinstance(given, t.Lambda | t.Reference) and not takes_two
