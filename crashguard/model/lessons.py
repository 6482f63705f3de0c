"""The lessons of a model file. docs/lessons.md describes them."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from crashguard.findings.lessons import KINDS, THROWS, UNSET, Lesson, Record
from crashguard.findings.rule import HINT, WARNING

MAX_LESSONS = 10_000
_NAME = r"[\w$]+"
_SYMBOL = rf"(?:(?:{_NAME}|\*)\.)+(?:{_NAME}|<init>)(?:\([\w$?, ]*\))?"
_FORMS = {  # what each text must match, and an example
    "kind": ("|".join(KINDS), "null"),
    "symbol": (_SYMBOL, "com.example.Store.find"),
    "on": (_SYMBOL, "com.example.Store.cache"),
    "key": (r"[^\x00-\x1f]{1,200}", "user_id"),
    "callback": (_NAME, "onStop"),
    "exception": (rf"(?:(?:{_NAME}|\*)\.)*{_NAME}", "java.lang.IllegalStateException"),
    "tier": (f"{WARNING}|{HINT}", WARNING),
}
_ONLY_FOR = {"exception": THROWS, "callback": UNSET}
_PACKAGE = r"(?<![\w.])(?:[a-z*]\w*\.)+(?=[A-Z])"


class Book(NamedTuple):
    """`learnt` has the tier of each lesson as `train` last wrote it. So whatever differs is a maintainer's edit."""

    lessons: tuple[Lesson, ...] = ()
    learnt: Mapping[str, str] = {}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Book:
        entries, learnt = data.get("lessons", []), data.get("learnt", {})
        if not isinstance(entries, list) or len(entries) > MAX_LESSONS:
            raise ValueError(f"`lessons` must be a list of at most {MAX_LESSONS:,} lessons")
        if not isinstance(learnt, dict):
            raise ValueError("`learnt` must be an object")
        lessons = []
        for number, entry in enumerate(entries, 1):
            try:
                lessons.append(lesson_from(entry))
            except ValueError as error:
                raise ValueError(f"lesson {number}: {error}") from None
        return cls(tuple(lessons), learnt)

    def to_data(self) -> dict[str, Any]:
        return {"lessons": list(map(lesson_data, self.lessons)), "learnt": dict(self.learnt)}

    def is_by_hand(self, lesson: Lesson) -> bool:
        return self.learnt.get(lesson.text) != lesson.tier

    def adding(self, lesson: Lesson) -> Book:
        """It takes the place of one that says the same, and is the maintainer's from then on."""
        same = [each for each in self.lessons if each.text == lesson.text or _is_masked(each.text, lesson.text)]
        for each in same[:1]:
            lesson = each._replace(tier=lesson.tier, fixes=lesson.fixes or each.fixes)
        learnt = {text: tier for text, tier in self.learnt.items() if text != lesson.text}
        return Book((*(each for each in self.lessons if each not in same), lesson), learnt)

    def without(self, gone: Collection[Lesson]) -> Book:
        learnt = {lesson.text: lesson.tier for lesson in gone} | {**self.learnt}
        return Book(tuple(lesson for lesson in self.lessons if lesson not in gone), learnt)

    def relearnt(self, fresh: Iterable[Lesson]) -> Book:
        """What a maintainer has added, changed or deleted stays so, even if its class has moved since."""
        own, present = list(filter(self.is_by_hand, self.lessons)), {lesson.text for lesson in self.lessons}
        untouched = present - {lesson.text for lesson in own}
        edited = {text: tier for text, tier in self.learnt.items() if text not in untouched}
        settled = {without_packages(text) for text in (*edited, *(lesson.text for lesson in own))}
        kept = [each for each in fresh if each.text in untouched or without_packages(each.text) not in settled]
        return Book((*own, *kept), edited | {lesson.text: lesson.tier for lesson in kept})


def _is_masked(masked: str, text: str) -> bool:
    return "*" in masked and bool(re.fullmatch(re.escape(masked).replace(r"\*", r"\w+"), text))


def without_packages(text: str) -> str:
    return re.sub(_PACKAGE, "", text)


def lesson_data(lesson: Lesson) -> dict[str, Any]:
    data = lesson._asdict() | {"fixes": list(lesson.fixes), "tested": lesson.tested and lesson.tested._asdict()}
    return {key: value for key, value in data.items() if value}


def lesson_from(entry: object) -> Lesson:
    """A ValueError says what is wrong, and what would be right."""
    if not isinstance(entry, dict):
        raise ValueError('write it like {"kind": "null", "symbol": "com.example.Store.find"}')
    if unknown := sorted(entry.keys() - Lesson._fields):
        raise ValueError(f"there is no key {unknown[0]!r}; the keys are {', '.join(Lesson._fields)}")
    texts: dict[str, Any] = {key: _text(key, entry[key]) for key in _FORMS if entry.get(key) not in (None, "")}
    for key in ("kind", "symbol", *(key for key, kind in _ONLY_FOR.items() if kind == texts.get("kind"))):
        if key not in texts:
            raise ValueError(f"it needs `{key}`, such as {_FORMS[key][1]}")
    for key, kind in _ONLY_FOR.items():
        if key in texts and texts["kind"] != kind:
            raise ValueError(f"only the kind `{kind}` takes `{key}`")
    fixes, tested = entry.get("fixes", []), entry.get("tested")
    if not isinstance(fixes, list) or not all(re.fullmatch("[0-9a-f]{7,64}", str(fix)) for fix in fixes):
        raise ValueError('`fixes` must be a list of commit hashes, such as ["1a2b3c4d5"]')
    counts = [tested.get(key) for key in Record._fields] if isinstance(tested, dict) else [tested]
    if tested is not None and [type(count) for count in counts] != [int] * len(Record._fields):
        raise ValueError("`tested` is for `train` to write; remove it")
    return Lesson(**texts, fixes=tuple(map(str, fixes)), tested=Record._make(counts) if tested else None)


def _text(key: str, value: object) -> str:
    form, example = _FORMS[key]
    text = value if isinstance(value, str) else ""
    if key in ("kind", "tier"):
        text, example = text.strip().lower(), form.replace("|", " or ")
    elif key != "key":  # as it is copied from Javadoc, a stack trace or an IDE
        text = re.sub(r"(?<=\w)(?:#|::|\$(?=[A-Z]))", ".", "".join(text.split())).replace(",", ", ")
        example = f"like {example}"
    if not re.fullmatch(form, text):
        raise ValueError(f"`{key}` is {json.dumps(value)[:100]}; make it {example}")
    return text
