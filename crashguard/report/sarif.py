"""SARIF 2.1.0, for code scanning."""

import json
from urllib.parse import quote

from crashguard import __version__
from crashguard.assessment.result import Assessment
from crashguard.assessment.scan.result import Scan
from crashguard.findings.rule import HINT, Finding, Rule
from crashguard.git.repository import encode
from crashguard.rules import all_rules

MAX_RESULTS = 25_000
_MARKUP = str.maketrans({"[": "\\[", "]": "\\]", "\\": "\\\\"})  # brackets make a link in a SARIF message


def as_sarif(assessment: Assessment) -> str:
    return _log(assessment.findings, {"probability": round(assessment.probability, 6), "level": assessment.level})


def scan_as_sarif(scan: Scan) -> str:
    return _log(scan.findings, {"skipped": [skip._asdict() for skip in scan.skipped], "missing": scan.missing})


def _log(findings: list[Finding], properties: dict[str, object]) -> str:
    run = {
        "tool": {
            "driver": {"name": "crashguard", "version": __version__, "rules": list(map(_rule, all_rules().values()))}
        },
        "results": list(map(_result, findings[:MAX_RESULTS])),
        "properties": properties | {"resultsLeftOut": max(0, len(findings) - MAX_RESULTS)},
    }
    return json.dumps(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}, indent=2
    )


def _rule(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.name,
        "shortDescription": {"text": f"{rule.name}: {rule.exception}"},
        "fullDescription": {"text": rule.about},
        "help": {"text": rule.cure},
        "defaultConfiguration": {"level": "note" if rule.severity == HINT else rule.severity},
    }


def _result(finding: Finding) -> dict[str, object]:
    place = {"artifactLocation": {"uri": quote(encode(finding.path))}, "region": {"startLine": finding.line}}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": finding.message.translate(_MARKUP)},
        "locations": [{"physicalLocation": place}],
    }
