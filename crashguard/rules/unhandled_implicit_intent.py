import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_IMPLICIT = (
    r'(?:\bIntent\(\s*|\.setAction\(|\baction = )("#*"|(?:\w+\.)*(?:ACTION_\w+|\w+_ACTION\w*))'
    r"|\bIntent\.parseUri|\bsetData\("
)
_CHECKED = r"resolveActivity|queryIntent|(?i:intent\w*(?:available|safe)|can\w*(?:handle|resolve))"


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(r"(?<!void )(?<!fun )\bstartActivity(?:ForResult)?\("):
        intent = " ".join(spot.arguments[:2])
        if "Intent(" not in intent:
            made = spot.before.rfind(f"{''.join(spot.arguments[:1])} = ")
            intent += spot.before[made:] if made >= 0 else ""
        action = re.search(_IMPLICIT, intent)
        if not action or re.search(r"[cC]hooser|\.class|::class|setClass|setComponent", intent):
            continue
        if not spot.follows(_CHECKED) and not spot.is_caught("ActivityNotFoundException"):
            name = (action[1] or "#").rpartition(".")[2]
            yield spot, f"No app may handle {'this intent' if '#' in name else name}"


RULE = Rule(
    name="unhandled-implicit-intent",
    severity="warning",
    exception="ActivityNotFoundException",
    about="An implicit intent is started, and the device may have no app for it.",
    cure="Catch ActivityNotFoundException.",
    triggers=("startActivity",),
    in_code=find,
)
