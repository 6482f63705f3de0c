"""What an app's own crashes have taught about a symbol, and which uses in the code that speaks of."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from crashguard.code.flow.use import CALL, READ, REFERENCE, Use
from crashguard.code.flow.value import RESOURCE
from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.symbols import Member

NULL, THROWS, UNSET, EMPTY = KINDS = "null", "throws", "unset", "empty"


class Symbol(NamedTuple):
    """It is written `com.example.Store.find`, with `(String, int)` where only that overload is meant."""

    owner: str  # a class, or the package of a top-level function; `*` stands for a part that is withheld
    name: str
    signature: str = ""

    @classmethod
    def of(cls, text: str) -> Symbol:
        head, bracket, rest = text.partition("(")
        owner, _, name = head.rpartition(".")
        return cls(owner, name, bracket + rest)

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}{self.signature}"

    def is_in(self, owner: str) -> bool:
        own, parts = self.owner.split("."), owner.split(".")
        return len(own) == len(parts) and all(a in (b, "*") for a, b in zip(own, parts, strict=True))

    @property
    def class_name(self) -> str:
        """Without its package, and empty for a package."""
        parts = self.owner.split(".")
        return ".".join(parts[next((i for i, part in enumerate(parts) if part[:1].isupper()), len(parts)) :])

    @property
    def spellings(self) -> set[str]:
        """Code that uses it holds one of these words. Kotlin and Java each see the other's getters as they like."""
        if self.name == CONSTRUCTOR:
            return {self.owner.rpartition(".")[2]}
        plain = _plain(self.name)
        return {self.name, plain, f"get{plain[:1].upper()}{plain[1:]}"}


class Record(NamedTuple):
    """What a lesson did on the commits after its first fix."""

    commits: int  # that hold its name
    findings: int
    repaired: int  # findings whose line a later crash fix repaired


class Lesson(NamedTuple):
    kind: str
    symbol: str
    on: str = ""  # only where the receiver comes from this symbol
    key: str = ""  # only where the first argument is this constant or resource
    callback: str = ""  # in which a field is unset
    exception: str = ""
    tier: Severity = WARNING
    fixes: tuple[str, ...] = ()  # the commits that taught it, the earliest first
    tested: Record | None = None

    @property
    def text(self) -> str:
        """The fact alone. Two lessons with one text are the same lesson."""
        key, on = self.key and f' for "{self.key}"', self.on and f" of {self.on}"
        said = {NULL: "can be null", THROWS: f"throws {self.exception}", UNSET: f"is not ready in {self.callback}"}
        return f"{self.symbol}{on}{key} {said.get(self.kind, 'can be empty')}"

    def claim(self, use: Use, detail: str, tier: Severity = WARNING) -> Claim:
        source = f"as in the crash that {self.fixes[-1][:9]} fixed" if self.fixes else "by a lesson of this app"
        return use, f"{detail}, {source}", HINT if HINT in (tier, self.tier) else WARNING


class Lessons:
    def __init__(self, lessons: Iterable[Lesson]) -> None:
        self._by_name: dict[tuple[str, str], list[Lesson]] = {}
        for lesson in sorted(lessons, key=lambda lesson: lesson.tier == HINT):
            symbol = Symbol.of(lesson.symbol)
            for name in symbol.spellings if symbol.name != CONSTRUCTOR else (CONSTRUCTOR,):
                self._by_name.setdefault((lesson.kind, name), []).append(lesson)

    def about(self, kind: str, use: Use | None) -> list[Lesson]:
        """The warnings come first."""
        named = self._by_name.get((kind, use.name), ()) if use else ()
        return [lesson for lesson in named if use and _speaks_of(lesson, use)]


def teach(rules: Iterable[Rule], lessons: Iterable[Lesson]) -> list[Rule]:
    """A lesson's claim comes before the rule's own, so that it is the one that a line keeps."""
    known = Lessons(lessons)
    return [rule._replace(in_code=partial(_claims, rule, known)) if rule.taught else rule for rule in rules]


def _claims(rule: Rule, lessons: Lessons, code: Code) -> Iterator[Claim]:
    yield from rule.taught(code, lessons) if rule.taught else ()
    yield from rule.in_code(code) if rule.in_code else ()


def symbol_of(use: Use | None) -> Symbol | None:
    """Of a library without facts, the receiver's class is known by its import. A local class has no lasting name."""
    if not use or use.kind not in (CALL, READ, REFERENCE):
        return None
    member, program = use.member, use.file.program
    owner = member.owner if member else _subject_type(use)
    if not owner or owner in program.local_classes or not ("." in owner or member or program.find_class(owner)):
        return None
    is_overloaded = member and not use.rivals and len(set(map(signature_of, _overloads(program, member)))) > 1
    return Symbol(owner, use.name, signature_of(member) if member and is_overloaded else "")


def signature_of(member: Member) -> str:
    return f"({', '.join(each.type.name.rpartition('.')[2] for each in member.parameters or ())})"


def key_of(use: Use) -> str:
    first = use.arguments[0] if use.arguments else None
    if first and first.form == RESOURCE:
        return f"R.{first.name.replace('/', '.')}"
    return first.constant if first and isinstance(first.constant, str) else ""


def _plain(name: str) -> str:
    return name[3].lower() + name[4:] if name.startswith("get") and name[3:4].isupper() else name


def _subject_type(use: Use) -> str:
    subject = use.result if use.name == CONSTRUCTOR else use.receiver
    return subject.type_name if subject and not subject.type_name.startswith("?") else ""


def _overloads(program: Program, member: Member) -> tuple[Member, ...]:
    return program.declared(member.owner, member.name) or program.top_level(member.owner, member.name)


def _speaks_of(lesson: Lesson, use: Use) -> bool:
    if lesson.key and key_of(use) != lesson.key:
        return False
    source = use.receiver and use.receiver.origin
    return _is(use, Symbol.of(lesson.symbol)) and (not lesson.on or bool(source and _is(source, Symbol.of(lesson.on))))


def _is(use: Use, symbol: Symbol) -> bool:
    member, program = use.member, use.file.program
    if use.kind not in (CALL, READ, REFERENCE) or (use.name != symbol.name and not _is_accessor(use, symbol)):
        return False
    if member and symbol.signature and signature_of(member) != symbol.signature:
        meant = _overloads(program, member._replace(owner=symbol.owner)) or _overloads(program, member)
        if symbol.signature in map(signature_of, meant):  # otherwise its parameters have changed since
            return False
    owners = [member.owner] if member else []
    is_inherited = use.name != CONSTRUCTOR and not (member and (member.receiver or "private" in member.modifiers))
    for start in filter(None, (_subject_type(use), *owners)):
        owners += program.ancestors(start) if is_inherited else [start] if not member else []
    return any(_is_owner(program, owner, symbol) for owner in owners)


def _is_accessor(use: Use, symbol: Symbol) -> bool:
    """A property and its getter are one thing, and a Java field is another."""
    home = use.member and use.file.program.file_of(use.member)
    is_field = use.kind != CALL and home and not home.is_kotlin
    return not use.arguments and not is_field and _plain(use.name) == _plain(symbol.name)


def _is_owner(program: Program, owner: str, symbol: Symbol) -> bool:
    if owner == symbol.owner or "*" in symbol.owner:
        return symbol.is_in(owner)
    has_moved = symbol.class_name and Symbol(owner, "").class_name == symbol.class_name
    return bool(has_moved and program.home_of(owner) and not program.find_class(symbol.owner))
