from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.lessons import UNSET, Lessons
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.initialisation.shared.initialisation import is_handled, needs, writes_of
from crashguard.rules.initialisation.shared.unset import IN_USE, claims
from crashguard.rules.shared.branching import asks_own_state
from crashguard.rules.shared.life import class_of, life_of


def find(code: Code) -> Iterator[Claim]:
    return claims(code, IN_USE)


def _taught(code: Code, lessons: Lessons) -> Iterator[Claim]:
    for read, use, field in needs(code) if any(lessons.about(UNSET, use) for use in code.uses) else ():
        life = life_of(code, class_of(read))
        for lesson in lessons.about(UNSET, read):
            ways = [each for each in life.moments(read) if lesson.callback in each.names]
            writes = [each for each in writes_of(code, life, field) if lesson.callback in each.names]
            bare = (way for way in ways if not is_handled(way) and not any(map(asks_own_state, way.path)))
            if any(all(write.position > way.position for write in writes) for way in bare):
                yield lesson.claim(use, f"`{field.name}` may not be set in `{lesson.callback}`")


RULE = Rule(
    name="unset-field",
    severity="warning",
    exception="NullPointerException or UninitializedPropertyAccessException",
    about="A field, lateinit property or injected member is needed where it may not be set yet: nothing sets it, "
    "or only a later lifecycle method, a later line, a callback or one of several paths does.",
    cure="Set it before it is needed, on every path, or check it first.",
    in_code=find,
    taught=_taught,
)
