"""GitLab's Code Quality report, which a merge request shows beside its diff."""

import json
from collections import Counter
from hashlib import sha256

from crashguard.assessment.result import Assessment
from crashguard.assessment.scan.result import Scan
from crashguard.report.text import printable

_SEVERITIES = {"error": "critical", "warning": "major"}


def as_code_quality(result: Assessment | Scan) -> str:
    """GitLab tells new from old by the fingerprint, so that leaves out the line's number; it drops repeats of one."""
    seen: Counter[tuple[str, ...]] = Counter()
    rows = []
    for finding in result.findings:
        seen[identity := (finding.rule, finding.path, "".join(finding.code.split()))] += 1
        rows.append(
            {
                "check_name": finding.rule,
                "description": printable(finding.message),
                "severity": _SEVERITIES[finding.severity],
                "fingerprint": sha256(ascii((*identity, seen[identity])).encode()).hexdigest(),
                "location": {"path": finding.path.encode(errors="replace").decode(), "lines": {"begin": finding.line}},
            }
        )
    return json.dumps(rows, indent=2)
