"""Every measurement of a change that needs no model, and their names as a model's inputs."""

from math import nan
from typing import NamedTuple

from crashguard.features import change_types, complexity, kamei, lines
from crashguard.findings.rule import Finding, tiers
from crashguard.history.messages import Purpose
from crashguard.history.past import DAY, Past
from crashguard.source.app import App
from crashguard.source.change import Change

# The four rules that the paper selected, and those about failure that real apps break often enough to learn from.
_PMD_RULES = (
    *("ControlStatementBraces", "DoNotUseThreads", "UseProperClassLoader", "NonSerializableClass"),
    *("AvoidCatchingGenericException", "EmptyCatchBlock", "CloseResource", "CognitiveComplexity"),
)


class Measurements(NamedTuple):
    metrics: kamei.Metrics
    change_types: dict[str, int]
    complexity: complexity.Complexity
    lines: list[lines.Line]
    inputs: dict[str, float]  # NaN where missing
    missing: list[str]


def measure(change: Change, app: App, past: Past | None, findings: list[Finding]) -> Measurements:
    metrics, types = kamei.measure(change, past), change_types.count(change)
    functions, (described, missing) = complexity.measure(change), lines.describe(change, app, past, findings)
    code = change.code_files
    inputs: dict[str, float] = {
        # The hook cannot see the message, so no model may depend on `fix`.
        **{name: nan if value is None else value for name, value in metrics._asdict().items() if name != "fix"},
        **{f"type.{name}": count for name, count in types.items()},
        "complexity.functions": functions.functions,
        "complexity.after": functions.after,
        "complexity.rise": functions.after - functions.before,
        "complexity.highest": functions.highest,
        "code.added": len(described),
        "code.new": sum(not line.moved for line in described),
        "code.deleted": sum(len(file.deleted_code) for file in code),
        "code.files": len(code),
        "code.new_files": sum(file.path not in change.former_paths for file in code),
        "code.hunks": sum(len(file.hunks) for file in code),
        "code.kotlin": sum(file.kind == "kotlin" for file in code) / max(1, len(code)),
        "code.resources": sum(file.kind == "resource" for file in change.files),
        "code.setup": sum(file.kind in ("manifest", "gradle") for file in change.files),
        **dict(zip(("findings.count", "findings.hints"), map(len, tiers(findings)), strict=True)),
        **_file_history(change, past),
    }
    return Measurements(metrics, types, functions, described, inputs, missing)


def pmd_inputs(total: dict[str, int], added: dict[str, int]) -> dict[str, float]:
    counts = {f"pmd.{rule}": total.get(rule, 0) for rule in _PMD_RULES}
    return {"pmd.total": sum(total.values()), "pmd.added": sum(added.values()), **counts}


def _file_history(change: Change, past: Past | None) -> dict[str, float]:
    names = ("past.changes", "past.fix_share", "past.crash_fixes", "past.heat", "past.own_share", "past.days")
    if past is None:
        return dict.fromkeys(names, nan)
    now, paths = change.revision.time, [file.path for file in change.code_files]
    touches = {touch.commit: touch for path in paths for touch in past.touches[path]}.values()
    values = (
        len(touches),
        sum(touch.purpose != Purpose.OTHER for touch in touches) / (len(touches) + 1),
        sum(touch.purpose == Purpose.CRASH_FIX for touch in touches),
        max((lines.heat(past, path, now) for path in paths), default=0.0),
        sum(touch.person == past.person for touch in touches) / (len(touches) + 1),
        max(0, now - min((touch.time for touch in touches), default=now)) / DAY,
    )
    return dict(zip(names, values, strict=True))
