"""The pinned packages that the facts come from. Each is brought by its registry's own client, once, and never run."""

import subprocess
import sys
import tarfile
from pathlib import Path

_MINUTES = 20
_DEBIAN_KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _run(folder: Path, *command: str) -> str:
    return subprocess.run(
        command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True, timeout=60 * _MINUTES
    ).stdout


def _bring(cache: Path, package: str, *commands: tuple[str, ...]) -> Path:
    folder = cache / "".join(letter if letter.isalnum() or letter == "." else "-" for letter in package).strip("-")
    if not (folder / "complete").exists():
        print(f"Bringing {package}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        for command in commands:
            _run(folder, *command)
        (folder / "complete").touch()
    return folder


def npm(cache: Path, package: str) -> Path:
    return next(_bring(cache, package, ("npm", "pack", "--silent", "--ignore-scripts", package)).glob("*.tgz"))


def pypi(cache: Path, package: str) -> Path:
    command = (sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", package)
    return next(_bring(cache, package, command).glob("*.whl"))


def conda(cache: Path, package: str) -> Path:
    command = ("micromamba", "create", "--quiet", "--yes", "--no-deps", "-c", "conda-forge", "-p", "./prefix", package)
    return _bring(cache, package, command) / "prefix"


def debian(cache: Path, suite: str, package: str, source: bool = False) -> Path:
    """From the mirror that this machine uses, with lists of its own so that the machine's stay as they are."""
    mirror = _run(cache, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
    lists = cache / f"apt-{suite}"
    (lists / "partial").mkdir(parents=True, exist_ok=True)
    sources = cache / f"apt-{suite}.list"
    sources.write_text(
        "".join(f"{kind} [signed-by={_DEBIAN_KEYS}] {mirror} {suite} main\n" for kind in ("deb", "deb-src"))
    )
    options = [
        f"Dir::Etc::sourcelist={sources}",
        "Dir::Etc::sourceparts=-",
        f"Dir::State::lists={lists}",
        f"Dir::Cache={lists}",
    ]
    apt = ("apt-get", "-qq", *(f"-o{option}" for option in options))
    if source:
        folder = _bring(cache, package, (*apt, "update"), (*apt, "source", "--download-only", package))
        return next(folder.glob("*.orig.tar.*"))
    unpack = ("sh", "-c", "dpkg-deb --extract ./*.deb prefix")
    return _bring(cache, package, (*apt, "update"), (*apt, "download", package), unpack) / "prefix"


def files_in(archive: Path, *wanted: str) -> list[bytes]:
    found = {}
    with tarfile.open(archive) as tar:
        for member in tar:
            path = member.name.removeprefix("./")
            if path in wanted and (file := tar.extractfile(member)):
                found[path] = file.read()
            if len(found) == len(wanted):
                break
    return [found[path] for path in wanted]
