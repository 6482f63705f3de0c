import multiprocessing
import os
import random

import pytest

from crashguard.facts import platform, table
from crashguard.facts.generate import corrections, shorthand
from crashguard.facts.generate.signature_files import read_signatures
from crashguard.facts.platform import (
    abstract_method,
    classes_named,
    find_class,
    has_package,
    member_names,
    members,
    packages_with,
    protected_broadcasts,
)
from crashguard.symbols import FUNCTION, Annotation, Type


def text(kind):
    """A type in short: simple names, with `?` for nullable and `!` for not."""
    arguments = f"<{', '.join(map(text, kind.arguments))}>" if kind.arguments else ""
    return kind.name.rpartition(".")[2] + arguments + {None: "", True: "?", False: "!"}[kind.nullable]


def member(path, *parameters):
    """The only member of that name, or the overload whose parameters have these simple names."""
    found = members(*path.rsplit(".", 1))
    if len(found) > 1:
        found = [m for m in found if [p.type.name.rpartition(".")[2] for p in m.parameters or ()] == list(parameters)]
    (only,) = found
    return only


def test_the_file_stays_small():
    assert os.path.getsize(platform.PATH) < 5_000_000


def test_a_table_gives_back_what_was_packed(tmp_path):
    chance = random.Random(1)
    values = {"".join(chance.choices("ab .\t\né", k=chance.randint(1, 9))): [n, "x\n" * (n % 50)] for n in range(3000)}
    (tmp_path / "table").write_bytes(table.pack(values))
    packed = table.Table(str(tmp_path / "table"))
    assert all(packed.get(key) == value for key, value in values.items())
    assert [packed.get(key) for key in ["", "c", "\0", "a" * 20, "\ud800"]] == [None] * 5
    assert len(list(packed.keys_under("a"))) == sum(key.startswith("a") for key in values)


@pytest.mark.parametrize(
    "name", ["", "!", "=View", "/android", "android", "android.view.View getId", "a\tb", "é", "android.support."]
)
def test_what_is_no_class_is_not_found(name):
    assert (find_class(name), members(name, "x"), abstract_method(name)) == (None, (), None)


def test_supertypes_have_their_arguments_and_the_superclass_comes_first():
    assert [text(each) for each in find_class("java.util.ArrayList").supertypes][:1] == ["AbstractList<E>"]
    assert text(find_class("android.widget.AbsListView").supertypes[0]) == "AdapterView<ListAdapter>"
    assert find_class("android.os.Build.VERSION").supertypes == (Type("java.lang.Object"),)
    assert find_class("java.util.concurrent.TimeUnit").kind == "enum"
    assert find_class("android.view.View.OnClickListener").kind == "interface"


@pytest.mark.parametrize(
    ("path", "parameters", "result"),
    [
        ("java.util.List.get", [], "E"),
        ("java.lang.System.currentTimeMillis", [], "long"),
        ("java.lang.String.charAt", [], "char"),
        ("java.lang.Long.MAX_VALUE", [], "long"),
        ("android.view.View.findViewById", [], "T"),
        ("android.content.Context.getSystemService", ["Class"], "T"),
        ("android.content.Intent.getExtras", [], "Bundle?"),
        ("android.content.Intent.setAction", [], "Intent!"),
        ("android.widget.TextView.getText", [], "CharSequence"),
        ("android.net.ConnectivityManager.getActiveNetwork", [], "Network?"),
        ("android.app.job.JobScheduler.getAllPendingJobs", [], "List<JobInfo>!"),
        ("org.json.JSONObject.optJSONArray", [], "JSONArray?"),
    ],
)
def test_results(path, parameters, result):
    assert text(member(path, *parameters).type) == result


def test_the_details_of_members():
    assert text(member("android.view.View.findViewById").type_parameters[0].type) == "View"
    assert member("java.util.Arrays.asList").parameters[0].variadic
    assert member("org.json.JSONObject.getString").throws == ("org.json.JSONException",)
    assert "deprecated" in member("android.os.AsyncTask.cancel").modifiers
    assert Annotation("CallSuper") in member("android.app.Activity.onDestroy").annotations
    permission = Annotation("RequiresPermission", (("", "android.permission.VIBRATE"),))
    assert member("android.os.Vibrator.cancel").annotations == (permission,)
    assert {"<init>", "getId", "VISIBLE"} < set(member_names("android.view.View"))
    assert "onClick" not in member_names("android.view.View")


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("android.app.PendingIntent.FLAG_IMMUTABLE", 1 << 26),
        ("android.content.Context.RECEIVER_NOT_EXPORTED", 4),
        ("android.os.Build.VERSION_CODES.UPSIDE_DOWN_CAKE", 34),
        ("android.os.Build.VERSION_CODES.CINNAMON_BUN", 37),
        ("android.view.View.VISIBLE", 0),
        ("android.content.Intent.ACTION_VIEW", "android.intent.action.VIEW"),
        ("android.Manifest.permission.POST_NOTIFICATIONS", "android.permission.POST_NOTIFICATIONS"),
        ("android.content.pm.ServiceInfo.FOREGROUND_SERVICE_TYPE_MEDIA_PROCESSING", 8192),
        ("android.os.Build.VERSION.SDK_INT", None),
    ],
)
def test_constants(path, value):
    assert member(path).value == value


@pytest.mark.parametrize(
    ("path", "parameters", "since", "supplied"),
    [
        ("java.util.List.removeLast", [], 35, set()),
        ("java.util.ArrayList.removeLast", [], 35, set()),
        ("java.util.LinkedList.removeLast", [], 0, set()),
        ("java.lang.String.isBlank", [], 33, {"backported"}),
        ("java.io.InputStream.readAllBytes", [], 33, set()),
        ("java.time.LocalDate.getYear", [], 26, {"desugared"}),
        ("java.util.Collection.stream", [], 24, {"desugared"}),
        ("java.util.HashMap.getOrDefault", [], 24, {"desugared"}),
        ("java.util.function.Supplier.get", [], 24, {"desugared"}),
        ("java.util.concurrent.ConcurrentHashMap.putIfAbsent", [], 0, set()),
        ("android.content.Context.getColor", [], 23, set()),
        ("android.content.Intent.getParcelableExtra", ["String"], 0, set()),
        ("android.content.Intent.getParcelableExtra", ["String", "Class"], 33, set()),
        ("android.app.DatePickerDialog.<init>", ["Context"], 24, set()),
        ("android.app.NotificationChannel.getId", [], 26, set()),
        ("android.app.job.JobScheduler.getPendingJob", [], 24, set()),
        ("android.os.Vibrator.vibrate", ["VibrationEffect", "VibrationAttributes"], 33, set()),
        ("android.graphics.Paint.setColor", ["int"], 0, set()),
        ("android.graphics.Paint.setColor", ["long"], 29, set()),
        ("android.graphics.drawable.InsetDrawable.<init>", ["Drawable", "int", "int", "int", "int"], 0, set()),
        ("android.view.View.setAccessibilityDelegate", [], 0, set()),
        ("android.os.Bundle.putByteArray", [], 0, set()),
        ("android.view.View.setForeground", [], 23, set()),
        ("android.widget.FrameLayout.setForeground", [], 0, set()),
        ("android.bluetooth.BluetoothDevice.disconnect", [], 37, set()),
    ],
)
def test_the_level_at_which_a_call_first_works(path, parameters, since, supplied):
    found = member(path, *parameters)
    assert (found.since, found.modifiers & {"backported", "desugared"}) == (since, supplied)


def test_the_abstract_method_of_a_functional_interface():
    assert abstract_method("android.view.View.OnClickListener").name == "onClick"
    assert abstract_method("java.util.Comparator").name == "compare"
    assert text(abstract_method("java.util.function.UnaryOperator").type) == "T"
    assert abstract_method("android.text.TextWatcher") is None
    assert abstract_method("java.util.TimerTask") is None


def test_names_and_packages():
    assert {"java.util.Date", "java.sql.Date"} <= set(classes_named("Date"))
    assert classes_named("VERSION") == ()
    assert has_package("android.os")
    assert not has_package("android.os.Build")
    assert "android.intent.action.SCREEN_OFF" in protected_broadcasts()
    assert "android.intent.action.PACKAGE_UNSTOPPED" in protected_broadcasts()
    assert "android.intent.action.VIEW" not in protected_broadcasts()


@pytest.mark.parametrize(
    ("path", "result"),
    [
        ("androidx.fragment.app.Fragment.getActivity", "FragmentActivity?"),
        ("androidx.fragment.app.Fragment.requireContext", "Context!"),
        ("androidx.lifecycle.LiveData.getValue", "T?"),
        ("androidx.lifecycle.Lifecycle.currentState", "State!"),
        ("androidx.lifecycle.Lifecycle.getCurrentState", "State!"),
        ("androidx.recyclerview.widget.ListAdapter.getCurrentList", "List<T>"),
        ("androidx.recyclerview.widget.RecyclerView.Adapter.getItemId", "long"),
        ("androidx.preference.PreferenceFragmentCompat.findPreference", "T?"),
        ("androidx.preference.TwoStatePreference.isChecked", "boolean!"),
        ("androidx.work.WorkManager.getInstance", "WorkManager!"),
        ("com.google.android.material.textfield.TextInputLayout.getEditText", "EditText?"),
        ("okhttp3.Response.body", "ResponseBody?"),
        ("io.reactivex.Single.map", "Single<R>!"),
        ("io.reactivex.rxjava3.core.Single.map", "Single<R>!"),
        ("kotlinx.coroutines.Dispatchers.IO", "CoroutineDispatcher!"),
        ("kotlin.text.Regex.find", "MatchResult?"),
        ("int.toLong", "long!"),
        ("int.MAX_VALUE", "int!"),
        ("java.lang.String.get", "char!"),
        ("java.util.Map.entries", "Set<Entry<K, V>!>!"),
        ("java.lang.Throwable.message", "String?"),
        ("kotlin.Array.get", "T"),
        ("kotlin.intArrayOf", "Array<int!>!"),
    ],
)
def test_results_in_libraries(path, result):
    assert text(member(path).type) == result


@pytest.mark.parametrize(
    ("path", "receiver", "last", "result"),
    [
        ("kotlin.apply", "T", "ExtensionFunction<T, void!>!", "T"),
        ("kotlin.let", "T", "Function<T, R>!", "R"),
        ("kotlin.collections.map", "Iterable<T>!", "Function<T, R>!", "List<R>!"),
        ("kotlin.collections.max", "Iterable<T>!", None, "T"),  # and not the hidden one, which returned null
        ("kotlin.text.toIntOrNull", "String!", None, "int?"),
        ("kotlinx.coroutines.launch", "CoroutineScope!", "ExtensionFunction<CoroutineScope!, void!>!", "Job!"),
        ("kotlinx.coroutines.flow.map", "Flow<T>!", "Function<T, R>!", "Flow<R>!"),
        ("androidx.lifecycle.viewModelScope", "ViewModel!", None, "CoroutineScope!"),
        ("androidx.core.content.edit", "SharedPreferences!", "ExtensionFunction<Editor!, void!>!", "void!"),
        ("androidx.core.content.getSystemService", "Context!", None, "T?"),
        (
            "androidx.fragment.app.commit",
            "FragmentManager!",
            "ExtensionFunction<FragmentTransaction!, void!>!",
            "void!",
        ),
    ],
)
def test_extensions(path, receiver, last, result):
    package, name = path.rsplit(".", 1)
    assert package in packages_with(name)
    assert [
        text(each.type)
        for each in members(package, name)
        if each.receiver
        and (text(each.receiver), text(each.parameters[-1].type) if each.parameters else None) == (receiver, last)
    ] == [result]


def test_kotlin_functions_have_their_defaults_and_modifiers():
    launch = member("kotlinx.coroutines.launch")
    assert [(each.name, each.optional) for each in launch.parameters] == [
        ("context", True),
        ("start", True),
        ("block", False),
    ]
    assert "suspend" in member("kotlinx.coroutines.withContext").modifiers
    assert "inline" in member("kotlin.also").modifiers
    assert "static" in member("kotlin.text.Regex.escape").modifiers
    assert {each.parameters for each in members("java.util.List", "size")} == {(), None}


@pytest.mark.parametrize(
    ("alias", "target"),
    [
        ("int", "int"),
        ("kotlin.Int", "int"),
        ("kotlin.Exception", "java.lang.Exception"),
        ("kotlin.collections.ArrayList", "java.util.ArrayList"),
        ("kotlin.collections.MutableList", "java.util.List"),
        ("android.support.v4.app.Fragment", "androidx.fragment.app.Fragment"),
        ("android.support.v7.widget.RecyclerView.ViewHolder", "androidx.recyclerview.widget.RecyclerView.ViewHolder"),
        ("android.support.design.widget.Snackbar", "com.google.android.material.snackbar.Snackbar"),
        ("android.arch.lifecycle.LiveData", "androidx.lifecycle.LiveData"),
        ("android.support.v4.media.MediaBrowserCompat", "android.support.v4.media.MediaBrowserCompat"),
    ],
)
def test_other_names_of_a_class(alias, target):
    assert find_class(alias).name == target


def test_every_supertype_is_known_and_takes_its_arguments():
    names = [
        f"{package}.{simple}"
        for simple in platform._table().keys_under("=")
        for package in platform._table().get(f"={simple}")
    ]
    assert len(names) > 7000
    for name in names:
        for parent in find_class(name).supertypes:
            variables = find_class(parent.name).type_parameters
            assert parent.name == FUNCTION or len(parent.arguments) in (0, len(variables)), name


def test_forked_workers_read_through_the_table_that_their_parent_opened():
    assert find_class("android.view.View")
    owners = ["android.webkit.WebView", "java.util.Locale", "android.media.AudioManager", "kotlin.sequences"]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(member_names, owners) == [member_names(owner) for owner in owners]


def test_annotations_that_the_supplement_adds_or_withdraws():
    checks = Annotation("ChecksSdkIntAtLeast", (("api", 33),))
    assert member("androidx.core.os.BuildCompat.isAtLeastT").annotations == (checks,)
    assert Annotation("MainThread") in member("androidx.lifecycle.LiveData.setValue").annotations
    assert member("android.bluetooth.BluetoothDevice.getName").annotations == ()


def test_a_line_of_the_supplement_that_matches_nothing_stops_the_generator():
    api = read_signatures("package a {\n  public class B {\n    method public void here();\n  }\n}")
    notes = {table: {} for table in corrections.read_notes()} | {"nullable": {"a.B": "here gone"}}
    with pytest.raises(ValueError, match=r"a\.B has no gone"):
        corrections.correct(api, notes)
    with pytest.raises(ValueError, match="Unknown"):
        shorthand.add_declarations(api, "package a\nfun B.lost(): Unknown")


def test_a_wildcard_import_of_a_library_that_is_known_in_part_may_bring_any_name():
    assert platform.has_package("androidx.compose.material3")
    assert not platform.has_all_of("androidx.compose.material3")
    assert platform.has_all_of("android.widget")


def test_the_supplement_declares_exceptions_and_nullability():
    assert member("retrofit2.Call.execute").throws == ("java.io.IOException",)
    assert member("retrofit2.Response.body").type.nullable
