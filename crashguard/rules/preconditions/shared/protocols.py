"""The orders of calls that classes of the platform and of libraries insist on. Names are separated by spaces."""

from crashguard.code.syntax.tree import CONSTRUCTOR

_CURSOR, _PLAYER, _RECORDER = "android.database.Cursor", "android.media.MediaPlayer", "android.media.MediaRecorder"
_TIMER, _EXECUTOR = "java.util.Timer", "java.util.concurrent.ExecutorService"
_COLUMNS = "getString getInt getLong getDouble getFloat getBlob isNull"
_MOVES = "moveToFirst moveToNext moveToLast moveToPosition moveToPrevious move"
_PLAYING = "start pause stop seekTo isPlaying getDuration getCurrentPosition setDataSource prepare prepareAsync reset"
_PIXELS = "compress copy getPixel getPixels drawBitmap setImageBitmap createBitmap createScaledBitmap"
_ATTRIBUTES = "getString getInt getBoolean getColor getDimension getDimensionPixelSize getResourceId getDrawable"
_SCREENS = "android.app.Activity android.app.Dialog"

# The owners; what ends an object for good; and what throws after that.
ENDS = (
    (_PLAYER, "release", _PLAYING),
    (_RECORDER, "release", "start stop prepare reset"),
    (_TIMER, "cancel", "schedule scheduleAtFixedRate"),
    (_EXECUTOR, "shutdown shutdownNow", "execute submit schedule"),
)
# The owners, and what one object allows once.
ONCE = (
    ("java.lang.Thread", "start"),
    ("android.os.AsyncTask", "execute executeOnExecutor"),
    ("retrofit2.Call okhttp3.Call", "enqueue execute"),
    ("androidx.fragment.app.FragmentTransaction android.app.FragmentTransaction", "commit commitAllowingStateLoss"),
)
# The owners; what ends a state; what throws after that; and what brings the state back.
AFTER = (
    *((*row, "") for row in ENDS),
    *((owners, names, names, "") for owners, names in ONCE),
    (_CURSOR, "close use", f"{_COLUMNS} {_MOVES}", ""),
    ("android.database.sqlite.SQLiteDatabase", "close use", "query rawQuery insert update delete execSQL", ""),
    ("android.graphics.Bitmap", "recycle", _PIXELS, ""),
    ("android.content.res.TypedArray", "recycle", f"recycle {_ATTRIBUTES}", ""),
    (_PLAYER, "create prepare prepareAsync", "prepare prepareAsync setDataSource", "stop reset"),
    (_PLAYER, "setDataSource", "setDataSource", "reset"),
    (_RECORDER, "setOutputFormat prepare", "setAudioSource setVideoSource", "reset stop"),
    ("android.media.MediaMetadataRetriever", "release close use", "extractMetadata getFrameAtTime", ""),
    ("okhttp3.Response", "string bytes close use", "string bytes", ""),
    ("okhttp3.ResponseBody", "string bytes close use", "string bytes", ""),
    (_SCREENS, "setContentView", "requestWindowFeature supportRequestWindowFeature", ""),
)
# The owner; what makes an object; what throws; and what must have come first.
NEEDS = (
    ("java.util.regex.Matcher", "matcher", "group start end", "find matches lookingAt"),
    (_RECORDER, CONSTRUCTOR, "start", "prepare"),
    (_RECORDER, CONSTRUCTOR, "setAudioEncoder setVideoEncoder prepare", "setOutputFormat setProfile"),
    (_RECORDER, CONSTRUCTOR, "setOutputFormat", "setAudioSource setVideoSource"),
    (_PLAYER, CONSTRUCTOR, "prepare prepareAsync", "setDataSource"),
)
