import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in (
        region.spots(r"\bUri\.fromFile\(")
        if re.search(r"ACTION_(?:VIEW|SEND|EDIT|IMAGE_CAPTURE|INSTALL)|EXTRA_(?:STREAM|OUTPUT)", region.text)
        else ()
    ):
        if (
            not spot.checks_version
            and not spot.is_caught("FileUriExposedException")
            and not region.context.targets_below(region.path, 24)
        ):
            yield spot, "A file:// URI is sent to another app"


RULE = Rule(
    name="file-uri-exposed",
    severity="warning",
    exception="FileUriExposedException",
    about="A file:// URI is put in an intent. With targetSdk 24 or later it may not leave the app.",
    cure="Share it through a FileProvider.",
    triggers=("Uri.fromFile(",),
    in_code=find,
)
