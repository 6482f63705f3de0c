"""The hook's modules in one file of bytecode, from which they load in two thirds of the time.

It lies in `__pycache__`, and like the files there it only saves time: a module whose source has changed is loaded as
usual. It holds the length of an index, the index, and each module's code.
"""

import marshal
import mmap
import os
import sys
import time
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER, cache_from_source
from types import ModuleType

PATH = cache_from_source(__file__, optimization=f"hook{MAGIC_NUMBER.hex()}")
PACKAGE = os.path.dirname(os.path.dirname(__file__))
LEFT_OUT = ("crashguard.appq", "crashguard.training", "crashguard.facts.generate")
LENGTH_BYTES = 4
_RETRY_SECONDS = 300

Stamp = tuple[int, int]
Index = dict[str, tuple[str, Stamp, int, int]]  # by module: its file within the package, and where its code lies


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class Bundle:
    """A finder for `sys.meta_path`, and its loader."""

    def __init__(self) -> None:
        self._is_outdated = False
        try:
            with open(PATH, "rb") as file:
                self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._start = LENGTH_BYTES + int.from_bytes(self._data[:LENGTH_BYTES])
            self._index: Index = marshal.loads(self._data[LENGTH_BYTES : self._start])
        except OSError, ValueError, EOFError, TypeError:
            self._index = {}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file, stamp, *_ = self._index.get(name, ("", None))
        if not file or stamp_of(file := PACKAGE + file) != stamp:
            self._is_outdated |= name.startswith("crashguard.") and not name.startswith(LEFT_OUT)
            return None
        spec = ModuleSpec(name, self, origin=file)  # type: ignore[arg-type]
        spec.submodule_search_locations = [os.path.dirname(file)] if file.endswith("__init__.py") else None
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = ModuleType(spec.name)
        module.__file__ = spec.origin
        return module

    def exec_module(self, module: ModuleType) -> None:
        *_, start, stop = self._index[module.__name__]
        exec(marshal.loads(self._data[self._start + start : self._start + stop]), vars(module))

    def claim_renewal(self) -> bool:
        """Whether the caller should have the file made anew. The next hooks then leave that process its time."""
        try:
            if not self._is_outdated or (
                os.path.exists(PATH) and time.time() - os.path.getmtime(PATH) < _RETRY_SECONDS
            ):
                return False
            os.makedirs(os.path.dirname(PATH), exist_ok=True)
            with open(PATH, "ab"):
                os.utime(PATH)
        except OSError:  # the installation is read-only
            return False
        return True


def install() -> None:
    sys.meta_path.insert(0, Bundle())


def claim_renewal() -> bool:
    return any(isinstance(finder, Bundle) and finder.claim_renewal() for finder in sys.meta_path)
