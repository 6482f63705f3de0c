"""The rules that still match patterns."""

from collections.abc import Iterator

from crashguard.findings.code import Region
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Rule
from crashguard.source.file import Source


def faults(rule: Rule, context: Context) -> Iterator[Fault]:
    cause = context.raising_target_sdk_to(rule.target_sdk) if rule.target_sdk else ()
    if cause:
        sources = context.app.sources(context.app.users(rule.triggers))
        regions = [region for path, s in sources for region in _regions(context, path, s, [range(s.line_count)])]
    else:
        regions = []
        for file in context.change.code_files:
            regions += _regions(context, *context.side(file), [h.new if context.after else h.old for h in file.hunks])
    for region in regions:
        if rule.in_code and any(map(region.text.__contains__, rule.triggers)):
            for spot, detail in rule.in_code(region):
                yield Fault(detail, detail, ((region.path, spot.line), *cause), bool(cause))


def _regions(context: Context, path: str, source: Source, places: list[range]) -> Iterator[Region]:
    """The functions that hold the places, and the stretches of the places between them."""
    if source.parse_problem or not source.text:
        return
    done = 0
    for place in places:
        start, end = source.offsets[place.start], source.offsets[place.stop]
        for function in source.functions_at([place]):
            if function.start >= done:
                if max(start, done) < function.start:
                    yield Region(context, path, source, max(start, done), function.start)
                yield Region(context, path, source, function.start, done := function.end)
        if max(start, done) < end:
            yield Region(context, path, source, max(start, done), end)
