"""A scan for people: in the terminal, as Markdown, and as a page by rule and file."""

from collections.abc import Iterator
from itertools import groupby

from crashguard.assessment.scan.result import Scan
from crashguard.findings.rule import Finding
from crashguard.report import html, markdown, text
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
"""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _summary(scan: Scan) -> str:
    if not scan.files:
        return "no app code to scan; `crashguard doctor` says what is left out"
    errors, at = len(scan.errors), f" at {scan.commit[:9]}" if scan.commit else ""
    found = f"{_count(errors, 'error')} and {_count(len(scan.findings) - errors, 'warning')}"
    return f"{found if scan.findings else 'no findings'} in {_count(scan.files, 'file')}{at}"


def _by_rule(scan: Scan) -> dict[str, list[Finding]]:
    """Errors first."""
    ordered = sorted(scan.findings, key=lambda finding: (finding.severity, finding.rule))
    return {name: list(group) for name, group in groupby(ordered, lambda finding: finding.rule)}


def as_text(scan: Scan, paint: text.Paint = text.plain) -> str:
    """The errors and the sum come last, where a terminal leaves them in sight."""
    warnings = [finding for finding in scan.findings if finding.severity != "error"]
    rows = [text.skip_row(skip, paint) for skip in text.unexpected(scan.skipped)]
    for first, *others in text.alike([*warnings, *scan.errors]):
        rows += text.finding_rows(first, others, paint, verbose=True)
    return "\n".join([*rows, f"crashguard: {_summary(scan)}"])


def as_markdown(scan: Scan) -> str:
    blocks = [f"### crashguard: {_summary(scan)}"]
    for name, findings in _by_rule(scan).items():
        blocks += [f"#### {name} ({len(findings):,})", "\n".join(markdown.item(f, whole_path=True) for f in findings)]
    skips = (f"Skipped `{skip.path}`: {skip.reason}" for skip in text.unexpected(scan.skipped))
    return "\n\n".join([*blocks, *(f"{markdown.prose(note)}." for note in (*scan.missing, *skips))])


def as_page(scan: Scan) -> str:
    rules = _by_rule(scan)
    parts = [f"<p>{html.sentence(_summary(scan).capitalize())}.</p>", *_contents(rules)]
    parts += [line for name, findings in rules.items() for line in _section(name, findings)]
    skips = (f"Skipped `{skip.path}`: {skip.reason}" for skip in text.unexpected(scan.skipped))
    if notes := [f"<li>{html.sentence(note)}.</li>" for note in (*scan.missing, *skips)]:
        parts += ["<h2>Not checked</h2><ul>", *notes, "</ul>"]
    return html.page("crashguard scan", parts, _STYLE)


def _contents(rules: dict[str, list[Finding]]) -> Iterator[str]:
    if rules:
        yield '<div class="wide"><table><tr><th>Rule<th>Severity<th>Findings<th>Files<th>Exception'
        for name, findings in rules.items():
            rule, files = rule_named(name), len({finding.path for finding in findings})
            yield f'<tr><td><a href="#{name}">{name}</a><td class="{rule.severity}">{rule.severity}'
            yield f"<td>{len(findings):,}<td>{files:,}<td>{html.escaped(rule.exception)}"
        yield "</table></div>"


def _section(name: str, findings: list[Finding]) -> Iterator[str]:
    rule = rule_named(name)
    count = f'<span class="{rule.severity}">{_count(len(findings), rule.severity)}</span>'
    yield f'<details open id="{name}"><summary><h2>{name}</h2> {count}</summary>'
    yield f"<p>{html.sentence(rule.about)} <strong>{html.sentence(rule.cure)}</strong></p>"
    for path, in_file in groupby(findings, lambda finding: finding.path):
        yield f"<h3>{html.escaped(path)}</h3>"
        for finding in in_file:
            yield f"<pre><b>{finding.line}</b>{html.escaped(finding.code)}</pre>"
            yield f"<p>{html.sentence(finding.message.removesuffix(f' {rule.cure}'))}</p>"
    yield "</details>"
