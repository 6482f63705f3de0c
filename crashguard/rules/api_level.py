import re
from collections.abc import Iterator

from crashguard.findings.code import Region, Spot
from crashguard.findings.rule import Rule

_SINCE = {
    25: r"\bShortcutManager(?=::|\.class)",
    26: (
        r"\bNotificationChannel(?=\()|\bVibrationEffect(?=\.create)|\bAudioFocusRequest(?=\.Builder)"
        r"|\bPictureInPictureParams(?=\.)|(?<!Compat\.)\bstartForegroundService(?=\()"
    ),
    30: r"(?<!Compat\.)\b(?:getInsetsController|currentWindowMetrics|getCurrentWindowMetrics)\b",
    31: r"(?<!Compat\.)\bcanScheduleExactAlarms\b",
    33: (
        r"(?<=\.)(?<!Compat\.)getParcelable(?:Extra|ArrayList"
        r"|ArrayListExtra)?(?=\([\w.\"#]+, [\w.]+(?:::class\.java|\.class)\))"
    ),
}


def find(region: Region) -> Iterator[tuple[Spot, str]]:
    for level, pattern in _SINCE.items():
        for spot in region.spots(pattern):
            # A check anywhere in the file may guard the function's callers.
            if (
                not re.search(r"SDK_INT|RequiresApi|TargetApi|NewApi", region.source.code)
                and not spot.checks_version
                and 0 < (lowest := region.context.level(region.path, "minSdk")) < level
            ):
                yield spot, f"{spot[0]} needs API level {level}, and minSdk is {lowest}"


RULE = Rule(
    name="api-level",
    severity="warning",
    exception="NoSuchMethodError or NoClassDefFoundError",
    about="A class or method of a later Android than the app's minSdk is used with no version check.",
    cure="Check Build.VERSION.SDK_INT first, or use the AndroidX compatibility class.",
    triggers=(
        "NotificationChannel",
        "ShortcutManager",
        "VibrationEffect",
        "AudioFocusRequest",
        "PictureInPicture",
        "startForegroundService(",
        "canScheduleExactAlarms(",
        "getParcelable",
        "getInsetsController(",
        "indowMetrics",
    ),
    in_code=find,
    reads_min_sdk=True,
)
