import re
from collections.abc import Iterator

from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context
from crashguard.findings.rule import Fault, Place, Rule

_OLD_FRAGMENT = r"androidx\.fragment:fragment(?:-ktx)?:1\.[012]\."
_OLD_DESUGARING = r"com\.android\.tools:desugar_jdk_libs:1\."
_COMPILES_FOR_35 = r"compileSdk(?:Version)?\W+(?:3[5-9]|[4-9]\d)\b"
_REGISTER = "registerForActivityResult"


def find(context: Context) -> Iterator[Fault]:
    for file in context.changed("gradle"):
        if "androidx.fragment" in file.added_text:
            for stated in _stating(context, context.side(file)[0], _OLD_FRAGMENT)[:1]:
                calls = (use for path in context.app.users([_REGISTER]) for use in Code(context, path).named(_REGISTER))
                if call := next(calls, None):
                    detail = "Before Fragment 1.3, an activity refuses the request codes of this launcher"
                    yield Fault("fragment", detail, ((call.file.path, call.line), stated), True)
        if "desugar_jdk_libs" in file.added_text or "compileSdk" in file.added_text:
            path = context.side(file)[0]
            if (old := _stating(context, path, _OLD_DESUGARING)) and (
                level := _stating(context, path, _COMPILES_FOR_35)
            ):
                detail = "Version 1 of the desugaring library lacks methods that compileSdk 35 brings"
                yield Fault("desugaring", detail, (old[0], level[0]))


def _stating(context: Context, path: str, pattern: str) -> list[Place]:
    return [(path, row) for row, line in enumerate(context.app.source(path).bare_lines) if re.search(pattern, line)]


RULE = Rule(
    name="outdated-library",
    severity="hint",
    exception="IllegalArgumentException or NoSuchMethodError",
    about="A build file states a version of a library that is too old for what the app does: Fragment before 1.3 with "
    "result launchers, or version 1 of desugaring with compileSdk 35. Another dependency may bring a newer one.",
    cure="Upgrade the library.",
    in_app=find,
)
