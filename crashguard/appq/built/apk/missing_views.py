"""Classes that layouts name, and the app lacks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from struct import pack
from xml.etree.ElementTree import Element

from crashguard.appq.built.apk.binary_xml import dotted_strings, parse_xml, read_xml
from crashguard.appq.built.apk.bytecode import used_layouts
from crashguard.appq.built.apk.contents import Contents
from crashguard.appq.built.apk.dex import Dex
from crashguard.appq.built.apk.faults import Fault, doubted
from crashguard.appq.built.apk.manifest import attribute, qualified
from crashguard.appq.built.apk.other_code import OtherCode, is_framework
from crashguard.appq.built.apk.resources import Resource, layout_entries

_CLASS = re.compile(r"(?:[^\W\d]\w*)?(?:\.[^\W\d][\w$]*)+")
_OWN_ATTRIBUTES = "{http://schemas.android.com/apk/res-auto}"
_REFERENCE = re.compile(rb"\x08\x00\x00[\x01\x07](?=(....))", re.DOTALL)  # a value's size and type, then a number
_SHOWN = 3


def missing_views(app: Contents, other: OtherCode) -> Iterator[Fault]:
    places, includers, names = _read_layouts(app)
    if not places:
        return
    reaching = {number: _reaching(number, includers) for each in places.values() for number, *_ in each}
    asked = {number: names[number] for each in reaching.values() for number in each}

    def used_in(dex: Dex) -> Iterator[int | str]:
        yield from used_layouts(dex, asked)
        yield from (name for name in places if dex.string_number(name) is not None)

    used = set(app.search(used_in))
    for name, layouts in sorted(places.items()):
        inflated = [layout for layout in layouts if not used.isdisjoint(reaching[layout.number]) or not app.has_methods]
        paths = sorted(
            {f"layout{'-' * bool(each.qualifier)}{each.qualifier}/{each.name}" for each in inflated or layouts}
        )
        where = ", ".join(paths[:_SHOWN]) + f" and {len(paths) - _SHOWN} more" * (len(paths) > _SHOWN)
        text = f"{name} is not in the code, so the app crashes when it inflates {where}."
        yield doubted(
            Fault("missing-class", name, text, "Keep the class in R8's rules, or correct the layout."),
            "no code names that layout" * (not inflated),
            "the code has the name, so a factory may put another class in its place" * (name in used),
            other.later(name),
        )


def _read_layouts(app: Contents) -> tuple[dict[str, list[Resource]], dict[bytes, set[int]], dict[int, str]]:
    """The layouts of each missing class, the layouts that refer to each resource, and the layouts' names."""

    def is_missing(text: str) -> bool:
        name = qualified(text, app.package)
        return bool(_CLASS.fullmatch(text)) and name not in app.classes and not is_framework(name)

    places, includers, names = defaultdict(list), defaultdict(set), {}
    for part in app.parts:
        with part.opened() as archive:
            files, read = set(part.names), dict[str, tuple[list[bytes], set[str]]]()
            for layout in layout_entries(archive):
                names[layout.number], file = layout.name, layout.value
                if re.fullmatch(r"@[0-9A-F]{8}", file):
                    includers[pack("<I", int(file[1:], 16))].add(layout.number)
                if file in files and file not in read:
                    is_suspect = any(map(is_missing, dotted_strings(content := read_xml(archive, file), file)))
                    classes = _classes(parse_xml(archive, file)) if is_suspect else ()
                    read[file] = _REFERENCE.findall(content), set(filter(is_missing, classes))
                references, missing = read.get(file, ((), ()))
                for number in references:
                    includers[number].add(layout.number)
                for name in missing:
                    places[qualified(name, app.package)].append(layout)
    return places, includers, names


def _classes(root: Element) -> Iterator[str]:
    for element in root.iter():
        if not isinstance(tag := element.tag, str):
            continue
        yield tag
        if tag in ("view", "fragment") or tag.endswith(".FragmentContainerView"):
            yield element.get("class") or (attribute(element, "name") if tag != "view" else "")
        if tag.endswith("RecyclerView"):
            yield element.get(f"{_OWN_ATTRIBUTES}layoutManager", "")
        if tag.endswith("CoordinatorLayout"):
            yield from (child.get(f"{_OWN_ATTRIBUTES}layout_behavior", "") for child in element)


def _reaching(layout: int, includers: dict[bytes, set[int]]) -> set[int]:
    """It, and the layouts that include it at any depth."""
    found, waiting = {layout}, [layout]
    while waiting:
        waiting += (new := includers.get(pack("<I", waiting.pop()), set()) - found)
        found |= new
    return found
