import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_PARSES = r"\b((?:Integer|Long|Float|Double)\.parse\w+|URLDecoder\.decode)\((?!\s*\")"
_TEXT_TO_NUMBER = (
    r"(?:toString\(\)|\.text|trim\(\)|(?:substring|getQueryParameter|getStringExtra)\w*\([^()\n]*\)"
    r"|split\([^()\n]*\)\[\d\])[?!]*\.(to(?:Int|Long|Float|Double))\(\)"
)


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(_PARSES + "|" + _TEXT_TO_NUMBER):
        # A list preference holds one of the app's own values.
        if re.search(r"(?i)pref|setting|newValue", region.source.code_lines[spot.line]) or spot.follows(
            r"[mM]atche[sr]|isDigit|isNumeric|throws "
        ):
            continue
        if not spot.is_caught("NumberFormatException", "IllegalArgumentException"):
            yield spot, f"{spot[1] or spot[2]} throws on text that it cannot read"


RULE = Rule(
    name="unchecked-parse",
    severity="warning",
    exception="NumberFormatException or IllegalArgumentException",
    about="Text that comes from outside the code is parsed, and nothing handles text of another form.",
    cure="Use toIntOrNull or the like, or catch the exception.",
    triggers=(
        ".parse",
        ".valueOf(",
        ".toInt()",
        ".toLong()",
        ".toFloat()",
        ".toDouble()",
        "URLDecoder",
        ".fromString(",
    ),
    in_code=find,
)
