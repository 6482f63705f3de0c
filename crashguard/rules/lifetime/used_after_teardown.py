from collections.abc import Iterator

from crashguard.code.flow.moments import FOREVER, HOST
from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.shared.cancellation import moment_of
from crashguard.rules.shared.lateness import SOON
from crashguard.rules.shared.lifecycle import ACTIVITY, ALIVE, FRAGMENTS, ILLEGAL_STATE
from crashguard.rules.shared.surroundings import clearings, own_field
from crashguard.rules.shared.waits import Waits

# What ends each kind of object, and the methods that throw from then on.
_ENDS = {
    "android.media.MediaPlayer": (
        "release",
        ("start", "pause", "stop", "seekTo", "isPlaying", "getCurrentPosition", "getDuration", "reset", "prepare"),
    ),
    "android.media.MediaRecorder": ("release", ("start", "stop", "getMaxAmplitude")),
    "android.hardware.Camera": ("release", ("autoFocus", "startPreview", "takePicture", "getParameters")),
    "android.database.sqlite.SQLiteDatabase": ("close", ("query", "rawQuery", "insert", "update", "delete", "execSQL")),
    "android.database.Cursor": ("close", ("moveToFirst", "moveToNext", "moveToPosition")),
    "java.util.Timer": ("cancel", ("schedule", "scheduleAtFixedRate")),
    "java.util.concurrent.ExecutorService": ("shutdown", ("execute", "submit")),
}


def find(code: Code) -> Iterator[Claim]:
    yield from _image_loads(code)
    seen = set()
    for owner, (end, names) in _ENDS.items():
        for call in code.calls(owner, *names):
            read = call.receiver.origin if call.receiver else None
            if not read or not (field := own_field(read)) or not call.is_in(ACTIVITY, *FRAGMENTS):
                continue
            ends = [use for use in code.flow.uses_named(end) if _field_of(use) is field]
            moment = min(map(moment_of, ends), default=FOREVER)
            if moment == FOREVER or clearings(read, field):
                continue
            wait = Waits(code, moment, ALIVE, ILLEGAL_STATE).before(call)
            if wait and wait.grade >= SOON and wait.scope not in seen:
                seen.add(wait.scope)
                detail = f"`{field.name}` is used {wait.text}, so the teardown may have called its `{end}`"
                yield call, detail, wait.severity


def _field_of(use: Use) -> object:
    return use.receiver.origin.member if use.receiver and use.receiver.origin else None


def _image_loads(code: Code) -> Iterator[Claim]:
    waits, is_a = Waits(code, HOST, ALIVE, "java.lang.IllegalArgumentException"), code.program.is_a
    for call in code.calls("com.bumptech.glide.Glide", "with"):
        if call.kind == CALL and call.arguments and is_a(call.arguments[0].type_name or "?", ACTIVITY, *FRAGMENTS):
            wait = waits.before(call)
            if wait and wait.grade >= SOON:
                yield call, f"Glide is given the screen {wait.text}, so that may be destroyed", wait.severity


RULE = Rule(
    name="used-after-teardown",
    severity="warning",
    exception="IllegalStateException or IllegalArgumentException",
    about="A callback uses a player, camera or database that the screen releases as it ends, or starts Glide for it.",
    cure="Cancel the work in the method that releases it, or check that the screen is still alive.",
    in_code=find,
)
