"""Whether the symbol of a lesson is in an app, and what its full name is there."""

import sys
from collections.abc import Iterator
from difflib import get_close_matches

from crashguard.code.names.program import Program
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.errors import UserError
from crashguard.facts import platform
from crashguard.findings.lessons import NULL, THROWS, UNSET, Lesson, Symbol, signature_of
from crashguard.source.app import App
from crashguard.symbols import Member

_LIKELIEST = ("java.lang.", "java.", "android.", "kotlin.")  # of the platform's exceptions with one name


def follow(app: App, text: str) -> str | None:
    """Its name in this version, whose class may have moved. None if it has gone."""
    symbol, program = Symbol.of(text), app.program
    if not symbol.class_name:
        return text if program.top_level(symbol.owner, symbol.name) or app.users(symbol.spellings) else None
    owners = [symbol.owner] if program.find_class(symbol.owner) else _in_own_file(app, symbol.class_name)
    if len(owners) != 1:
        return text if not owners and app.users([symbol.owner]) else None  # a library that is imported
    moved = symbol._replace(owner=owners[0])
    return str(moved) if _members(program, moved) or not program.is_known(moved.owner) else None


def has_callback(app: App, field: str, name: str) -> bool:
    return bool(app.program.members(Symbol.of(field).owner, name) or _naming(app, name))


def checked(app: App, lesson: Lesson) -> Lesson:
    """A lesson as a maintainer wrote it, with full names. It raises an error that names a slip and its cure."""
    symbol, members = _find(app, lesson.symbol)
    if lesson.kind == UNSET and not any(member.key and member.parameters is None for member in members):
        raise UserError(f"{symbol} is no field of the app, and only one of those can be unset; use the kind `null`")
    if lesson.kind == THROWS and members and all(member.parameters is None for member in members):
        raise UserError(f"{symbol} is a field or property; name a function that throws")
    if lesson.kind == NULL and members and all(each.type and each.type.nullable is False for each in members):
        cure = "use the kind `unset`" if "lateinit" in members[0].modifiers else "declare it nullable"
        raise UserError(f"{symbol} is declared never to be null, and the rules trust that; {cure}")
    if (callback := lesson.callback) and not has_callback(app, str(symbol), callback):
        cure = _cure(callback, _member_names(app.program, symbol.owner))
        raise UserError(f"the app has no callback {callback}; {cure}")
    on = lesson.on and str(_find(app, lesson.on)[0])
    return lesson._replace(symbol=str(symbol), on=on, exception=lesson.exception and _exception(app, lesson.exception))


def _find(app: App, text: str) -> tuple[Symbol, list[Member]]:
    symbol, program = Symbol.of(text), app.program
    if not symbol.class_name:
        if top := [m for owner in _packages(app, symbol) for m in program.top_level(owner, symbol.name)]:
            return symbol._replace(owner=top[0].owner), top
        raise UserError(f"there is no top-level {text}; write a member as Class.name, and this as package.name")
    owners = _classes(app, symbol.owner)
    fitting = [owner for owner in owners if _members(program, symbol._replace(owner=owner))] or owners
    if len(fitting) > 1:
        raise UserError(f"{symbol.owner} may be {' or '.join(fitting[:4])}; write it with its package")
    symbol = symbol._replace(owner=fitting[0])
    members, names = _members(program, symbol), _member_names(program, symbol.owner)
    # What a library without facts declares can only be told by its use.
    if not members and (program.is_known(symbol.owner) or not _naming(app, *symbol.spellings)):
        raise UserError(f"{symbol.owner} has no member {symbol.name}; {_cure(symbol.name, names)}")
    signatures = sorted(set(map(signature_of, members)))
    if symbol.signature == "()" and (len(signatures) < 2 or "()" not in signatures):  # it only marks a function
        symbol = symbol._replace(signature="")
    if members and symbol.signature not in ("", *signatures):
        raise UserError(f"{symbol.name} has no overload {symbol.signature}; write {' or '.join(signatures)}")
    return (symbol._replace(owner=members[0].owner) if members and members[0].key else symbol), members


def _packages(app: App, symbol: Symbol) -> list[str]:
    if "*" not in symbol.owner:
        return [symbol.owner]
    packages = {app.program.files.summary(path).package for path in _naming(app, symbol.name)}
    return [package for package in sorted(packages) if symbol.is_in(package)]


def _classes(app: App, written: str) -> list[str]:
    """The app's own come before the platform's, and those before a library that is only imported."""
    name = Symbol(written, "").class_name
    if name != written and app.program.find_class(written):
        return [app.program.canonical(written)]
    simple = name.rpartition(".")[2]
    for candidates in _candidates(app, name, simple):
        if found := [each for each in candidates if Symbol(written, "").is_in(each) or each.endswith(f".{written}")]:
            return sorted(set(found))
    stems = {path.rpartition("/")[2].partition(".")[0] for path in app.paths(".java", ".kt")}
    raise UserError(f"there is no class {written} in the app or its libraries; {_cure(simple, stems)}")


def _candidates(app: App, name: str, simple: str) -> Iterator[list[str]]:
    yield _in_own_file(app, name)
    yield app.declarations([simple]).get(simple, [])
    summaries = (app.program.files.summary(path) for path in _naming(app, simple))
    outer, dot, inner = name.partition(".")
    yield [imported + dot + inner for summary in summaries for imported in summary.imports.get(outer, ())]
    yield list(platform.classes_named(simple))


def _in_own_file(app: App, name: str) -> list[str]:
    summaries = map(app.program.files.summary, app.class_files(name.partition(".")[0]))
    return sorted({f"{summary.package}.{name}".lstrip(".") for summary in summaries if name in summary.classes})


def _members(program: Program, symbol: Symbol) -> list[Member]:
    if symbol.name == CONSTRUCTOR:
        return list(program.constructors(symbol.owner))
    owners = filter(None, (symbol.owner, program.companion(symbol.owner)))
    names = [symbol.name, *sorted(symbol.spellings - {symbol.name})]
    return next(filter(None, (list(program.members(owner, name)) for owner in owners for name in names)), [])


def _member_names(program: Program, owner: str) -> set[str]:
    names = set[str]()
    for ancestor in program.ancestors(owner):
        home = None if platform.find_class(ancestor) else program.home_of(ancestor)
        names.update(home.summary.members(ancestor[len(home.prefix) :]) if home else platform.member_names(ancestor))
    return names


def _exception(app: App, written: str) -> str:
    if not Symbol(written, "").class_name:
        raise UserError(f"{written} is no class; name an exception, such as IllegalStateException")
    found = _classes(app, written)
    name = next((each for start in _LIKELIEST for each in found if each.startswith(start)), found[0])
    if app.program.is_known(name) and not app.program.is_a(name, "java.lang.Throwable"):
        raise UserError(f"{name} is no exception; name the class at the top of the stack trace")
    return name


def _naming(app: App, *words: str) -> list[str]:
    return app.naming(words, sys.maxsize)


def _cure(word: str, known: set[str]) -> str:
    close = get_close_matches(word, known, 1, 0.75)
    return f"did you mean {close[0]}?" if close else "check its spelling"
