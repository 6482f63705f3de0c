"""Look up the classes and members of the platform. docs/platform-facts.md says what is there."""

import os
from functools import cache

from crashguard.facts import rows
from crashguard.facts.table import Table
from crashguard.symbols import Class, Member

PATH = os.path.join(os.path.dirname(__file__), "platform.bin")
_BEFORE_ANDROIDX = ("android.support.", "android.arch.")


@cache
def _table() -> Table:
    return Table(PATH)


@cache
def find_class(name: str) -> Class | None:
    """For one of Kotlin's aliases or a class of the support library, the class that it stands for."""
    row = _table().get(name) if name[:1].isalpha() and " " not in name else None
    if isinstance(row, str):
        return find_class(row)
    if row:
        return rows.read_class(name, row)
    return _in_androidx(name) if name.startswith(_BEFORE_ANDROIDX) else None


def _in_androidx(name: str) -> Class | None:
    parts = name.split(".")
    first = next((place for place, part in enumerate(parts) if part[:1].isupper()), 0)
    packages = _table().get(rows.MOVED_PACKAGE + ".".join(parts[:first])) or ()
    return next(filter(None, (find_class(".".join([package, *parts[first:]])) for package in packages)), None)


@cache
def members(owner: str, name: str) -> tuple[Member, ...]:
    """The overloads that a class itself declares, or the top-level ones of a Kotlin package."""
    return tuple(rows.read_member(owner, name, row) for row in _table().get(f"{owner} {name}") or ())


@cache
def member_names(owner: str) -> tuple[str, ...]:
    return tuple(_table().keys_under(f"{owner} "))


@cache
def abstract_method(name: str) -> Member | None:
    """The one abstract method of an interface. If inherited, it is rewritten in this interface's type variables."""
    row = _table().get(rows.ABSTRACT_METHOD + name)
    return rows.read_member(*row) if row else None


@cache
def classes_named(simple: str) -> tuple[str, ...]:
    return tuple(f"{package}.{simple}" for package in _table().get(rows.SIMPLE_NAME + simple) or ())


@cache
def packages_with(name: str) -> tuple[str, ...]:
    """The Kotlin packages that have a top-level function or property of this name."""
    return tuple(_table().get(rows.TOP_LEVEL + name) or ())


@cache
def has_package(name: str) -> bool:
    """Also true of one that only holds other packages, such as `androidx`."""
    return bool(_table().get(rows.PACKAGE + name))


def has_all_of(package: str) -> bool:
    """Whether a name that it lacks can be taken not to be in that package."""
    return has_package(package) and _table().get(rows.PACKAGE + package) != rows.IN_PART


@cache
def protected_broadcasts() -> frozenset[str]:
    """The actions that only the system may send."""
    return frozenset(_table().get(rows.BROADCASTS))
