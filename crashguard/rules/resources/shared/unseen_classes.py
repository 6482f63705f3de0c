"""Classes that an app has although its source does not declare them."""

import re
from itertools import islice

from crashguard.findings.context import Context, remembered
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.rules.shared import mentions

LIBRARIES = ("android.", "androidx.", "com.google.android.", "io.flutter.", "io.sentry.")  # apps add to their packages
_SCRIPTS = (".gradle", ".gradle.kts", ".toml")
_ENHANCED = ("EActivity", "EApplication", "EFragment", "EProvider", "EReceiver", "EService", "EIntentService")
_MADE_FROM = {  # what a processor calls the subclass that it makes of a class with this annotation
    **dict.fromkeys((*_ENHANCED, "EView", "EViewGroup"), "{}_"),
    **dict.fromkeys(("AndroidEntryPoint", "HiltAndroidApp"), "Hilt_{}"),
}


def is_generated(context: Context, name: str) -> bool:
    """By the annotation on the class that it would be made from. `name` starts with a dot if any package will do."""
    program, (package, _, simple) = context.app.program, name.rpartition(".")
    for annotation, made in _MADE_FROM.items():
        start, _, end = made.partition("{}")
        if made.format(origin := simple.removeprefix(start).removesuffix(end)) == simple:
            classes = context.app.declarations([f"{package}.{origin}"]).get(origin, ())
            known = (program.find_class(each) for each in classes if f".{each}".endswith(f"{package}.{origin}"))
            if any(mark.name == annotation for each in known if each for mark in each.annotations):
                return True
    return False


def is_compiled_against(context: Context, simple: str) -> bool:
    """Then something generates the class, or else the build fails."""
    return any(mentions.names_class(file.after, simple) for file in context.change.code_files)


def adds_a_library(context: Context) -> bool:
    """A scan adds every library, and so does not count."""
    scripts = context.changed("gradle") if context.change.revision.span.base else ()
    return any(re.search(r"(?:mplementation|api|compile)\b", file.added_text) for file in scripts)


def is_stranger(context: Context, name: str, layout: str) -> bool:
    """As a view is that was pasted without its library: no other file has its package, and no script a word of it."""
    package = tuple(part for part in name.split(".")[:-1] if part.islower())
    return len(package) > 1 and not name.startswith(LIBRARIES) and _knowing(context, package) == [layout]


@remembered
def _knowing(context: Context, package: tuple[str, ...]) -> list[str]:
    """The files that know of a package. The search of the whole app comes last."""
    app, words = context.app, set(package[1:]) - {"github", "android"}
    scripts = (
        path for path, source in app.sources(app.paths(*_SCRIPTS)) if any(w in source.text.lower() for w in words)
    )
    found = list(islice(scripts, 1)) or app.paths(*CODE_SUFFIXES, containing="/".join(package[:2]))
    return found or app.search([".".join(package)], (*CODE_SUFFIXES, ".xml"))
