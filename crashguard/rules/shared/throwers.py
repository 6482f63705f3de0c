"""The members of the platform and of common libraries that throw in ordinary use."""

from functools import cache

from crashguard.code.syntax.tree import CONSTRUCTOR

IO, HTTP, ANY = "java.io.IOException", "retrofit2.HttpException", "java.lang.Exception"
RUNTIME, SECURITY = "java.lang.RuntimeException", "java.lang.SecurityException"
OFFLINE, REFUSED = "when the network fails", "when the server answers with an error"
ARGUMENT, _STATE = "java.lang.IllegalArgumentException", "java.lang.IllegalStateException"
_JSON, _GSON = "org.json.JSONException", "com.google.gson.JsonSyntaxException"
_MOSHI, KOTLINX = "com.squareup.moshi.JsonDataException", "kotlinx.serialization.SerializationException"
_LAUNCHER = "android.content.pm.LauncherApps"
_CONNECTING = "connect getInputStream getOutputStream getResponseCode"
_NETWORK = (
    ("okhttp3.Call retrofit2.Call", "execute executeAsync await awaitResponse"),
    ("java.net.URL", "openStream readText readBytes"),
    ("java.net.URLConnection", _CONNECTING),
    ("java.net.Socket android.bluetooth.BluetoothSocket", "connect"),
    ("org.jsoup.Connection", "get post execute"),
    ("io.ktor.client.HttpClient", "get post put delete patch head request submitForm webSocket"),
    ("android.location.Geocoder", "getFromLocation getFromLocationName"),
)
_DECODERS = (
    (_JSON, "org.json.JSONObject org.json.JSONArray", CONSTRUCTOR),
    (_GSON, "com.google.gson.Gson com.google.gson.JsonParser", "fromJson parseString parseReader"),
    (_MOSHI, "com.squareup.moshi.JsonAdapter", "fromJson"),
    (KOTLINX, "kotlinx.serialization.json.Json", "decodeFromString decodeFromStream parseToJsonElement"),
)
TAKEN = "when a row has the same value in a unique column"
FILES, MEDIA = "when the file cannot be opened", "on media that it cannot read"
NO_COUNTRY, UNINSTALLED = "for a locale without a country", "when that app is not installed"
CANCELLED = "when the app that made it has cancelled it"
_TOO_SOON, _CAMERA_BUSY = "when nothing has been recorded yet", "when another app holds the camera"
_PRIVATE_SOUND = "on a sound that the app may not read"
DAMAGED, UNWRITTEN = "on a file that is damaged or gone", "until the file has been written"
_NO_EFFECT, _NO_SHORTCUTS = "on a device without this effect", "once another launcher is the default"
# Many users meet these.
ORDINARY = (MEDIA, NO_COUNTRY, UNINSTALLED, CANCELLED, _TOO_SOON, _CAMERA_BUSY, _NO_EFFECT, _NO_SHORTCUTS)
_MOODY = (  # these throw on some devices, or in some states of one
    (IO, FILES, "java.io.FileInputStream java.io.FileOutputStream java.util.zip.ZipFile", CONSTRUCTOR),
    (IO, FILES, "android.content.Context", "openFileInput"),
    (IO, FILES, "java.io.File", "copyTo createNewFile readText readLines readBytes inputStream"),
    (IO, MEDIA, "android.media.ExifInterface androidx.exifinterface.media.ExifInterface", CONSTRUCTOR),
    (IO, MEDIA, "android.media.MediaPlayer android.media.MediaExtractor", "setDataSource prepare"),
    (IO, DAMAGED, "android.graphics.ImageDecoder android.provider.MediaStore.Images.Media", "decodeBitmap getBitmap"),
    (ARGUMENT, MEDIA, "android.media.MediaMetadataRetriever", "setDataSource"),
    (RUNTIME, _TOO_SOON, "android.media.MediaRecorder", "stop"),
    (RUNTIME, _NO_EFFECT, "android.media.audiofx.AudioEffect", CONSTRUCTOR),
    (SECURITY, "on Android 11, by a fault of the system", "android.net.ConnectivityManager", "getNetworkCapabilities"),
    (SECURITY, _PRIVATE_SOUND, "android.media.RingtoneManager", "getRingtone getActualDefaultRingtoneUri"),
    (
        ARGUMENT,
        "on an extreme aspect ratio",
        "android.app.Activity",
        "enterPictureInPictureMode setPictureInPictureParams",
    ),
    (SECURITY, "without access to notifications", "android.media.session.MediaSessionManager", "getActiveSessions"),
    (RUNTIME, _CAMERA_BUSY, "android.hardware.Camera", "open"),
    (ARGUMENT, "on a link that is not HTTP, or with downloads off", "android.app.DownloadManager", "enqueue"),
    (SECURITY, _NO_SHORTCUTS, _LAUNCHER, "startShortcut getShortcuts pinShortcuts"),
    (_STATE, "in a locked profile", _LAUNCHER, "getShortcutIconDrawable"),
    (
        ARGUMENT,
        "beyond the launcher's number of shortcuts",
        "android.content.pm.ShortcutManager androidx.core.content.pm.ShortcutManagerCompat",
        "setDynamicShortcuts addDynamicShortcuts",
    ),
)
SYSTEM = (  # the checked exceptions that report a state of the device
    *("android.content.pm.PackageManager.NameNotFoundException", "android.app.PendingIntent.CanceledException"),
    *("android.provider.Settings.SettingNotFoundException", "android.security.KeyChainException"),
    *("android.hardware.camera2.CameraAccessException", "android.accounts.AuthenticatorException"),
)


@cache
def throwers() -> dict[str, list[tuple[list[str], str, str]]]:
    table: dict[str, list[tuple[list[str], str, str]]] = {}
    network = ((IO, OFFLINE, owners, names) for owners, names in _NETWORK)
    decoders = ((exception, "", owners, names) for exception, owners, names in _DECODERS)
    for exception, when, owners, names in (*network, *decoders, *_MOODY):
        for name in names.split():
            table.setdefault(name, []).append((owners.split(), exception, when))
    return table
