"""The permission without which a call throws SecurityException."""

from collections.abc import Iterator
from functools import cache

from crashguard.code.flow.use import CALL, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.shared.intents import STARTERS, intent_argument, intents, runs_from
from crashguard.rules.shared.throwers import SECURITY

PREFIX = "android.permission."
EXACT_ALARMS = "SCHEDULE_EXACT_ALARM USE_EXACT_ALARM"
_LOCATION = "ACCESS_FINE_LOCATION ACCESS_COARSE_LOCATION"
_BLUETOOTH = "android.bluetooth.Bluetooth"
_ROWS = (  # any one of the permissions will do; then the targetSdk from which it is needed
    (
        _LOCATION,
        0,
        "android.location.LocationManager",
        "getLastKnownLocation requestLocationUpdates requestSingleUpdate getCurrentLocation addProximityAlert",
    ),
    ("CAMERA", 0, "android.hardware.camera2.CameraManager", "openCamera"),
    ("CAMERA", 0, "android.hardware.Camera", "open"),
    ("RECORD_AUDIO", 0, "android.media.MediaRecorder", "setAudioSource"),
    ("RECORD_AUDIO", 0, "android.media.AudioRecord", "startRecording"),
    ("SEND_SMS", 0, "android.telephony.SmsManager", "sendTextMessage sendMultipartTextMessage sendDataMessage"),
    (
        "READ_PHONE_STATE",
        0,
        "android.telephony.SubscriptionManager",
        "getActiveSubscriptionInfoList getActiveSubscriptionInfoCount",
    ),
    (
        "READ_PHONE_STATE READ_BASIC_PHONE_STATE",
        30,
        "android.telephony.TelephonyManager",
        "getNetworkType getDataNetworkType",
    ),
    ("READ_PHONE_STATE", 31, "android.telephony.TelephonyManager", "getCallState"),
    ("READ_PHONE_NUMBERS READ_PHONE_STATE READ_SMS", 0, "android.telephony.TelephonyManager", "getLine1Number"),
    ("ACCESS_FINE_LOCATION", 29, "android.telephony.TelephonyManager", "getAllCellInfo getCellLocation"),
    (
        "READ_PRIVILEGED_PHONE_STATE",
        29,
        "android.telephony.TelephonyManager android.os.Build",
        "getDeviceId getImei getMeid getSubscriberId getSimSerialNumber getSerial",
    ),
    ("CALL_PHONE MANAGE_OWN_CALLS", 0, "android.telecom.TelecomManager", "placeCall"),
    (
        "BLUETOOTH_CONNECT",
        31,
        f"{_BLUETOOTH}Adapter {_BLUETOOTH}Device {_BLUETOOTH}Manager",
        "getBondedDevices getName getAlias getBondState "
        "connectGatt createBond getConnectedDevices openGattServer enable disable",
    ),
    (
        "BLUETOOTH_SCAN",
        31,
        f"{_BLUETOOTH}Adapter android.bluetooth.le.BluetoothLeScanner",
        "startDiscovery cancelDiscovery isDiscovering startScan startLeScan",
    ),
    (
        EXACT_ALARMS,
        31,
        "android.app.AlarmManager androidx.core.app.AlarmManagerCompat",
        "setExact setExactAndAllowWhileIdle setAlarmClock",
    ),
    ("VIBRATE", 0, "android.os.Vibrator android.os.VibratorManager", "vibrate"),
    ("WAKE_LOCK", 0, "android.os.PowerManager.WakeLock android.net.wifi.WifiManager.WifiLock", "acquire"),
    (
        "ACCESS_NETWORK_STATE",
        0,
        "android.net.ConnectivityManager",
        "getActiveNetwork getActiveNetworkInfo getNetworkCapabilities getNetworkInfo getAllNetworks "
        "isActiveNetworkMetered registerNetworkCallback registerDefaultNetworkCallback",
    ),
    (
        "ACCESS_WIFI_STATE",
        0,
        "android.net.wifi.WifiManager",
        "getConnectionInfo isWifiEnabled getScanResults getDhcpInfo",
    ),
    ("CHANGE_WIFI_STATE", 0, "android.net.wifi.WifiManager", "setWifiEnabled startScan addNetworkSuggestions"),
    ("CHANGE_WIFI_MULTICAST_STATE", 0, "android.net.wifi.WifiManager.MulticastLock", "acquire"),
    ("SET_WALLPAPER", 0, "android.app.WallpaperManager", "setBitmap setStream setResource"),
    ("NFC", 0, "android.nfc.NfcAdapter", "enableForegroundDispatch"),
    ("REORDER_TASKS", 0, "android.app.ActivityManager", "moveTaskToFront"),
    ("KILL_BACKGROUND_PROCESSES", 0, "android.app.ActivityManager", "killBackgroundProcesses"),
    ("BROADCAST_STICKY", 0, "android.content.Context", "sendStickyBroadcast"),
    ("INTERNET", 0, "okhttp3.OkHttpClient java.net.URL retrofit2.Retrofit", "newCall openConnection create"),
)
_PROVIDERS = {"ContactsContract": "CONTACTS", "CalendarContract": "CALENDAR", "CallLog": "CALL_LOG"}
_ACCESS = {"query": "READ", **dict.fromkeys(("insert", "update", "delete", "bulkInsert"), "WRITE")}
_ACTIONS = {"android.intent.action.CALL": "CALL_PHONE"}


@cache
def _table() -> dict[str, list[tuple[str, int, list[str]]]]:
    table: dict[str, list[tuple[str, int, list[str]]]] = {}
    for permissions, level, owners, names in _ROWS:
        for name in names.split():
            table.setdefault(name, []).append((permissions, level, owners.split()))
    return table


def names_needing(permission: str) -> list[str]:
    return [name for permissions, _, _, names in _ROWS if permission in permissions.split() for name in names.split()]


def needs(code: Code) -> Iterator[tuple[Use, list[str]]]:
    """The calls that nothing catches, each with the permissions of which it needs one."""
    for call in sorted(code.named(*_table(), *_ACCESS, "startActivity"), key=lambda use: use.order):
        permissions, level = _need(call) if call.kind == CALL and not (call.member and call.member.key) else ("", 0)
        if not permissions or call.is_caught(SECURITY) or not runs_from(call, level):
            continue
        if not level or code.context.level(code.path, "targetSdk") >= level:
            yield call, permissions.split()


def _need(call: Use) -> tuple[str, int]:
    for permissions, level, owners in _table().get(call.name, ()):
        if call.is_on(*owners):
            with_listener = permissions == EXACT_ALARMS and call.name == "setExact" and len(call.arguments) == 5
            return ("", 0) if with_listener else (permissions, level)
    if call.name in _ACCESS and call.arguments and call.is_on("android.content.ContentResolver"):
        parts = (each.origin.member for each in call.arguments[0].defined.ingredients() if each.origin)
        holders = [each.owner.split(".") for each in parts if each and each.name.endswith("_URI")]
        kinds = (_PROVIDERS.get(owner[2]) for owner in holders if owner[:2] == ["android", "provider"])
        if kind := next(filter(None, kinds), ""):
            return f"{_ACCESS[call.name]}_{kind} WRITE_{kind}" if call.name == "query" else f"WRITE_{kind}", 0
    if call.name == "startActivity" and call.is_on(*STARTERS) and (given := intent_argument(call)):
        actions = (action.constant for intent in intents(given, call) for action in intent.actions[-1:])
        return next((_ACTIONS[str(action)] for action in actions if action in _ACTIONS), ""), 0
    return "", 0


@remembered
def declared(context: Context) -> set[str]:
    entries = context.components("uses-permission", "uses-permission-sdk-23")
    return {each.name.removeprefix(PREFIX) for _, each in entries if each.attributes.get("tools:node") != "remove"}
