"""The two builds that `grade` compares, each from a device or from a saved exploration."""

from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from crashguard.appq.built.apk.archive import apk_files
from crashguard.appq.built.apk.checks import another_app
from crashguard.appq.built.apk.features import AppFeatures, base_manifest, inspect
from crashguard.appq.built.apk.layout_graph import static_graph
from crashguard.appq.built.apk.layouts import layouts_of
from crashguard.appq.built.crashes import Crash
from crashguard.appq.built.device.focus import Focus
from crashguard.appq.built.exploration import Exploration, load
from crashguard.appq.built.grading.grade import Build
from crashguard.appq.built.views.graph import ViewGraph
from crashguard.appq.cli.device_options import explore, retraced
from crashguard.errors import UserError
from crashguard.traces.mapping import Mapping


class Source(NamedTuple):
    files: list[str]
    saved: str | None
    exploration: Exploration | None


def source_of(apks: Sequence[str], saved: str | None, arguments: Namespace) -> Source:
    """Everything that can be refused is, before minutes are spent on the device."""
    files, exploration = apk_files(apks), load(saved) if saved else None
    if exploration and files:
        app = inspect(files)
        if exploration.package != app.package or exploration.app not in (None, app):
            raise UserError(f"{saved} is the exploration of another build than {files[0]}; explore this one")
    if exploration and not files and not exploration.app:
        raise UserError(f"{saved} was imported without its APK; name that with a second --baseline")
    if exploration and exploration.crashes is None and not exploration.problem and "crash" in arguments.fail_on:
        raise UserError(
            f"{saved} has no record of crashes, so --fail-on {arguments.fail_on} cannot rely on it; use a device"
        )
    return Source(files, saved, exploration)


def baseline_source(arguments: Namespace, package: str) -> Source | None:
    if not (named := arguments.baseline):
        return None
    saved = [path for path in named if path.lower().endswith(".json")]
    if len(saved) > 1:
        raise UserError("--baseline names two explorations; drop one")
    source = source_of([path for path in named if path not in saved], next(iter(saved), None), arguments)
    if (other := source.exploration.package if source.exploration else base_manifest(source.files).package) != package:
        raise another_app(other, package)
    return source


def _read(files: list[str]) -> tuple[AppFeatures, ViewGraph]:
    return inspect(files), static_graph(layouts_of(files))


def build_of(source: Source, arguments: Namespace, focus: Focus | None, suspected: Sequence[Crash] = ()) -> Build:
    """Without a focus, the app is not run."""
    if source.exploration and source.exploration.app and not source.files:
        return Build(source.exploration.app, ViewGraph({}, []), source.exploration)
    if source.exploration or focus is None:
        return Build(*_read(source.files), source.exploration)
    with ThreadPoolExecutor(1) as pool:
        static = pool.submit(_read, source.files)
        exploration = explore(source.files, arguments, focus, suspected)
        return Build(*static.result(), exploration._replace(app=static.result()[0]))


def baseline_of(source: Source, arguments: Namespace, focus: Focus, now: Build) -> Build:
    """What was learnt about the new build is not thrown away because the old one will not run."""
    is_needed = not arguments.exploration or (arguments.fail_on == "new-crash" and now.crashes)
    try:
        return build_of(source, arguments, focus if now.exploration and is_needed else None, now.crashes or ())
    except UserError as error:
        if arguments.exploration:
            cure = "save the baseline's exploration with `appq explore`, and name that with --baseline"
            raise UserError(f"to tell which crashes are new, the baseline must run, but {error}; or {cure}") from None
        app, layouts = _read(source.files)
        return Build(app, layouts, Exploration(app.package, {}, [], None, 0, "failed", str(error)))


def undo_r8(build: Build, mapping: Mapping | None) -> Build:
    return build._replace(exploration=build.exploration and retraced(build.exploration, mapping))


def undo_r8_alike(before: Build, now: Build, mapping: Mapping | None) -> Build:
    """Without a mapping of its own, only a crash that is obfuscated just as in the new build can be read."""
    if not (mapping and before.exploration and before.crashes):
        return before
    crashes = [
        old.retraced(mapping, now.app.package, now.app.activities)
        if any(map(old.is_repeat_of, now.crashes or ()))
        else old
        for old in before.crashes
    ]
    return before._replace(exploration=before.exploration._replace(crashes=crashes))
