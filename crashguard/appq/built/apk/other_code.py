"""Where a class that is in none of an app's DEX files may yet come from."""

import re
import struct
from functools import cached_property

from crashguard.appq.built.apk.archive import open_member, read_member
from crashguard.appq.built.apk.contents import DEX, Contents
from crashguard.appq.built.apk.dex import MAGIC, dexes_in
from crashguard.appq.built.apk.manifest import attribute, qualified

_FRAMEWORK = re.compile(r"android\.(?!support\.|arch\.|databinding\.)|com\.android\.internal\.|javax?\.|dalvik\.")
# Libraries of the device that common dependencies ask for. They hold no component and no view.
_WITHOUT_COMPONENTS = re.compile(r"org\.apache\.http\.legacy|androidx\.(window|camera)\.|android\.(ext|test)\.")
_USUAL_FACTORY = re.compile(r"(androidx\.core|android\.support\.v4)\.app\.CoreComponentFactory|android\.app\.")
_PACKERS = re.compile(
    r"(?:^|/)lib(?:jiagu|DexHelper|sec(?:exe|main|shell)|shell[ax]?[-.]|execmain|protectClass|baiduprotect|nesec"
    r"|dexprotector|mobisec|ddog|kwscmm|APKProtect)[^/]*so$"
)
_INSTALLS_FEATURES = re.compile(rb"com\.google\.android\.play\.core\.splitinstall\.")
_SPLITS, _FUSED = "com.android.vending.splits", "com.android.dynamic.apk.fused.modules"


def is_framework(name: str) -> bool:
    return bool(_FRAMEWORK.match(name))


class OtherCode:
    """Each answer is a reason to doubt that the class will be missed, or ""."""

    def __init__(self, app: Contents) -> None:
        self._app = app

    def at_start(self, name: str) -> str:
        """Before any of the app's code has run."""
        return self._whole_app or self._from_library(name)

    def later(self, name: str) -> str:
        loaded = "the app carries it among its assets" * (name in self._carried[0])
        return self.at_start(name) or self._from_feature or loaded or self._from_packer

    @cached_property
    def unreadable(self) -> list[str]:
        names = []
        for part in self._app.parts:
            with part.opened() as archive:
                for name in filter(DEX.fullmatch, part.names):
                    with open_member(archive, name) as file:
                        names += [name] * (file.read(len(MAGIC)) != MAGIC)
        return names

    @cached_property
    def _whole_app(self) -> str:
        app = self._app
        if not app.classes:
            return "the APK has no code that can be read; an app of the system keeps its code beside it"
        if self.unreadable:
            return f"{self.unreadable[0]} is encrypted, and may hold it"
        if app.base.root.find("instrumentation") is not None and not app.manifest.launcher:
            return "this is a test APK, which also has the classes of the app that it tests"
        factory = app.setting("appComponentFactory")
        if factory and not _USUAL_FACTORY.match(factory) and qualified(factory, app.package) in app.classes:
            return f"the app makes its components itself, in {factory}"
        return ""

    def _from_library(self, name: str) -> str:
        for element in self._app.declared("uses-library", "uses-static-library", "uses-sdk-library"):
            library = attribute(element, "name")
            may_hold_any = not _WITHOUT_COMPONENTS.match(library) and not self._app.is_own(name)
            if may_hold_any or name.startswith(f"{library}.") or element.tag == "uses-static-library":
                return f"the device's library {library} may hold it"
        return ""

    @cached_property
    def _from_feature(self) -> str:
        """bundletool leaves a feature's components in the base's manifest, with nothing to tell them by."""
        app = self._app
        notes = {attribute(element, "name") for element in app.declared("meta-data")}
        is_base = app.setting("isSplitRequired") == "true" or attribute(app.base.root, "requiredSplitTypes")
        if len(app.parts) == 1 and (
            is_base or (not {_SPLITS, f"{_SPLITS}.required"}.isdisjoint(notes) and _FUSED not in notes)
        ):
            return "this is the base of split APKs, and a split that was not named may hold it"
        has_library = any(name.startswith("com.google.android.play.core.split") for name in app.packages)
        if has_library or any(app.search(lambda dex: [_INSTALLS_FEATURES.search(dex.data)])):
            return "the app downloads features, and one of them may hold it"
        return ""

    @cached_property
    def _carried(self) -> tuple[set[str], bool]:
        """The classes of DEX files among the assets, and whether there is more code there that is not read."""
        classes, has_more = set[str](), False
        for part in self._app.parts:
            names = [name for name in part.names if name.startswith(("assets/", "res/raw/"))]
            has_more |= any(name.endswith((".jar", ".apk")) for name in names)
            with part.opened() as archive:
                for name in (name for name in names if name.endswith(".dex")):
                    try:
                        dexes = list(dexes_in(read_member(archive, name), name))
                        classes.update(*(dex.classes() for dex in dexes))
                    except ValueError, LookupError, struct.error:
                        dexes = []  # an asset need not be what its name says
                    has_more |= not dexes
        return classes, has_more

    @cached_property
    def _from_packer(self) -> str:
        """A packer's Application loads the real code, so nearly nothing of the manifest is to be seen."""
        app = self._app
        if qualified(app.setting("name"), app.package) not in app.classes:
            return ""
        names = [name for part in app.parts for name in part.names]
        if self._carried[1] or any(map(_PACKERS.search, names)):
            return "the app carries more code, which its Application may load"
        seen = [name in app.classes for name, element in app.components if element.tag != "activity-alias"]
        can_load = any(name.startswith(("assets/", "lib/")) for name in names) or any(
            app.search(lambda dex: [b"ClassLoader;" in dex.data and b"Ldalvik/system/" in dex.data])
        )
        return "the app seems packed: its Application may load its real code" * (can_load and 2 * sum(seen) < len(seen))
