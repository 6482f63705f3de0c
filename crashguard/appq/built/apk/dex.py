"""The packages that a DEX file defines classes in.

Libraries decode every method, which takes a hundred times as long as reading these three tables.
"""

from struct import iter_unpack, unpack_from

_TABLES = 0x38
_CLASS_BYTES = 32
_MAX_NAME = 1000


def packages_in(dex: bytes) -> set[str]:
    if not dex.startswith(b"dex\n"):
        return set()  # packers encrypt it
    _, strings, _, types, *_, count, classes = unpack_from("<12I", dex, _TABLES)
    folders = set()
    for (type_number,) in iter_unpack("<I28x", dex[classes : classes + count * _CLASS_BYTES]):
        (start,) = unpack_from("<I", dex, strings + 4 * unpack_from("<I", dex, types + 4 * type_number)[0])
        start += 2 if dex[start] < 0x80 else 3  # its length, and the L of Lcom/example/Name;
        folders.add(dex[start : dex.index(b"\0", start, start + _MAX_NAME)].rpartition(b"/")[0])
    return {folder.decode(errors="replace").replace("/", ".") for folder in folders}
