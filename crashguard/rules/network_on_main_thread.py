from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_BLOCKS = (
    r"(?:newCall\([^\n]*\)|[cC]all)\.execute\(\)|\bURL\([^\n]*\)\.(?:openStream|readText)\("
    r"|\.openConnection\(|InetAddress\.get(?:All)?ByName\(|Jsoup\.connect\(|\bSocket\(\w"
)


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(_BLOCKS):
        if spot.thread == "main":
            yield spot, "The network is used on the main thread"


RULE = Rule(
    name="network-on-main-thread",
    severity="warning",
    exception="NetworkOnMainThreadException",
    about="A blocking network call runs in a lifecycle method, a click listener or a main-thread coroutine.",
    cure="Move it to a background thread, as with withContext(Dispatchers.IO).",
    triggers=(".execute()", "openStream(", "openConnection(", "readText(", "InetAddress", "Jsoup.connect", "Socket("),
    in_code=find,
)
