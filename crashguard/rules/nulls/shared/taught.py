"""Where a value throws that, by one of the app's own lessons, can be null."""

from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.findings.changed_code import Code
from crashguard.findings.lessons import NULL, Lesson, Lessons
from crashguard.rules.nulls.shared.null_suspects import Suspect, name_of, suspects
from crashguard.rules.nulls.shared.passed_on import first_throw
from crashguard.rules.shared.dereferences import throws_on
from crashguard.rules.shared.surroundings import running_scope


def taught_nulls(code: Code, lessons: Lessons) -> Iterator[tuple[Suspect, Use, Lesson, str]]:
    """For each lesson the first in each function or callback, with the use that gives the null, and what to say."""
    taught = {use: found[0] for use in code.uses if (found := lessons.about(NULL, use))}
    direct = [each for each in suspects(code) if each.root.origin in taught] if taught else []
    seen, passed = set(), taught.keys() - {each.root.origin for each in direct}
    for suspect in (*direct, *_in_helpers(code, passed)):
        source = suspect.root.origin
        if source and (place := (taught[source], running_scope(suspect.use))) not in seen and suspect.throws():
            seen.add(place)
            yield suspect, source, taught[source], f"{name_of(source.result)} can be null"


def _in_helpers(code: Code, sources: set[Use]) -> Iterator[Suspect]:
    for function in code.functions if sources else ():
        for source in filter(sources.__contains__, function.uses):
            if (use := first_throw(value := source.result)) and not throws_on(use, value):
                yield Suspect(function, use, value, value, None)
