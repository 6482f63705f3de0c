"""Classes that XML names and Android loads by reflection, so that no compiler notices when they are gone."""

import re
from collections.abc import Callable, Iterator

from crashguard.findings.context import Context
from crashguard.findings.doubts import IN_SUBMODULE, MALFORMED
from crashguard.findings.rule import Fault
from crashguard.project.files import UnreadableError
from crashguard.project.graph import FOR_TESTS, TESTS
from crashguard.project.layout import CODE_SUFFIXES
from crashguard.source.file import Source
from crashguard.source.xml import Element, elements

_GENERATED = re.compile(r"_$|^(?:Hilt_|Dagger|Sentry|Flutter)")


def missing_classes(context: Context, folder: str, named_by: Callable[[Element], str]) -> Iterator[Fault]:
    """`folder` is a part of the paths of the XML files to look in."""
    removed = _removed_classes(context)
    changed = {context.side(file)[0]: file for file in context.changed("manifest", "resource") if folder in file.path}
    paths = {path for path, file in changed.items() if re.search(r"\.[A-Z]", file.added_text)}
    simple_names = {name.rpartition(".")[2] for name in removed}
    for path in context.app.present(context.app.paths(".xml", containing=folder)) if removed else ():
        if any(map(context.app.source(path).text.__contains__, simple_names)):
            paths.add(path)
    for path, source in context.app.sources(sorted(paths)):
        parsed = elements(source) or []
        if source.text and not parsed:
            context.app.passed_over.append(UnreadableError(path, MALFORMED))
        for element in parsed:
            if not (written := named_by(element)) or element.attributes.get("tools:node") == "remove":
                continue
            name, simple = written.partition("$")[0], re.split(r"[.$]", written.partition("$")[0])[-1]
            if source.kind == "manifest" and "." not in name[1:]:
                name = f".{name.lstrip('.')}"
            if name.startswith(".") and source.kind == "manifest":
                name = context.namespace(path, parsed[0]) + name
            is_new = path in changed and simple in changed[path].added_text
            if (simple in simple_names or is_new) and "${" not in written and _is_missing(context, name, removed):
                line = next((line for line in element.lines if written in source.lines[line]), element.lines.start)
                cause = [(file, 0) for gone, file in removed.items() if gone.endswith(f".{simple}")]
                places = ((path, line),) if is_new else (*_declaration_places(context, simple), *cause, (path, line))
                yield Fault(simple, f"{path.rpartition('/')[2]} names {written}, and there is no such class", places)


def _declaration_places(context: Context, name: str) -> list[tuple[str, int]]:
    return [place for place in context.mentions(f"class {name}") if place[0].endswith(CODE_SUFFIXES)]


def _removed_classes(context: Context) -> dict[str, str]:
    """The path that each was removed from, by its qualified name."""
    files = [f for f in context.change.code_files if "class " in f.deleted_text or "package " in f.deleted_text]
    before = {name: file.path for file in files for name in _qualified(file.before)}
    kept = {name for file in context.change.code_files for name in _qualified(file.after)} if before else set()
    return {name: path for name, path in before.items() if name not in kept}


def _qualified(source: Source) -> list[str]:
    return [f"{source.package}.{name}" for name in source.class_names]


def _is_missing(context: Context, name: str, removed: dict[str, str]) -> bool:
    """A name that starts with a dot is relative to a package that could not be read, and any package will do."""
    package, _, simple = name.rpartition(".")

    def declared_in(paths: list[str]) -> bool:
        packages = [source.package for _, source in context.app.sources(paths) if simple in source.class_names]
        return any(found.endswith(package) if name.startswith(".") else found == package for found in packages)

    if not simple[:1].isupper() or _GENERATED.search(simple) or declared_in(context.app.class_files(simple)):
        return False
    # A class that was never here may come from a library, unless its package is one of the app's own.
    was_here = any(gone.endswith(name) for gone in removed)
    is_own = name.startswith(".") or context.app.paths(*CODE_SUFFIXES, containing=f"/{package.replace('.', '/')}/")
    if name.startswith(("android.", "androidx.", "com.google.android.")) or not (was_here or is_own):
        return False
    declarations = context.app.declarations(simple, package)
    if declared_in(declarations) or _has_unread_code(context, simple, declarations):
        return False
    submodules, before = context.latest.app.submodules, context.latest.earlier.app
    # A class that was here can have moved only into a submodule that the change moves too.
    homes = [path for path, commit in submodules.items() if not was_here or before.submodules.get(path) != commit]
    context.app.passed_over += [UnreadableError(path, IN_SUBMODULE) for path in homes[:1]]
    return not homes


def _has_unread_code(context: Context, simple: str, declarations: list[str]) -> bool:
    """Vendored or generated code, or a class that moved to a library that the change adds."""
    named = (path for path in context.app.all_named(simple) if path.endswith((*CODE_SUFFIXES, ".scala", ".groovy")))
    unread = any(context.app.project.home(path).left_out not in (TESTS, FOR_TESTS) for path in named)
    if unread and not context.app.class_files(simple):
        return True
    libraries = (re.search(r"(?:mplementation|api|compile)\b", file.added_text) for file in context.changed("gradle"))
    return any(libraries) and not declarations
