"""Where Kotlin's files may declare a package, which need not be the folder's."""

from collections.abc import Iterable

_ROOTS = ("/java/", "/kotlin/", "/src/")


def folder_key(path: str) -> str:
    """The last part of the package that the file's folder suggests."""
    return path.rpartition("/")[0].rpartition("/")[2].rpartition(".")[2]


def may_hold(paths: Iterable[str], package: str) -> list[str]:
    """Of files whose `folder_key` is the package's last part. Kotlin's style leaves out a module's common packages."""
    wanted, found, verdicts = f"/{package.replace('.', '/')}/", [], dict[str, bool]()
    for path in paths:
        folder = path[: path.rfind("/") + 1]
        if folder not in verdicts:
            plain = f"/{folder.replace('.', '/')}"
            below = next((plain[plain.find(root) + len(root) - 1 :] for root in _ROOTS if root in plain), plain)
            verdicts[folder] = plain.endswith(wanted) or wanted.endswith(below)
        if verdicts[folder]:
            found.append(path)
    return found
