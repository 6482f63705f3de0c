from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_TOUCH = (
    r"\bToast\.makeText\(|\.notify(?:DataSetChanged|Item\w+)\(|\.set(?:Text|Visibility|Adapter|ImageBitmap)\("
    r"|\bbinding\.\w+\.(?:text|visibility|isVisible|adapter) = "
)


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(_TOUCH):
        if spot.thread == "background" and not spot.follows(r"Looper\.prepare"):
            yield spot, f"`{spot[0].strip('.(= ')}` runs on a background thread"
            return


RULE = Rule(
    name="view-off-main-thread",
    severity="warning",
    exception="CalledFromWrongThreadException or, for a toast, RuntimeException",
    about="A view is touched, or a toast is made, on a background thread.",
    cure="Move it to the main thread, with withContext(Dispatchers.Main), runOnUiThread or View.post.",
    triggers=("Dispatchers.IO", "Dispatchers.Default", "Thread", "thread", "doInBackground", "xecutor", "GlobalScope"),
    in_code=find,
)
