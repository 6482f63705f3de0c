"""Patterns of paths in the settings, and names of files."""

from fnmatch import fnmatchcase

from crashguard.project.layout import Kind, possible_kind

BINARY_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".webp", ".gif", ".ttf", ".otf", ".mp3", ".mp4", ".ogg", ".wav"),
    *(".jar", ".aar", ".so", ".dex", ".apk", ".zip", ".bin", ".dat", ".db", ".tflite"),
)


def file_kind(path: str, exclude: tuple[str, ...] = ()) -> Kind | None:
    """By the path alone, for going through a whole history. It keeps some files that `Project.kind` leaves out."""
    kind = possible_kind(path)
    return kind if kind and not matches(path, exclude) else None


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """Whether a pattern names the file or a folder above it. One without a slash matches at any depth."""
    for pattern in patterns:
        glob = pattern.removeprefix("./").strip("/").replace("**/", "*")
        glob = glob if "/" in pattern.rstrip("/") else f"*/{glob}"
        if any(fnmatchcase(name, g) for name in (path, f"/{path}") for g in (glob, f"{glob}/*")):
            return True
    return False


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
