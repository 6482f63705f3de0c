"""Markdown for a comment or a job summary. Users' text goes in code spans, where it cannot mention, link or be HTML."""

import re
from collections.abc import Sequence

from crashguard.assessment.result import Assessment
from crashguard.findings.rule import Finding
from crashguard.report.text import printable, standing, unexpected

_ICONS = {"low": "🟢", "medium": "🟡", "high": "🔴", "warning": "⚠️", "error": "❌", "hint": "💡"}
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


def as_markdown(assessment: Assessment, commits: Sequence[Assessment] = (), findings: int = 50) -> str:
    """It lists at most `findings` findings, and says how many it leaves out."""
    blocks = [f"### {headline(assessment)}"]
    if assessment.metrics.nf:
        blocks.append(_verdict(assessment))
    if assessment.findings:
        blocks.append("\n".join(map(item, assessment.findings[:findings])))
    if (hidden := len(assessment.findings) - findings) > 0:
        blocks.append(f"{hidden:,} more {'finding is' if hidden == 1 else 'findings are'} left out here.")
    if assessment.level != "low":
        blocks += _where_to_look(assessment)
    if assessment.hints and findings:
        blocks.append(folded_hints(assessment.hints, min(findings, _MAX_HINTS)))
    if len(commits) > 1:
        blocks.append(_commits(commits))
    skipped = unexpected(assessment.skipped)
    notes = [*assessment.missing, *(f"Skipped `{skip.path}`: {skip.reason}" for skip in skipped[:_SHOWN])]
    notes += [f"{len(skipped) - _SHOWN} more files were skipped"] if len(skipped) > _SHOWN else []
    blocks += [f"{prose(note)}." for note in notes]
    if assessment.commit:
        blocks.append(f"Assessed at {assessment.commit[:9]}.")
    return "\n\n".join(blocks)


def headline(assessment: Assessment) -> str:
    if not assessment.metrics.nf and not assessment.findings:
        return "crashguard: no app code to assess"
    return f"{_ICONS[assessment.level]} crashguard: {assessment.level} crash risk"


def _verdict(assessment: Assessment) -> str:
    if errors := len(assessment.errors):
        return f"{errors:,} {'line' if errors == 1 else 'lines'} will crash when reached."
    verdict = f"About {assessment.probability:.0%} of changes like this one need a crash fix later"
    verdict = verdict.replace("About 0%", "Under 1%")
    if assessment.level == "low":
        return f"{verdict}."
    reasons = "; ".join(reason.text for reason in assessment.reasons[:_SHOWN])
    return f"{verdict}. That ranks {standing(assessment)}." + (f" Why: {reasons}." if reasons else "")


def item(finding: Finding, whole_path: bool = False) -> str:
    return (
        f"- {_ICONS[finding.severity]} {_place(finding.path, finding.line, whole_path)} ({finding.rule})\\\n"
        f"  {code(finding.code[:120])}\\\n"
        f"  {prose(finding.message)}"
    )


def folded_hints(hints: Sequence[Finding], limit: int, whole_path: bool = False) -> str:
    title = f"{len(hints):,} {'hint' if len(hints) == 1 else 'hints'}, of a kind that is often wrong"
    rows = [item(hint, whole_path) for hint in hints[:limit]]
    rows += [f"- and {len(hints) - limit:,} more"] if len(hints) > limit else []
    return _folded(title, rows)


def _folded(title: str, rows: list[str]) -> str:
    return "\n".join([f"<details><summary>{title}</summary>", "", *rows, "", "</details>"])


def _place(path: str, line: int, whole_path: bool = False) -> str:
    name = path.rpartition("/")[2] if len(path) > 40 and not whole_path else path
    return f"**{code(f'{name}:{line}')}**"


def _where_to_look(assessment: Assessment) -> list[str]:
    blocks = []
    if lines := assessment.lines_to_read[:_SHOWN]:
        blocks += [
            "Read these lines first:",
            "\n".join(f"- {_place(x.path, x.line)}: {code(x.code[:120])}" for x in lines),
        ]
    for fix in assessment.earlier_fixes[:1]:
        name = code(fix.path.rpartition("/")[2])
        blocks.append(f"{name} has crashed before; {fix.commit[:9]} fixed it: {code(fix.subject[:100])}")
    return blocks


def _commits(commits: Sequence[Assessment]) -> str:
    rows = [f"- {_ICONS[c.level]} {str(c.commit)[:9]} {c.probability:.1%} {code(str(c.subject)[:72])}" for c in commits]
    return _folded(f"{len(commits)} commits, one by one", rows)


def within(limit: int, assessment: Assessment, commits: Sequence[Assessment], findings: int) -> str:
    """The fullest report that fits in `limit` bytes."""
    while len((text := as_markdown(assessment, commits, findings)).encode()) > limit and (findings or commits):
        findings, commits = (findings // 2, commits) if findings > _SHOWN or not commits else (findings, ())
    return text
