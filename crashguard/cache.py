"""SQLite files under git's common directory. They only save time: any of them can be deleted."""

import gc
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar

from crashguard.errors import UserError
from crashguard.git.repository import Repository

_LOCK_SECONDS, _HURRIED_LOCK_SECONDS = 20, 0.5
_may_wait = ContextVar("may_wait", default=True)


def cache_folder(repo: Repository) -> str:
    return os.path.join(repo.common_dir, "crashguard")


def user_cache() -> str:
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "crashguard")


def spare_folder(repo: Repository) -> str:
    """Used while the repository's own is read-only, as after a `sudo git commit`."""
    from hashlib import sha256

    return os.path.join(user_cache(), "indexes", sha256(os.fsencode(repo.common_dir)).hexdigest()[:16])


def _writable_folder(repo: Repository) -> str:
    with suppress(OSError):
        os.makedirs(folder := cache_folder(repo), exist_ok=True)
        if all(os.access(os.path.join(folder, name), os.W_OK) for name in ("", *_databases(folder))):
            return folder
    os.makedirs(folder := spare_folder(repo), 0o700, exist_ok=True)
    return folder


def _databases(folder: str) -> list[str]:
    return [name for name in os.listdir(folder) if name.endswith(".sqlite")]


@contextmanager
def sole_writer(repo: Repository) -> Iterator[bool]:
    """Whether no other process is within this block. SQLite's lock works on every system, and ends with its holder."""
    with closing(sqlite3.connect(os.path.join(_writable_folder(repo), "writer.lock"), timeout=0)) as lock:
        try:
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            yield False
        else:
            yield True


def fingerprint(*parts: object) -> str:
    return f"{zlib.crc32(ascii(parts).encode()):08x}"


def connect(folder: str, name: str, schema: str) -> sqlite3.Connection:
    seconds = _LOCK_SECONDS if _may_wait.get() else _HURRIED_LOCK_SECONDS
    database = sqlite3.connect(os.path.join(folder, f"{name}.sqlite"), timeout=seconds, isolation_level="IMMEDIATE")
    try:
        database.execute("PRAGMA synchronous = OFF")  # the journal still covers a killed process
        database.executescript(schema)
    except sqlite3.Error:
        database.close()
        raise
    return database


def clear(folder: str, prefix: str = "") -> None:
    for name in os.listdir(folder):
        if name.startswith(prefix) and ".sqlite" in name:
            with suppress(FileNotFoundError):
                os.remove(os.path.join(folder, name))


def with_cache[T](repo: Repository, work: Callable[[str], T], wait: bool = True) -> T:
    """Give `work` a folder for caches. A corrupt cache is rebuilt; a locked or full one is done without."""
    token = _may_wait.set(wait)
    try:
        return _in_any_folder(repo, work)
    finally:
        _may_wait.reset(token)


def _in_any_folder[T](repo: Repository, work: Callable[[str], T]) -> T:
    with suppress(sqlite3.Error, OSError):
        folder = _writable_folder(repo)
        try:
            return work(folder)
        except (sqlite3.DatabaseError, zlib.error) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY")):
                raise
        gc.collect()  # closes what the failed attempt left open, which Windows would not let be deleted
        clear(folder)
        return work(folder)
    import atexit
    import shutil
    import tempfile

    try:
        spare = tempfile.mkdtemp(prefix="crashguard-")
        atexit.register(shutil.rmtree, spare, ignore_errors=True)
        return work(spare)
    except (sqlite3.OperationalError, FileNotFoundError) as error:
        folder = cache_folder(repo)
        raise UserError(f"neither {folder} nor a temporary folder can be used ({error}); free some space") from None
