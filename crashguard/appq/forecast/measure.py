"""Everything that is measured on an app. A forecast and the training both come through here."""

import gc
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from crashguard.appq.ads import ad_libraries
from crashguard.appq.forecast.code.app_code import AppCode
from crashguard.appq.forecast.code.links import Links, link
from crashguard.appq.forecast.code.reader import read_file
from crashguard.appq.forecast.code.units import File, Smell
from crashguard.appq.forecast.metrics import app, units
from crashguard.appq.forecast.metrics.antipatterns import Antipattern, find_antipatterns
from crashguard.appq.forecast.metrics.modularity import modularity
from crashguard.appq.forecast.metrics.summary import summarise
from crashguard.appq.forecast.smell_kinds import KINDS
from crashguard.appq.forecast.smells.classes import class_smells
from crashguard.appq.forecast.smells.packages import cycle_smells, package_smells
from crashguard.appq.sources import Files, Skipped
from crashguard.errors import UserError
from crashguard.source.xml import Element, elements

Metrics = dict[str, float | None]
FEWEST_CLASSES = 5
_TOTALS = ("lambdas", "inner_classes", "anonymous_classes", "loops")


class NoAppError(UserError):
    pass


class Measurement(NamedTuple):
    metrics: Metrics
    smells: list[Smell]  # by kind, the worst first
    antipatterns: dict[str, list[Antipattern]]
    ads: list[str]
    skipped: list[Skipped]


def measure(files: Files, advance: Callable[[int], None] = lambda steps: None) -> Measurement:
    gc.disable()  # nearly all that is made here stays, and looking through it again and again takes a fifth of the time
    try:
        return _measure(files, advance)
    finally:
        gc.enable()


def _measure(files: Files, advance: Callable[[int], None]) -> Measurement:
    skipped = list(files.skipped)
    manifest, code = _read_manifests(files, skipped), _read_code(files, skipped, advance)
    imports = {name for file in code for name in file.import_lines}
    _check(files, code, skipped, imports)
    links = link(code)
    smells = [smell for file in code for smell in file.smells]
    smells += [smell for unit in links.app.classes for smell in class_smells(unit, links)]
    smells += [*package_smells(links), *cycle_smells(links)]
    smells.sort(key=lambda smell: (smell.kind, -smell.amount, smell))
    antipatterns, times = find_antipatterns(links), Counter(smell.kind for smell in smells)
    ads = ad_libraries([*imports, *(element.name for element in manifest or ())])
    metrics: Metrics = {
        "size": sum(file.lines for file in code),
        "kotlin_size": sum(file.lines for file in code if file.language == "kotlin"),
        "files": len(code),
        "ads": len(ads),
        "platform_classes": app.platform_classes(imports),
        **app.manifest_metrics(manifest),
        **app.resource_metrics(files.paths),
        **modularity(links.files),
        **_antipattern_counts(antipatterns),
        **{f"smell.{kind}": times[kind] for kind in KINDS},
        **_unit_metrics(links),
    }
    return Measurement(metrics, smells, antipatterns, ads, sorted(skipped))


def _read_manifests(files: Files, skipped: list[Skipped]) -> list[Element] | None:
    manifests = []
    for path, kind in files.of_kind("manifest").items():
        source = files.source(path, kind)
        if isinstance(source, Skipped):
            skipped.append(source)
        elif (found := elements(source)) is None:
            skipped.append(Skipped(path, "is not well-formed XML"))
        else:
            manifests.append(found)
    return [element for manifest in manifests for element in manifest] if manifests else None


def _read_code(files: Files, skipped: list[Skipped], advance: Callable[[int], None]) -> list[File]:
    code, found = AppCode(), files.of_kind("java", "kotlin")
    for path, kind in found.items():
        source = files.source(path, kind)
        if isinstance(source, Skipped):
            skipped.append(source)
        elif not source.is_generated:
            code.add(path, source)
    advance(len(found) - len(code.sources))
    read = []
    for path in code.sources:
        file = read_file(path, code)
        if problem := code.problem(path):
            skipped.append(Skipped(path, problem))
        else:
            read.append(file)
        advance(1)
    return read


def _check(files: Files, code: list[File], skipped: list[Skipped], imports: set[str]) -> None:
    lost = f" ({len(skipped):,} skipped; the first, {skipped[0].path}, {skipped[0].reason})" if skipped else ""
    is_android = files.of_kind("manifest") or any(name.startswith(("android.", "androidx.")) for name in imports)
    if not code or not is_android:
        cure = "name the app's folder, with its AndroidManifest.xml and its Java or Kotlin files"
        raise NoAppError(f"{files.name} holds no Android source outside tests and build output{lost}; {cure}")
    if (classes := sum(unit.is_top_class for file in code for unit in file.units)) < FEWEST_CLASSES:
        cure = (
            f"a forecast needs {FEWEST_CLASSES} classes, so name the whole app's folder or come back when it has grown"
        )
        raise NoAppError(f"{files.name} has only {classes} top-level class{'es' * (classes != 1)}{lost}; {cure}")


def _antipattern_counts(antipatterns: dict[str, list[Antipattern]]) -> Metrics:
    groups = antipatterns | {"antipatterns": [pattern for found in antipatterns.values() for pattern in found]}
    files = {f"files_in_{kind}": {path for one in found for path in one.files} for kind, found in groups.items()}
    return {name: len(found) for name, found in (*groups.items(), *files.items())}


def _unit_metrics(links: Links) -> Metrics:
    classes = links.app.classes
    top = [unit for unit in classes if unit.is_top_class]
    methods = (row for unit in classes for row in units.method_rows(unit, links))
    return {
        "classes": len(top),
        "methods": sum(len(unit.methods) for unit in classes),
        **{name: sum(units.total(unit, name) for unit in classes) for name in _TOTALS},
        "words": sum(unit.counts["words"] for unit in classes),
        **summarise("class", units.CLASS_METRICS, (units.class_row(unit, links) for unit in top)),
        **summarise("method", units.METHOD_METRICS, methods),
    }
