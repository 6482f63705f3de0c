"""Markdown for a comment or a job summary. Users' text goes in code spans, where it cannot mention, link or be HTML."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from crashguard.assessment.result import Assessment
from crashguard.findings.rule import Finding
from crashguard.report.text import printable, unexpected
from crashguard.report.verdict import Verdict, count

Address = Callable[[str, int], str]  # of a file's line on the web
_ICONS = {"low": "⚪", "medium": "🟡", "high": "🔴", "warning": "⚠️", "error": "❌", "hint": "💡"}
_SHOWN = 3
_MAX_HINTS = 20
_MAX_TEXT = 300
# Seven digits could be taken for a commit's hash.
_NUMBER = r"[-+]?\d{1,6}(?:,\d{3})*(?:\.\d{1,6})?(?:%|th)?|\d{4}-\d\d-\d\d"
_PLAIN = rf"\(?(?:[A-Z]?[a-z]+(?:-[a-z]+)*(?:'s?)?|[A-Z]{{0,5}}|{_NUMBER}|=|\+/-)\)?"


def code(text: str) -> str:
    text = printable(text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}…").strip() or "…"
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def prose(text: str) -> str:
    """A sentence with users' text in it: whatever is not a plain word or number becomes code."""
    words = []
    for word in re.findall(r"`[^`]+`\S*|\S+", text):
        core = word.rstrip(".,:;")
        is_plain = re.fullmatch(_PLAIN, core)
        words.append(word if is_plain else code(core.strip("`")) + word[len(core) :])
    return " ".join(words)


def as_markdown(verdict: Verdict, findings: int = 50, address: Address | None = None) -> str:
    """It lists at most `findings` findings, and says how many it leaves out."""
    assessment, place = verdict.assessment, partial(_place, address=address)
    blocks = [f"### {headline(verdict)}"]
    if assessment.findings:
        blocks.append("\n".join(item(finding, place) for finding in assessment.findings[:findings]))
    if (hidden := len(assessment.findings) - findings) > 0:
        blocks.append(f"{hidden:,} more {'finding is' if hidden == 1 else 'findings are'} left out here.")
    if verdict.adds_risk:
        blocks.append(f"Also, {verdict.risk}.")
    if commits := verdict.riskiest_commits[:_SHOWN]:
        blocks += ["The riskiest commits:", "\n".join(map(_commit, commits))]
    if verdict.shows_risk and assessment.level != "low":
        blocks += _where_to_look(assessment, place)
    if assessment.hints and findings:
        blocks.append(folded_hints(assessment.hints, min(findings, _MAX_HINTS), place))
    if verdict.shows_risk and len(verdict.commits) > _SHOWN and findings:
        blocks.append(_folded(f"{len(verdict.commits)} commits, one by one", list(map(_commit, verdict.commits))))
    skipped = unexpected(assessment.skipped)
    notes = [*assessment.missing, *(f"Skipped `{skip.path}`: {skip.reason}" for skip in skipped[:_SHOWN])]
    notes += [f"{len(skipped) - _SHOWN} more files were skipped"] if len(skipped) > _SHOWN else []
    blocks += [f"{prose(note)}." for note in notes]
    if assessment.commit:
        blocks.append(f"Assessed at {assessment.commit[:9]}.")
    return "\n\n".join(blocks)


def headline(verdict: Verdict) -> str:
    findings, level = verdict.assessment.findings, verdict.assessment.level
    icon = _ICONS[findings[0].severity if findings else level if verdict.shows_risk else "low"]
    return f"{icon} crashguard: {verdict.headline}"


def whole_place(path: str, line: int) -> str:
    return f"**{code(f'{path}:{line}')}**"


def _place(path: str, line: int, address: Address | None) -> str:
    text = whole_place(path.rpartition("/")[2] if len(path) > 40 else path, line)
    return f"[{text}]({address(path, line)})" if address else text


def item(finding: Finding, place: Callable[[str, int], str] = whole_place) -> str:
    return (
        f"- {_ICONS[finding.severity]} {place(finding.path, finding.line)} ({finding.rule})\\\n"
        f"  {code(finding.code[:120])}\\\n"
        f"  {prose(finding.message)}"
    )


def folded_hints(hints: Sequence[Finding], limit: int, place: Callable[[str, int], str] = whole_place) -> str:
    rows = [item(hint, place) for hint in hints[:limit]]
    rows += [f"- and {len(hints) - limit:,} more"] if len(hints) > limit else []
    return _folded(f"{count(len(hints), 'hint')}, of a kind that is often wrong", rows)


def _folded(title: str, rows: list[str]) -> str:
    return "\n".join([f"<details><summary>{title}</summary>", "", *rows, "", "</details>"])


def _where_to_look(assessment: Assessment, place: Callable[[str, int], str]) -> list[str]:
    blocks = []
    if assessment.reasons and not (assessment.errors or assessment.is_only_large):
        blocks.append(f"Why: {'; '.join(reason.text for reason in assessment.reasons[:_SHOWN])}.")
    if lines := assessment.lines_to_read[:_SHOWN]:
        rows = (f"- {place(line.path, line.line)}: {code(line.code[:120])}" for line in lines)
        blocks += [f"{'Other lines' if assessment.findings else 'Lines'} to read first:", "\n".join(rows)]
    for fix in assessment.earlier_fixes[:1]:
        name = code(fix.path.rpartition("/")[2])
        blocks.append(f"{name} has crashed before; {fix.commit[:9]} fixed it: {code(fix.subject[:100])}")
    return blocks


def _commit(commit: Assessment) -> str:
    return f"- {str(commit.commit)[:9]} {commit.probability:.1%} {code(str(commit.subject)[:72])}"


def within(limit: int, verdict: Verdict, findings: int, address: Address) -> str:
    """The fullest report that fits in `limit` bytes."""
    while len((text := as_markdown(verdict, findings, address)).encode()) > limit and findings:
        findings //= 2
    return text
