"""The terminal report. It writes its own few colour codes, because loading rich would slow the hook by a third."""

from collections.abc import Callable, Iterable, Iterator

from crashguard.assessment.result import Assessment
from crashguard.findings.rule import Finding
from crashguard.project.layout import SUFFIXES
from crashguard.report.verdict import Verdict
from crashguard.source.change import GENERATED, MERGED, Skipped

Paint = Callable[[str, str], str]
_CODES = {"low": "0", "medium": "33", "high": "1;31", "warning": "33", "error": "1;31", "hint": "36", "faint": "2"}
_SHOWN = 3
_MAX_ERRORS = 10


def plain(text: str, style: str) -> str:
    return text


def coloured(text: str, style: str) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m"


def printable(text: str) -> str:
    """Users' text, which must not move the cursor, start a line, or be a command to a CI runner that reads the log."""
    text = "".join(char if char.isprintable() else " " if char == "\t" else ascii(char)[1:-1] for char in text)
    return ("\\" if text.lstrip().startswith("::") else "") + text.replace("##[", "## [")


def as_text(verdict: Verdict, paint: Paint = plain, verbose: bool = False) -> str:
    """Nothing for a change without app code, one line for most, and a few for a finding or a high risk."""
    assessment = verdict.assessment
    unread = assessment.skipped if verbose else unexpected(assessment.skipped)
    rows = []
    if assessment.findings or unread or verbose or (assessment.metrics.nf and verdict.shows_risk):
        style = assessment.findings[0].severity if assessment.findings else assessment.level
        rows.append(f"crashguard: {paint(verdict.headline, style)}")
    rows += _findings(assessment, paint, verbose)
    if verdict.adds_risk:
        rows.append(f"  Also, {verdict.risk}.")
    limit = 10 if verbose else _SHOWN
    if commits := verdict.riskiest_commits[:limit]:
        rows += ["  The riskiest commits:", *(f"    {_commit_row(commit, paint)}" for commit in commits)]
    is_telling = assessment.level == "high" and not (assessment.findings or assessment.is_only_large or commits)
    if verdict.shows_risk and (verbose or is_telling):
        rows += _details(assessment, paint, limit)
    return "\n".join([*rows, *(skip_row(skip, paint) for skip in (unread if verbose else unread[:_SHOWN]))])


def _findings(assessment: Assessment, paint: Paint, verbose: bool) -> Iterator[str]:
    errors = alike(assessment.errors)
    warnings = alike(finding for finding in assessment.findings if finding.severity != "error")
    shown = errors + warnings + alike(assessment.hints) if verbose else errors[:_MAX_ERRORS] + warnings[:_SHOWN]
    for first, *others in shown:
        yield from finding_rows(first, others, paint, verbose)
    if (hidden := len(assessment.findings) - sum(map(len, shown))) > 0:
        yield f"  and {hidden} more; `crashguard check --verbose` lists them"


def _commit_row(commit: Assessment, paint: Paint) -> str:
    return f"{str(commit.commit)[:9]} {commit.probability:5.1%} {paint(printable(str(commit.subject)[:72]), 'faint')}"


def skip_row(skip: Skipped, paint: Paint) -> str:
    return paint(f"  Skipped {printable(skip.path)}: {skip.reason}", "faint")


def unexpected(skipped: Iterable[Skipped]) -> list[Skipped]:
    return [skip for skip in skipped if skip.path.endswith(SUFFIXES) and skip.reason not in (GENERATED, MERGED)]


def alike(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Those of one file that say the same, such as every quantity of a broken plural."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.path, finding.message), []).append(finding)
    return list(groups.values())


def finding_rows(finding: Finding, others: list[Finding], paint: Paint, verbose: bool) -> list[str]:
    place = f"{printable(finding.path)}:{finding.line}:"
    lines = [str(other.line) for other in (others if verbose else others[:_MAX_ERRORS])]
    also = f"    The same on {'line' if len(others) == 1 else 'lines'} {', '.join(lines)}"
    return [
        f"  {place} {paint(finding.severity, finding.severity)} {paint(f'[{finding.rule}]', 'faint')}",
        f"      {printable(finding.code)}",
        f"    {printable(finding.message)}",
        *([also + ("." if len(lines) == len(others) else f" and {len(others) - len(lines)} more.")] if others else []),
    ]


def _details(assessment: Assessment, paint: Paint, limit: int) -> list[str]:
    rows = []
    if assessment.reasons:
        rows.append(f"  Why: {'; '.join(reason.text for reason in assessment.reasons[:limit])}.")
    for fix in assessment.earlier_fixes[: limit // _SHOWN]:
        name = printable(fix.path.rpartition("/")[2])
        rows.append(
            f"  Crashed before: {name}, fixed in {fix.commit[:9]} {paint(printable(fix.subject[:72]), 'faint')}"
        )
    if lines := assessment.lines_to_read[:limit]:
        rows.append("  Read these lines again, and run them on a device:")
        rows += [
            f"    {printable(line.path)}:{line.line}: {paint(printable(line.code[:100]), 'faint')}" for line in lines
        ]
    return rows


def as_row(assessment: Assessment, paint: Paint = plain) -> str:
    level = paint(f"{assessment.level:6}", assessment.level)
    rules = sorted({finding.rule for finding in assessment.findings})
    found = f" {paint('[' + ', '.join(rules) + ']', 'faint')}" if rules else ""
    subject = printable((assessment.subject or "")[:72])
    return f"{(assessment.commit or '')[:9]} {assessment.probability:6.1%} {level} {subject}{found}"
