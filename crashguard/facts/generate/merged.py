"""All the sources as one table."""

import re
from pathlib import Path
from typing import Any

from crashguard.facts.generate import android, androidx, corrections, index, shorthand, sources
from crashguard.facts.generate.api import VOID, Api, Entry, retyped
from crashguard.facts.generate.compiled_code import add_builtins
from crashguard.facts.generate.kotlin_names import MAPPED
from crashguard.facts.generate.merging import superclass_first
from crashguard.symbols import ARRAY, FUNCTION, Member, Type


def merged_table(cache: Path) -> dict[str, Any]:
    kotlin, java, jetpack = (
        sources.kotlin_libraries(cache),
        sources.java_libraries(cache),
        sources.androidx_sources(cache),
    )
    libraries = kotlin.api | java.api | androidx.androidx_api(jetpack)
    api = {name: entry for name, entry in libraries.items() if "internal" not in name.split(".")}
    hidden = {name: entry for each in [kotlin, java, *jetpack.compiled] for name, entry in each.hidden.items()}
    _add_hidden_parents(api, hidden | libraries)
    api = {name: retyped(entry, _as_kotlin_sees) for name, entry in api.items()}
    api |= android.android_api(sources.android_sources(cache))
    add_builtins(api, sources.kotlin_builtins(cache))
    api[ARRAY].members.append(Member(ARRAY, "length", Type("int", (), False), None, frozenset(["final"])))
    for name in ("libraries.txt", "compose.txt", "data.txt", "media.txt"):  # each may name the classes of earlier ones
        shorthand.add_declarations(api, (corrections.SUPPLEMENT / name).read_text(encoding="utf-8"))
    api = superclass_first(api)
    notes = corrections.read_notes()
    corrections.correct(api, notes)
    broadcasts = [*sources.broadcasts(cache), *notes["broadcasts"]]
    return index.table_of(api, kotlin.aliases | MAPPED, corrections.moved_packages(api, notes), broadcasts)


def _add_hidden_parents(api: Api, hidden: Api) -> None:
    """An app cannot name them, but it calls what public classes inherit from them."""
    queue: list[Entry] = list(api.values())
    for entry in queue:
        for parent in entry.head.supertypes:
            if parent.name not in api and parent.name in hidden:
                api[parent.name] = hidden[parent.name]
                queue.append(api[parent.name])


def _as_kotlin_sees(kind: Type) -> Type:
    if kind.name == "kotlin.Unit":
        return VOID
    return kind._replace(name=FUNCTION) if re.fullmatch(r"kotlin\.jvm\.functions\.Function\d+", kind.name) else kind
