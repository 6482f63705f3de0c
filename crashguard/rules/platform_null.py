from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_CALLS = """getStringExtra getExtras getQueryParameter listFiles
    getExternalFilesDir getExternalCacheDir findFragmentByTag findFragmentById getCurrentFocus
    getLaunchIntentForPackage getActiveNetworkInfo getLastKnownLocation getDefaultAdapter getScheme getHost
    getLastPathSegment getCause getPrimaryClip findViewHolderFor\\w+ findViewByPosition getDialog
    (?:(?<=ntent\\.)|(?<=ntent\\(\\)\\.))get(?:Action|Data) (?<=\\be\\.)getMessage (?<=esponse\\.)body"""
_PROPERTIES = (
    r"(?:ntent\??\.(?:data|action|extras)|\be\.message|currentFocus|lastPathSegment|[uU]ri\.path|externalCacheDir)"
)


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for spot in region.spots(rf"\b({'|'.join(_CALLS.split())})(?:<\w+>)?\("):
        checked = spot.follows_word(spot[1], r"\([^()]*\)\s*[!=]= null") or spot.follows(r"hasExtra\(|isSuccessful")
        if (
            spot.is_dereferenced(r"\.(?!isNullOr|orEmpty|toString|let|also|takeIf)\w")
            and not checked
            and not spot.is_caught("NullPointerException")
        ):
            yield spot, f"{spot[1]}() can return null"
    for spot in region.spots(rf"{_PROPERTIES}(?=!!)") if "!!" in region.text else ():
        if not spot.checks_null(name := spot[0].rpartition(".")[2]) and not spot.is_caught("NullPointerException"):
            yield spot, f"`{name}` can be null"


RULE = Rule(
    name="platform-null",
    severity="warning",
    exception="NullPointerException",
    about="Android returns null from this call in ordinary use, and the result is dereferenced or forced with `!!`.",
    cure="Check it for null.",
    triggers=(
        "getExtras(",
        "getData(",
        "getAction(",
        ".data!!",
        "getStringExtra(",
        ".action!!",
        "extras!!",
        "getQueryParameter(",
        "listFiles(",
        "getExternal",
        "externalCacheDir!!",
        "getMessage(",
        "message!!",
        "findFragmentBy",
        "getCurrentFocus(",
        "currentFocus!!",
        "getLaunchIntent",
        "getActiveNetwork",
        "getLastKnown",
        "getDefaultAdapter(",
        "getScheme(",
        "getHost(",
        "getLastPathSegment(",
        "Segment!!",
        "path!!",
        "getCause(",
        "body()",
        "getPrimaryClip(",
        "findViewHolderFor",
        "findViewByPosition(",
        "getDialog(",
    ),
    in_code=find,
)
