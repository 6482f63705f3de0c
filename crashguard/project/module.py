"""One module, as its build script describes it. Without Gradle, its manifest does."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from crashguard.project.configuration import Configuration
from crashguard.project.conventions import Conventions, Part
from crashguard.project.files import exists
from crashguard.project.layout import MANIFEST, is_named_for_tests
from crashguard.project.script import Statement, key_of, strings, unconditional, words

Role = Literal["app", "library", "tests", "build logic", "plain"]  # a plain module is not Android's

ANY = "*"
# By how a plugin's id ends, so that a catalog's alias or a convention named after it counts too.
_ROLES: dict[str, Role] = {
    "androidapplication": "app",
    "androidtest": "tests",
    "androidlibrary": "library",
    "androiddynamicfeature": "library",
}
_PROJECT = r"""\bproject\s*\(\s*(?:path\s*[:=]\s*)?(?:["']([^"'$]+)["'])?|\bprojects\.([\w.]+)"""
_TOOLS = ("lint", "ksp", "kapt", "annotationProcessor", "detekt", "ktlint", "baselineProfile")
_DEPENDENCY = r"""(?!kover|dokka|jacoco|val |def )(?:[\w.]+|"[^"]+"|'[^']+')(?:\s*\(|\s+[\w[])"""


class Dependency(NamedTuple):
    key: str  # of the module's name, or ANY where a script computes it
    ships: bool  # it is not just for tests or for a tool


class Module:
    def __init__(self, conventions: Conventions, folder: str) -> None:
        self._conventions, self.build, self.folder = conventions, conventions.build, folder
        self.configuration = Configuration(conventions, folder)
        self.script = self.configuration.own.path

    @property
    def name(self) -> str:
        return self.folder.rstrip("/") or "."

    @cached_property
    def manifest(self) -> str:
        """The path of the main one, or ""."""
        paths = (f"{self.folder}{folder}{MANIFEST}" for folder in ("src/main/", "src/androidMain/", ""))
        return next((path for path in paths if exists(self.build.files, path)), "")

    @cached_property
    def role(self) -> Role:
        configuration, build = self.configuration, self.build
        if self.script:
            if role := self._role_in([configuration.own]):
                return role
            if build.is_logic(self.folder):
                return "build logic"
            if role := self._role_in(configuration.parts[1:]):
                return role
        manifest = build.text(self.manifest)
        if "<instrumentation" in manifest and "category.LAUNCHER" not in manifest:
            return "tests"
        is_library = not self.script and "androidlibrary" in build.properties(self.folder)
        return "app" if "category.LAUNCHER" in manifest and not is_library else "library" if self.manifest else "plain"

    @cached_property
    def is_app(self) -> bool:
        """Quick for the hundreds of modules that plainly are none."""
        text = self.build.text(self.script)
        is_library = "pplication" not in text and re.search(r"(?:id|alias|apply)\b.{0,80}[lL]ibrary", text)
        return not is_library and self.role == "app"

    def _role_in(self, parts: Iterable[Part]) -> Role | None:
        for part in parts:
            statements = self._conventions.statements(part)
            if any(s.text.startswith("applicationId") and s.scope[-1:] == ("defaultConfig",) for s in statements):
                return "app"
            plugins = [key_of(plugin) for plugin in self._conventions.plugins(part)]
            for ending, role in _ROLES.items():
                # A convention called `android.test` often just adds libraries for testing.
                if any(plugin.endswith(f"com{ending}" if role == "tests" else ending) for plugin in plugins):
                    return role
            if "android" in self._conventions.plugins(part):  # its name before 2014
                return "app"
        return None

    @cached_property
    def variants(self) -> frozenset[str]:
        """The names of its flavours and build types."""
        statements = self.configuration.statements
        names = (name_within(s, block) for s in statements for block in ("productFlavors", "buildTypes"))
        return frozenset(filter(None, names))

    def is_for_tests(self, name: str) -> bool:
        """Of a source set or a configuration: `abTest` and `abTestImplementation` are not, if that is a flavour."""
        if not is_named_for_tests(name) or name.startswith(("test", "androidTest")):
            return is_named_for_tests(name)
        for variant in sorted(self.variants, key=len, reverse=True):
            name = re.sub(f"(?i){variant}", "Variant", name)
        return is_named_for_tests(name)

    @cached_property
    def source_folders(self) -> dict[str, str]:
        """The source set of each folder or manifest that the script adds to one. One that ships has the last word."""
        found = []
        for statement in self.configuration.statements:
            if re.search(r"[sS]rcDir|srcFile|setRoot|directories", statement.text):
                name = name_within(statement, "sourceSets")
                found += [(path, name) for path in self.build.paths_in(statement.text, self.folder) if name]
        return dict(sorted(found, key=lambda pair: not self.is_for_tests(pair[1])))

    @cached_property
    def letters(self) -> str:
        """Its script as one key, to search for the keys of names without parsing it."""
        return key_of(self.build.text(self.script))

    @cached_property
    def own_dependencies(self) -> list[Dependency]:
        return list(self._dependencies_in(self._conventions.statements(self.configuration.own)))

    @cached_property
    def dependencies(self) -> list[Dependency]:
        """On other modules."""
        if not self.script or not self.build.text(self.script):
            return [Dependency(ANY, True)] * (self.script in self.build.unread or self.role == "app")
        return list(self._dependencies_in(self.configuration.statements))

    def _dependencies_in(self, statements: Iterable[Statement]) -> Iterator[Dependency]:
        for statement in statements:
            if "dynamicFeatures" in statement.text:
                yield from (Dependency(key_of(name), True) for name in strings(statement.text))
            elif "project" in statement.text:
                for key, names in _modules_named(statement.scope, statement.text):
                    ships = not any(n.startswith(_TOOLS) or ("est" in n and self.is_for_tests(n)) for n in names)
                    yield Dependency(key, ships)

    @cached_property
    def namespace(self) -> str:
        """What a class name that starts with a dot is relative to; "" if that cannot be read."""
        for statement in self.configuration.statements:
            if found := re.fullmatch(r"(?:android\.)?namespace\b\s*=?(.+)", statement.text):
                return next((value.text for value in self.configuration.values.of(found[1], statement)), "")
        found = re.search(r"""<manifest\b[^>]*?\spackage\s*=\s*["']([\w.]+)["']""", self.build.text(self.manifest))
        return found[1] if found else ""

    @cached_property
    def res_values(self) -> frozenset[tuple[str, str]]:
        """The type and name of each resource that the script defines."""
        calls = (strings(s.text) for s in self.configuration.statements if re.match(r"[\w.]*\bresValue\b", s.text))
        return frozenset((call[0], call[1]) for call in calls if len(call) > 1)

    @cached_property
    def desugars(self) -> bool:
        """Whether newer `java.*` classes are packed into the app, so that old devices have them too."""
        return any(re.search(r"oreLibraryDesugaringEnabled\W+true", s.text) for s in self.configuration.statements)


@lru_cache(maxsize=1 << 12)
def _modules_named(scope: tuple[str, ...], text: str) -> list[tuple[str, tuple[str, ...]]]:
    """The key of each module that a statement depends on, with the names of its source set and configuration."""
    is_in_block = any(word.startswith(("dependencies", "DependencyHandler")) for word in (*scope, text))
    source_set = name_within(Statement(scope, text, "", 0), "sourceSets")
    return [
        (key_of(found[1] or found[2] or "") or ANY, (source_set, *words(unconditional(text[: found.start()]))[:2]))
        for found in (re.finditer(_PROJECT, text) if is_in_block and re.match(_DEPENDENCY, text) else ())
    ]


def name_within(statement: Statement, block: str) -> str:
    """The member of a block such as `productFlavors` that the statement is about, or ""."""
    if block not in statement.scope and block not in statement.text:
        return ""
    path = statement.scope + words(statement.text)
    after = path[path.index(block) + 1 :] if block in path else ()
    return after[0] if after else ""
