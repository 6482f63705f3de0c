"""An app's lessons, as `train` and `lessons` list them."""

from collections.abc import Iterable

from crashguard.findings.lessons import Lesson
from crashguard.model.lessons import without_packages
from crashguard.report.document import Table


def lessons_table(lessons: Iterable[Lesson]) -> Table:
    rows = [
        (
            str(number),
            lesson.tier,
            " ".join(fix[:9] for fix in lesson.fixes[-1:]) or "by hand",
            *(map(str, lesson.tested) if lesson.tested else ("", "", "")),
            without_packages(lesson.text),
        )
        for number, lesson in enumerate(lessons, 1)
    ]
    return Table(("No.", "Tier", "Fix", "Later commits", "Findings", "Later fixed", "Lesson"), rows)
