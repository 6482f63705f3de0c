"""A scan for people: in the terminal, as Markdown, and as a page by rule and file."""

from collections.abc import Iterator
from itertools import groupby

from crashguard.assessment.scan.result import Scan
from crashguard.findings.rule import HINT, SEVERITIES, Finding
from crashguard.report import html, markdown, text
from crashguard.report.verdict import count
from crashguard.rules import rule_named

_STYLE = """
summary { cursor: pointer; margin-top: 1.6rem; border-bottom: 1px solid #d5dae2 }
summary h2 { display: inline; border: 0; font-size: 1.25rem }
h3 { font: 600 14px/1.4 ui-monospace, monospace; margin: 1.3rem 0 0; overflow-wrap: anywhere }
pre { margin: .5rem 0 .2rem; padding: .4rem .7rem }
pre b { color: #5b6575; font-weight: 400; margin-right: 1rem; user-select: none }
pre + p { margin: 0; font-size: 15px }
.error { color: #b3261e; font-weight: 600 }
.warning { color: #8a5a00 }
.hint { color: #5b6575 }
"""


def _summary(scan: Scan) -> str:
    if not scan.files:
        return "no app code to scan; `crashguard doctor` says what is left out"
    errors, at = len(scan.errors), f" at {scan.commit[:9]}" if scan.commit else ""
    found = f"{count(errors, 'error')} and {count(len(scan.findings) - errors, 'warning')}"
    hints = f", and {count(len(scan.hints), 'hint')}" if scan.hints else ""
    return f"{found if scan.findings else 'no findings'} in {count(scan.files, 'file')}{at}{hints}"


def _groups(findings: list[Finding]) -> list[list[Finding]]:
    """By severity, the gravest first, and rule."""
    ordered = sorted(findings, key=lambda finding: (SEVERITIES.index(finding.severity), finding.rule))
    return [list(group) for _, group in groupby(ordered, _anchor)]


def _anchor(finding: Finding) -> str:
    is_lowered = finding.severity != rule_named(finding.rule).severity
    return f"{finding.rule}-{finding.severity}s" if is_lowered else finding.rule


def as_text(scan: Scan, paint: text.Paint = text.plain) -> str:
    """The errors and the sum come last, where a terminal leaves them in sight."""
    warnings = [finding for finding in scan.findings if finding.severity != "error"]
    rows = [text.skip_row(skip, paint) for skip in text.unexpected(scan.skipped)]
    for first, *others in text.alike([*scan.hints, *warnings, *scan.errors]):
        rows += text.finding_rows(first, others, paint, verbose=True)
    return "\n".join([*rows, f"crashguard: {_summary(scan)}"])


def as_markdown(scan: Scan) -> str:
    blocks = [f"### crashguard: {_summary(scan)}"]
    for group in _groups(scan.findings):
        blocks += [f"#### {group[0].rule} ({len(group):,})", "\n".join(map(markdown.item, group))]
    if scan.hints:
        blocks.append(markdown.folded_hints(scan.hints, len(scan.hints)))
    skips = (f"Skipped `{skip.path}`: {skip.reason}" for skip in text.unexpected(scan.skipped))
    return "\n\n".join([*blocks, *(f"{markdown.prose(note)}." for note in (*scan.missing, *skips))])


def as_page(scan: Scan) -> str:
    groups = _groups(scan.findings + scan.hints)
    parts = [f"<p>{html.sentence(_summary(scan).capitalize())}.</p>", *_contents(groups)]
    parts += [line for group in groups for line in _section(group)]
    skips = (f"Skipped `{skip.path}`: {skip.reason}" for skip in text.unexpected(scan.skipped))
    if notes := [f"<li>{html.sentence(note)}.</li>" for note in (*scan.missing, *skips)]:
        parts += ["<h2>Not checked</h2><ul>", *notes, "</ul>"]
    return html.page("crashguard scan", parts, _STYLE)


def _contents(groups: list[list[Finding]]) -> Iterator[str]:
    if groups:
        yield '<div class="wide"><table><tr><th>Rule<th>Severity<th>Findings<th>Files<th>Exception'
        for findings in groups:
            first, files = findings[0], len({finding.path for finding in findings})
            rule = rule_named(first.rule)
            yield f'<tr><td><a href="#{_anchor(first)}">{rule.name}</a><td class="{first.severity}">{first.severity}'
            yield f"<td>{len(findings):,}<td>{files:,}<td>{html.escaped(rule.exception)}"
        yield "</table></div>"


def _section(findings: list[Finding]) -> Iterator[str]:
    rule, severity = rule_named(findings[0].rule), findings[0].severity
    counted = f'<span class="{severity}">{count(len(findings), severity)}</span>'
    state = "" if severity == HINT else " open"
    yield f'<details{state} id="{_anchor(findings[0])}"><summary><h2>{rule.name}</h2> {counted}</summary>'
    yield f"<p>{html.sentence(rule.about)} <strong>{html.sentence(rule.cure)}</strong></p>"
    for path, in_file in groupby(findings, lambda finding: finding.path):
        yield f"<h3>{html.escaped(path)}</h3>"
        for finding in in_file:
            yield f"<pre><b>{finding.line}</b>{html.escaped(finding.code)}</pre>"
            yield f"<p>{html.sentence(finding.message.removesuffix(f' {rule.cure}'))}</p>"
    yield "</details>"
