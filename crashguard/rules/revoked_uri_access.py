from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(
        r"\.((?:take|release)PersistableUriPermission|open(?:InputStream|OutputStream|FileDescriptor))\("
    ):
        handled = spot.is_caught("SecurityException", "FileNotFoundException", "IOException") or spot.follows(
            r"[tT]hrows"
        )
        if not handled and (region.is_kotlin or "Permission" in spot[1]):
            yield spot, f"{spot[1]} fails when the file or the permission is gone"


RULE = Rule(
    name="revoked-uri-access",
    severity="warning",
    exception="SecurityException or FileNotFoundException",
    about="A content URI is opened, or its permission kept, with no handler. The file may be gone or the grant "
    "revoked.",
    cure="Catch SecurityException and FileNotFoundException.",
    triggers=("PersistableUriPermission(", "openInputStream(", "openOutputStream(", "openFileDescriptor("),
    in_code=find,
)
