"""The modules of a repository, which of them each app ships, and so what each file is to the app.

Nothing is read until a question needs it. Where the build cannot be followed, a file is taken to ship.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from crashguard.project.build import SETTINGS, Build
from crashguard.project.conventions import Conventions
from crashguard.project.files import Files, exists, folders_above, parent
from crashguard.project.layout import (
    IN_SOURCE_SET,
    MANIFEST,
    Kind,
    guess_from_names,
    never_ships,
    possible_kind,
    source_set_of,
)
from crashguard.project.levels import Level, Which, read_level, widest
from crashguard.project.module import ANY, Dependency, Module
from crashguard.project.script import Statement, key_of

TESTS, FOR_TESTS, BUILD_LOGIC = "tests", "only tests or tools use it", "build logic"
MAX_DEPTH, MAX_FOLDERS = 8, 20_000  # of the search for modules
_MAX_CHAIN = 50
_NO_MODULES_IN = ("res/", "assets/", "node_modules/")

Given = Mapping[Which, Mapping[str, int]]  # levels from the settings, by a module's name, and "" for any


class Home(NamedTuple):
    """Where a file belongs."""

    module: Module | None
    source_set: str
    left_out: str  # why it does not ship, or ""


class Project:
    def __init__(self, files: Files, given: Given | None = None) -> None:
        self.files, self._given = files, given or {}
        self.unread: dict[str, str] = {}  # the build's files that were needed and could not be read, with the reason
        self._builds: dict[str, Conventions] = {}
        self._modules: dict[str, Module | None] = {}
        self._homes: dict[str, Home] = {}
        self._left_out: dict[Module, str] = {}
        self._shipped: dict[Module, set[Module]] = {}
        self._levels: dict[tuple[Module, Which, str], Level | None] = {}

    def kind(self, path: str) -> Kind | None:
        """None for what is no part of an app or of its build."""
        if (kind := possible_kind(path)) is None:
            return None
        left_out = self.home(path).left_out
        return kind if not left_out else "gradle" if left_out == BUILD_LOGIC and not path.endswith(".xml") else None

    def home(self, path: str) -> Home:
        if path in self._homes:
            return self._homes[path]
        folder = parent(path)
        if folder not in self._homes:
            home = self._homes[path] = self._find_home(path)
            if not home.module or home.left_out or not re.match(IN_SOURCE_SET, folder[len(home.module.folder) :]):
                return home
            self._homes[folder] = home
        return self._homes[folder]

    @cached_property
    def modules(self) -> list[Module]:
        return list(self._search())

    @cached_property
    def apps(self) -> list[Module]:
        return [module for module in self.modules if module.is_app]

    def left_out(self, module: Module) -> str:
        """Why no app ships the module, or "". One that nothing uses may be published, or linked in by a tool."""
        if module not in self._left_out:
            if module.role in (TESTS, BUILD_LOGIC):
                self._left_out[module] = module.role
            else:
                ships = module.role == "app" or self._is_plainly_used(module, {module})
                ships = ships or module in self._shipping or module not in self.modules
                self._left_out[module] = "" if ships else FOR_TESTS
        return self._left_out[module]

    def shipped_by(self, app: Module) -> set[Module]:
        """The module, and those that it brings with it."""
        if app not in self._shipped:
            self._shipped[app] = self._with_dependencies([app])
        return self._shipped[app]

    def apps_of(self, path: str) -> list[Module]:
        """The apps that ship a file. If none is known to, any may; without apps, a library stands for itself."""
        module = self.home(path).module
        if module and module.is_app:
            return [module]
        if len(self.apps) > 1 and (users := [app for app in self.apps if module in self.shipped_by(app)]):
            return users
        return self.apps or ([module] if module else [])

    def ship_together(self, path: str, other: str) -> bool:
        """Whether two files may end up in one app."""
        module = self.home(other).module
        apps = self.apps_of(path)
        return not apps or module is self.home(path).module or any(module in self.shipped_by(app) for app in apps)

    def level(self, path: str, which: Which) -> Level | None:
        """The lowest minSdk, or the highest targetSdk, that is known among the apps that ship a file."""
        home = self.home(path)
        if not (home.module and home.module.is_app) and len(self.apps) > 1:
            levels = [self.level_of(app, which, home.source_set) for app in self.apps]
            if len({level and level.number for level in levels}) == 1:  # spares reading every module's dependencies
                return levels[0]
        levels = [self.level_of(app, which, home.source_set) for app in self.apps_of(path)]
        return widest(which, [level for level in levels if level]) or self.level_of(None, which)

    def level_of(self, module: Module | None, which: Which, source_set: str = "main") -> Level | None:
        given = self._given.get(which, {})
        if number := (module and given.get(module.name)) or given.get(""):
            return Level(number)
        if module and (module, which, source_set) not in self._levels:
            self._levels[module, which, source_set] = read_level(module, which, source_set)
        return self._levels[module, which, source_set] if module else None

    def desugars(self, path: str) -> bool:
        """Whether every app that ships a file has core library desugaring on."""
        apps = self.apps_of(path)
        return bool(apps) and all(app.desugars for app in apps)

    def may_hold_code(self, folder: str) -> bool:
        """Of a folder that cannot be looked into, such as a submodule: whether the build may take classes from it."""
        module = self.home(folder).module
        if module and folder.startswith(sources := f"{module.folder}src/"):
            return not module.script or bool(re.match(r"[^/]+/(?:java|kotlin)/", folder.removeprefix(sources)))
        if not any(module.build.settings for module in self.modules):
            return not re.search(r"(?:^|/)(?:cpp|jni|assets|res)/", folder)
        name = key_of(folder[len(parent(folder)) :])
        return any(self._may_use(module, name) for module in self.modules)

    def _may_use(self, module: Module, name: str) -> bool:
        """A folder that the settings or a source set name, or any that could hold a module which is not here."""
        sources = (s for s in module.configuration.statements if re.search(r"(?:java|kotlin)\b.*srcDir", _full(s)))
        return any(name in key_of(s.text) for s in (*module.build.settings, *sources)) or any(
            needed.ships and (needed.key == ANY or not self._resolve(module, needed)) for needed in module.dependencies
        )

    def _find_home(self, path: str) -> Home:
        if never_ships(path):
            return Home(None, source_set_of(path), "vendored or generated" if "node_modules/" in path else TESTS)
        module, source_set = None, ""
        for folder in folders_above(path):
            module = self.module_at(folder) or module
            if module and module.folder == folder and (found := re.match(IN_SOURCE_SET, path[len(folder) :])):
                source_set = found["set"]
                break
        if module is None:
            return self._stray(path, None)
        if path == module.script or (module.role == BUILD_LOGIC and not source_set):
            return Home(module, "main", BUILD_LOGIC if module.role == BUILD_LOGIC else "")
        if source_set and not module.is_for_tests(source_set):
            return Home(module, source_set, self.left_out(module))
        if claimed := _claim(module, path) or source_set:
            return Home(module, claimed, TESTS if module.is_for_tests(claimed) else self.left_out(module))
        return self._stray(path, module)

    def _stray(self, path: str, module: Module | None) -> Home:
        """A file in no source set of the module around it. Another may take it in; failing that, names are all."""
        inner = path.removeprefix(module.folder) if module else path
        if not (guess := guess_from_names(inner)) or possible_kind(path) == "gradle":
            is_logic = re.search(r"(?:^|/)build-(?:logic|plugins?)/", inner)
            return Home(
                module, source_set_of(inner), BUILD_LOGIC if is_logic else self.left_out(module) if module else ""
            )
        for other in self.modules:
            if (claimed := _claim(other, path)) and not other.is_for_tests(claimed) and not self.left_out(other):
                return Home(other, claimed, "")
        return Home(module, source_set_of(inner), guess)

    def module_at(self, folder: str) -> Module | None:
        if folder not in self._modules:
            names, conventions = self.files.names(folder), self._conventions_at(folder)
            is_module = bool(conventions.build.script_in(folder))
            if not is_module and ("src/" in names or "res/" in names):
                has_manifest = MANIFEST in names or exists(self.files, f"{folder}src/main/{MANIFEST}")
                around = (self.module_at(above) for above in folders_above(folder)[:-1])
                is_module = has_manifest and not any(m and m.script and m.role != "plain" for m in around)
            self._modules[folder] = Module(conventions, folder) if is_module else None
        return self._modules[folder]

    def _conventions_at(self, folder: str) -> Conventions:
        if folder not in self._builds:
            if not folder or any(name in self.files.names(folder) for name in SETTINGS):
                self._builds[folder] = Conventions(Build(self.files, folder, self.unread))
            else:
                self._builds[folder] = self._conventions_at(parent(folder))
        return self._builds[folder]

    def _search(self) -> Iterator[Module]:
        """Settings often compute their list of modules, so the folders are searched. Likely apps come first."""
        waiting = [""]
        for folder in waiting:
            module = self.module_at(folder)
            yield from filter(None, [module])
            if folder.count("/") < MAX_DEPTH and len(waiting) < MAX_FOLDERS:
                closed = (*_NO_MODULES_IN, "src/", "build/") if module and folder else _NO_MODULES_IN
                names = (name for name in self.files.names(folder) if name[-1] == "/" and name[0] != ".")
                inner = [folder + name for name in sorted(names, key=lambda n: (n != "app/", n)) if name not in closed]
                waiting += [path for path in inner if not path.endswith(("src/main/", "src/test/", "src/androidTest/"))]

    def _is_plainly_used(self, module: Module, tried: set[Module]) -> bool:
        """Whether scripts lead to it from an app by name. It is nearly always so, and found from a few of them."""
        wanted = {Dependency(key, True) for key in self._keys(module)}
        for user in self._search() if len(tried) < _MAX_CHAIN else ():
            if user not in tried and any(key in user.letters for key, _ in wanted):
                if wanted.isdisjoint(user.own_dependencies):
                    continue
                tried.add(user)
                if user.is_app or (user.role not in (TESTS, BUILD_LOGIC) and self._is_plainly_used(user, tried)):
                    return True
        return False

    @cached_property
    def _shipping(self) -> set[Module]:
        named = ((user, needed) for user in self.modules for needed in user.dependencies if needed.key != ANY)
        used = {module for user, needed in named for module in self._resolve(user, needed) if module is not user}
        roots = [module for module in self.modules if module.is_app or module not in used or not self.apps]
        return self._with_dependencies([root for root in roots if root.role not in (TESTS, BUILD_LOGIC)])

    def _with_dependencies(self, modules: list[Module]) -> set[Module]:
        found = set(modules)
        for module in modules:
            used = (self._resolve(module, dependency) for dependency in module.dependencies if dependency.ships)
            modules += (new := {other for others in used for other in others} - found)
            found |= new
        return found

    def _keys(self, module: Module) -> list[str]:
        """What scripts may call it: its path in its build, and then, as settings may rename it, the ends of that."""
        parts = module.folder.removeprefix(module.build.root).split("/")[:-1]
        return [key_of("".join(parts[start:])) for start in range(len(parts))]

    @cached_property
    def _by_key(self) -> dict[str, list[Module]]:
        found: dict[str, list[Module]] = {}
        for module in self.modules:
            for key in self._keys(module):
                found.setdefault(key, []).append(module)
        return found

    def _resolve(self, user: Module, dependency: Dependency) -> list[Module]:
        if dependency.key == ANY:
            return [module for module in self.modules if module.build is user.build and not module.is_app]
        if folder := user.build.relocated.get(dependency.key):
            return list(filter(None, [self.module_at(f"{folder}/")]))
        named = self._by_key.get(dependency.key, [])
        return [m for m in named if m.build is user.build and self._keys(m)[0] == dependency.key] or named


def _full(statement: Statement) -> str:
    return " ".join((*statement.scope[-1:], statement.text))


def _claim(module: Module, path: str) -> str:
    """The source set that the module's script puts the file in, or ""."""
    folders = [folder for folder in module.source_folders if f"{path}/".startswith(f"{folder}/")]
    return module.source_folders[max(folders, key=len)] if folders else ""
