"""The classes that the build generates from layouts, for view binding and data binding."""

import re
from typing import TYPE_CHECKING

from crashguard.code.syntax.tree import UNKNOWN
from crashguard.facts import platform
from crashguard.symbols import Class, Member, Parameter, Type

if TYPE_CHECKING:
    from crashguard.code.names.program import Program

VIEW_BINDING = "androidx.viewbinding.ViewBinding"
_VIEW = "android.view.View"
_STATIC = frozenset(["static", "public"])


def layout_of(name: str) -> str:
    """Empty unless it has the name of such a class."""
    found = re.fullmatch(r".*\.databinding\.(\w+)Binding", name) if name.endswith("Binding") else None
    return re.sub(r"(?<=.)(?=[A-Z])", "_", found[1]).lower() if found else ""


def field_name(view_id: str) -> str:
    first, *rest = view_id.split("_")
    return first + "".join(part[:1].upper() + part[1:] for part in rest)


def find_class(program: Program, name: str) -> Class | None:
    if not (layout := layout_of(name)) or not program.files.layout_views(layout):
        return None
    return Class(name, "class", (Type(VIEW_BINDING), Type("java.lang.Object")))


def members(program: Program, owner: str, name: str) -> tuple[Member, ...]:
    if name in ("inflate", "bind"):
        return (Member(owner, name, Type(owner, (), False), (Parameter("", UNKNOWN, variadic=True),), _STATIC),)
    variants = program.files.layout_views(layout_of(owner))
    wanted = "" if name == "getRoot" else name
    tags = [tag for views in variants for view_id, tag in views.items() if field_name(view_id) == wanted]
    if not tags:
        return ()
    classes = {_class_of(program, owner, tag) for tag in tags}
    view = Type(classes.pop() if len(classes) == 1 else _VIEW, (), len(tags) < len(variants))
    return (Member(owner, name, view, None if wanted else (), frozenset(["final"])),)


def _class_of(program: Program, owner: str, tag: str) -> str:
    if tag.startswith("@layout/"):  # an <include>
        return f"{owner.rpartition('.')[0]}.{field_name('_' + tag[8:])}Binding"
    if "." in tag:
        return program.canonical(tag.replace("$", "."))
    names = (f"android.{package}.{tag}" for package in ("widget", "view", "webkit"))
    return next(filter(platform.find_class, names), _VIEW)
