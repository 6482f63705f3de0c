"""How many changed lines are of each of the paper's eight types. A line can be of several, or else is `other`."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from crashguard.features.touched import Touched, touched
from crashguard.source.change import Change, FileChange
from crashguard.source.file import Source

CORE, UI, EXTERNAL, LISTS = "core_components", "ui", "external_resources", "lists_arrays"
THIRD_PARTY, THREADS, DEPRECATED, OTHER = "third_party", "threads", "deprecated_api", "other"
TYPES = (CORE, UI, EXTERNAL, LISTS, THIRD_PARTY, THREADS, DEPRECATED, OTHER)

_LIFECYCLE = """onCreate onStart onResume onPause onStop onDestroy onRestart onAttach onDetach onCreateView
    onViewCreated onDestroyView onActivityCreated onSaveInstanceState onRestoreInstanceState onActivityResult
    onNewIntent onReceive onStartCommand onBind onUnbind onHandleIntent onConfigurationChanged
    onRequestPermissionsResult"""
_NAMES = {
    CORE: f"""{_LIFECYCLE} Intent PendingIntent IntentFilter Bundle BroadcastReceiver ContentProvider ServiceConnection
        Application ViewModel startActivity startActivityForResult startService startForegroundService stopService
        startForeground bindService unbindService sendBroadcast registerReceiver unregisterReceiver getActivity
        requireActivity requireContext requireArguments getArguments getIntent beginTransaction savedInstanceState
        getSupportFragmentManager supportFragmentManager childFragmentManager parentFragmentManager
        viewLifecycleOwner findNavController registerForActivityResult""",
    UI: """findViewById setContentView inflate setOnClickListener setVisibility setText setAdapter binding Composable
        Modifier setContent notifyDataSetChanged Toast Snackbar Menu MenuItem Notification NotificationManager""",
    EXTERNAL: """File Uri Cursor Bitmap BitmapFactory SQLiteDatabase ContentResolver ContentValues SharedPreferences
        contentResolver getContentResolver getSharedPreferences rawQuery execSQL openFileInput openFileOutput
        getExternalFilesDir getFilesDir filesDir getCacheDir cacheDir""",
    LISTS: """List ArrayList LinkedList MutableList Array IntArray ByteArray SparseArray Arrays Collections Iterator
        listOf mutableListOf arrayListOf emptyList arrayOf intArrayOf toList toMutableList toArray toTypedArray subList
        removeAt getOrNull elementAt lastIndex indices""",
    THREADS: """Thread Runnable Handler HandlerThread Looper AsyncTask Executor Executors ExecutorService TimerTask
        runOnUiThread postDelayed doInBackground onPostExecute synchronized Synchronized volatile Volatile suspend
        withContext runBlocking Dispatchers GlobalScope CoroutineScope coroutineScope lifecycleScope viewModelScope
        LaunchedEffect rememberCoroutineScope subscribeOn observeOn Schedulers AndroidSchedulers""",
    DEPRECATED: """Deprecated SDK_INT VERSION_CODES TargetApi RequiresApi AsyncTask ProgressDialog IntentService
        JobIntentService LocalBroadcastManager ListActivity TabActivity ActionBarActivity PreferenceActivity
        NetworkInfo DefaultHttpClient ViewModelProviders FragmentPagerAdapter FragmentStatePagerAdapter
        startActivityForResult onActivityCreated onBackPressed setRetainInstance retainInstance managedQuery
        setHasOptionsMenu getExternalStorageDirectory getActiveNetworkInfo activeNetworkInfo getDefaultDisplay
        setBackgroundDrawable setSystemUiVisibility systemUiVisibility getDrawingCache launchWhenStarted""",
}
_PACKAGES = {
    CORE: """android.app.Activity android.app.Service android.app.Fragment android.app.job android.content.Context
        android.service androidx.activity androidx.fragment androidx.lifecycle androidx.navigation androidx.work
        android.support.v4.app""",
    UI: """android.view android.widget android.webkit android.animation android.appwidget android.text android.graphics
        android.preference androidx.compose androidx.recyclerview androidx.constraintlayout androidx.preference
        androidx.appcompat.widget androidx.viewpager androidx.viewpager2 androidx.core.view androidx.glance
        androidx.core.app.NotificationCompat android.support.design android.support.v7.widget
        com.google.android.material""",
    EXTERNAL: """java.io java.nio java.net java.sql javax.net kotlin.io android.database android.net android.media
        android.hardware android.bluetooth android.location android.nfc android.provider android.os.Environment
        androidx.room androidx.sqlite androidx.datastore androidx.camera androidx.media3 androidx.documentfile""",
    THREADS: "java.util.concurrent kotlin.concurrent kotlin.coroutines kotlinx.coroutines io.reactivex rx",
    THIRD_PARTY: "org.json",
    DEPRECATED: "android.support android.preference android.app.Fragment android.hardware.Camera org.apache.http",
}
_SUFFIXES = {
    CORE: ("Activity", "Fragment"),
    UI: ("View", "Layout", "Dialog", "DialogBuilder", "Adapter", "ViewHolder", "Button", "Binding"),
    EXTERNAL: ("InputStream", "OutputStream", "Dao", "Database"),
}
_PLATFORM = (
    "android.",
    "androidx.",
    "java.",
    "javax.",
    "kotlin.",
    "kotlinx.",
    "dalvik.",
    "com.google.android.material.",
)
_LIFECYCLE_NAMES = frozenset(_LIFECYCLE.split())
_TYPES_OF_NAME: dict[str, set[str]] = {}
for _type, _names in _NAMES.items():
    for _name in _names.split():
        _TYPES_OF_NAME.setdefault(_name, set()).add(_type)

_LAUNCHERS = frozenset(["launch", "async", "thread"])
_DEPENDENCY = re.compile(
    r"""(?:mplementation|[aA]pi|[cC]ompile(?:Only)?|kapt|ksp|classpath)[\s(]|module\s*=|group\s*="""
)
_UI_RESOURCE = re.compile(r"/(?:layout|menu|drawable|mipmap|anim|animator|color|font|values|xml)[^/]*/[^/]+$")


def count(change: Change) -> dict[str, int]:
    counts = dict.fromkeys(TYPES, 0)
    for file in change.files:
        for after, source, lines in ((True, file.after, file.added_code), (False, file.before, file.deleted_code)):
            if lines and source.is_code:
                found: Iterable[Collection[str]] = _of_code(source, touched(file, after), lines)
            else:
                found = (_of_config(file, source.bare_lines[line]) for line in lines)
            for types in found:
                for name in types or (OTHER,):
                    counts[name] += 1
    return counts


def _of_code(source: Source, around: Touched, lines: list[int]) -> Iterator[set[str]]:
    package, imports = source.syntax.package, {each.alias: each.name for each in source.syntax.imports}
    in_lifecycle = {line for name, span in around.functions if name in _LIFECYCLE_NAMES for line in span}
    for line in lines:
        types, tokens = {CORE} if line in in_lifecycle else set(), source.tokens[line]
        for previous, token, following in zip(("", *tokens), tokens, (*tokens[1:], ""), strict=False):
            if token.isidentifier():
                is_member = previous[-1:] == "."
                types |= _of_name(token, None if is_member else imports.get(token), package)
                if not is_member and following in (".", "?.", "!!") and (declared := around.declared.get(token)):
                    types |= _of_name(declared, imports.get(declared), package)
                if token in _LAUNCHERS and "{" in tokens:
                    types.add(THREADS)
            elif token == "[" and (previous.isidentifier() or previous in (")", "]")):
                types.add(LISTS)
        yield types


@lru_cache(maxsize=1 << 15)
def _of_name(name: str, imported: str | None, own_package: str) -> frozenset[str]:
    types = set(_TYPES_OF_NAME.get(name, ()))
    if name[0].isupper():
        types.update(kind for kind, suffixes in _SUFFIXES.items() if name.endswith(suffixes))
    if imported:
        types |= _of_import(imported)
        if not imported.startswith(_PLATFORM) and imported.split(".")[:2] != own_package.split(".")[:2]:
            types.add(THIRD_PARTY)
    return frozenset(types)


@lru_cache(maxsize=1 << 13)
def _of_import(imported: str) -> frozenset[str]:
    dotted = f"{imported}."
    return frozenset(
        kind for kind, names in _PACKAGES.items() if any(dotted.startswith(f"{n}.") for n in names.split())
    )


def _of_config(file: FileChange, text: str) -> tuple[str, ...]:
    if file.kind == "manifest":
        return (EXTERNAL,) if "permission" in text or "uses-feature" in text else (CORE,)
    if file.kind == "resource":
        return (UI,) if _UI_RESOURCE.search(file.path) else (CORE,) if "/navigation" in file.path else (EXTERNAL,)
    if re.search(r"(?i)(?:min|target|compile)[-_]?sdk", text):
        return (DEPRECATED,)
    return (THIRD_PARTY,) if file.path.endswith(".toml") or _DEPENDENCY.search(text) else ()
