from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_GUARD = r"inding\s*(?:[!=]= null|\?)|isAdded|[vV]iew(?:\(\))? [!=]= null|repeatOnLifecycle|flowWithLifecycle"


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    if "inding = null" not in region.source.code and "by viewBinding" not in region.source.code:
        return
    seen = set()
    for spot in region.spots(r"(?<![\w.])(binding|requireBinding\(\))(?:!!)?\."):
        outlives_view = (s for s in spot.scopes if s.kind == "lambda" and s.call.startswith("lifecycleScope.launch"))
        callback = spot.callback or next(outlives_view, None)
        if callback and callback not in seen and spot.is_in("Fragment"):
            seen.add(callback)
            if not spot.follows(_GUARD, callback) and not spot.is_caught():
                yield spot, f"The binding is used in {callback.name}, when the view may be destroyed"


RULE = Rule(
    name="binding-after-destroy",
    severity="warning",
    exception="NullPointerException or IllegalStateException",
    about="A fragment sets its view binding to null when the view goes, and uses it in a callback that can run later.",
    cure="Return early if the binding is null, or tie the work to viewLifecycleOwner.",
    triggers=("inding",),
    in_code=find,
)
