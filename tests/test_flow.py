"""What holds where a value is used: nullness, constants, SDK_INT, handlers and threads."""

import pytest
from programs import Files, java, kotlin, probes

from crashguard.code.flow.analysis import Analysis

LATER = "new Handler().postDelayed(() -> {{ {} }}, 9);"
NULLS = [
    (java("probe(s);"), None),
    (java("if (null != s) probe(s);"), False),
    (java("if (s == null) probe(s);"), True),
    (java("if (s == null || v == null) return; probe(s);"), False),
    (java("if (s == null && v == null) return; probe(s);"), None),
    (java("if (s == null) { log(); } probe(s);"), None),
    (java('if (s == null) s = ""; probe(s);'), False),
    (java("boolean there = s != null; if (!there) throw new Error(); probe(s);"), False),
    (java("if (!TextUtils.isEmpty(s)) probe(s);"), False),
    (java("Objects.requireNonNull(s); probe(s);"), False),
    (java("s.length(); probe(s);"), False),
    (java("while ((s = next()) != null) probe(s);"), False),
    (java("s = null; while (more()) { probe(s); s = next(); }"), None),
    (java("s = null; try { s = next(); } catch (Exception e) { probe(s); }"), None),
    (java("for (File f : all()) { if (s == null) continue; probe(s); }"), False),
    (java('switch (n) { case 1: s = ""; break; default: return; } probe(s);'), False),
    (java('switch (n) { case 1: s = ""; case 2: probe(s); }'), None),
    (java("if (getActivity() != null) probe(getActivity());"), False),
    (java("if (getActivity() != null) " + LATER.format("probe(getActivity());")), None),
    (java("if (getActivity() != null) all.forEach(x -> probe(getActivity()));", "List<File> all;"), False),
    (java("Activity a = getActivity(); if (a != null) " + LATER.format("probe(a);")), False),
    (
        java("if (alive()) probe(getActivity());", "boolean alive() { return isAdded() && getActivity() != null; }"),
        False,
    ),
    (java("if (name != null) g();", "String name; private void g() { probe(name); }"), False),
    (java("if (name != null) g(); g();", "String name; private void g() { probe(name); }"), None),
    (java("if (name == null) { load(); probe(name); }", 'String name; void load() { name = ""; }'), None),
    (java('if (name == null) name = ""; probe(name);', "String name;"), False),
    (java("if (name != null) { name = next(); probe(name); }", "String name;"), None),
    (kotlin("s ?: return\nprobe(s)"), False),
    (kotlin("s ?: run { log(); return }\nprobe(s)"), False),
    (kotlin('s ?: error("none")\nprobe(s)'), False),
    (kotlin("s?.let { probe(s) }"), False),
    (kotlin("s?.let { log() }\nprobe(s)"), None),
    (kotlin("if (s?.isEmpty() == true) probe(s)"), False),
    (kotlin("if (s?.isEmpty() != true) probe(s)"), None),
    (kotlin("if (s.isNullOrEmpty()) return\nprobe(s)"), False),
    (kotlin("when (s) { null -> return\nelse -> probe(s) }"), False),
    (kotlin("if (activity != null) probe(getActivity())"), False),
    (kotlin("listOf(1).forEach { if (s == null) return@forEach\nprobe(s) }"), False),
    (kotlin("var t: String? = null\nlistOf(1).forEach { t = s }\nprobe(t)"), None),
    (kotlin("if (s != null)\n(probe(s) as File).delete()"), False),
]


@pytest.mark.parametrize(("files", "expected"), NULLS)
def test_whether_a_value_is_null(files, expected):
    (probe,) = probes(files)
    assert probe.is_null(probe.arguments[0]) is expected


CONSTANTS = [
    (java("int f = PendingIntent.FLAG_ONE_SHOT; f |= 1 << 2; probe(f);"), 0x40000004),
    (java("probe(B.ACTION);", B_java='package x; class B { static final String P = "a", ACTION = P + ".b"; }'), "a.b"),
    (java("probe(v == null ? 1 : 2);"), None),
    (java("probe(count);", "int count = 1;"), None),
    (kotlin('probe("$P.b")', 'companion object { const val P = "a" }'), "a.b"),
    (kotlin("probe(B.flags or 2)", B_kt="package x\nobject B { val flags = 1 }"), 3),
]


@pytest.mark.parametrize(("files", "expected"), CONSTANTS)
def test_a_constant(files, expected):
    assert probes(files)[0].arguments[0].constant == expected


SDK = "Build.VERSION.SDK_INT"
VERSIONS = [
    (java(f"if ({SDK} >= Build.VERSION_CODES.O) probe();"), 26, None),
    (java(f"if (26 > {SDK}) return; probe();"), 26, None),
    (java(f"if ({SDK} > 30) {{}} else if ({SDK} >= 23) probe();"), 23, 30),
    (java(f"int sdk = {SDK}; boolean ok = sdk >= 26 && probe();"), 26, None),
    (java(f"if ({SDK} >= 26 || v == null) probe();"), 0, None),
    (kotlin("", "val a: Int\n    @RequiresApi(24)\n    get() = probe()"), 24, None),
    (kotlin("", "val a: Int @RequiresApi(24) get() = probe()"), 24, None),
    (java("", "@RequiresApi(api = 28) void g() { probe(); }"), 28, None),
    (java("@TargetApi(28) int n = probe();"), 28, None),
    (kotlin("@TargetApi(28) if (s == null) probe()"), 28, None),
    (kotlin("@TargetApi(28) val n = log()\nprobe()"), 0, None),
    (java(f"if ({SDK} >= 26) g();", "private void g() { probe(); }"), 26, None),
    (
        java(
            "if (V.has(29)) probe();",
            V_java=f"package x; class V {{ static boolean has(int n) {{ return {SDK} >= n; }} }}",
        ),
        29,
        None,
    ),
    (java("if (V.O) probe();", V_java=f"package x; class V {{ static final boolean O = {SDK} >= 26; }}"), 26, None),
    (java("if (o()) probe();", f"boolean o() {{ if ({SDK} >= 26) return true; return false; }}"), 26, None),
    (kotlin(f"when {{ {SDK} >= 31 -> log()\nelse -> probe() }}"), 0, 30),
    (kotlin(f"if ({SDK} in 26..28) probe()"), 26, 28),
    (kotlin("if (isOreo) probe()", V_kt=f"package x\nval isOreo get() = {SDK} >= 26"), 26, None),
    (
        kotlin("oreo { probe() }", V_kt=f"package x\nfun oreo(block: () -> Unit) {{ if ({SDK} >= 26) block() }}"),
        26,
        None,
    ),
]


@pytest.mark.parametrize(("files", "lowest", "highest"), VERSIONS)
def test_the_range_of_android_versions(files, lowest, highest):
    versions = probes(files)[0].versions
    assert (versions[0], versions[-1] if versions[-1] < 100 else None) == (lowest, highest)


CAUGHT = [
    (java("try { probe(); } catch (IllegalArgumentException e) {}"), True),
    (java("try { probe(); } catch (IOException | IllegalStateException e) {}"), False),
    (java("try { log(); } catch (Exception e) { probe(); }"), False),
    (java("try { " + LATER.format("probe();") + " } catch (Exception e) {}"), False),
    (java("try { g(); } catch (Exception e) {}", "private void g() { probe(); }"), True),
    (java("try { g(); } catch (Exception e) {} g();", "private void g() { probe(); }"), False),
    (kotlin("runCatching { s.let { probe() } }"), True),
    (
        kotlin(
            "safely { probe() }", S_kt="package x\nfun safely(f: () -> Unit) { try { f() } catch (e: Exception) {} }"
        ),
        True,
    ),
]


@pytest.mark.parametrize(("files", "expected"), CAUGHT)
def test_whether_an_exception_is_caught(files, expected):
    assert probes(files)[0].is_caught("java.lang.NumberFormatException") is expected


THREADS = [
    (java("probe();"), set(), False),
    (java("", "public void onResume() { probe(); }"), {"main"}, False),
    (java("new Thread(() -> probe()).start();"), {"background"}, True),
    (java("Runnable r = new Runnable() { public void run() { probe(); } }; new Thread(r);"), {"background"}, True),
    (java("new Thread(this::g).start();", "void g() { probe(); }"), {"background"}, True),
    (java("new Thread(() -> getActivity().runOnUiThread(() -> probe()));"), {"main"}, True),
    (kotlin("lifecycleScope.launch { probe() }"), {"main"}, False),
    (kotlin("lifecycleScope.launch { withContext(Dispatchers.IO) { s.let { probe() } } }"), {"background"}, False),
    (kotlin("Thread(Runnable { probe() })"), {"background"}, True),
    (
        kotlin("aside { probe() }", S_kt="package x\nfun aside(f: () -> Unit) { Thread { f() }.start() }"),
        {"background"},
        True,
    ),
]


@pytest.mark.parametrize(("files", "threads", "is_later"), THREADS)
def test_the_thread_and_whether_it_runs_later(files, threads, is_later):
    (probe,) = probes(files)
    assert (probe.threads, probe.callback is not None) == (threads, is_later)


def test_an_extension_that_both_languages_call_runs_its_lambda_alike():
    wrappers = "package x\nfun File.aside(f: Runnable) { Thread(f).start() }\nfun both(a: File) = a.aside { probe() }"
    files = java("SKt.aside(c.getFilesDir(), () -> probe()); ", S_kt=wrappers)
    (in_java,) = probes(files)
    in_kotlin = in_java.file.analysis.file("S.kt").uses_named("probe")[0]
    assert [in_kotlin.threads, in_java.threads] == [{"background"}] * 2


SAME = [
    (kotlin("probe(mutableListOf<File>(), mutableListOf<File>())"), False),
    (kotlin("probe(childFragmentManager.beginTransaction(), childFragmentManager.beginTransaction())"), False),
    (java("probe(all.next(), all.next());", "Iterator<File> all;"), False),
    (java("probe(all.poll(), all.poll());", "Queue<File> all;"), False),
    (java("probe(all.peek(), all.peek());", "Queue<File> all;"), True),
    (java("int i = s.length(); probe(i, i++);"), True),
    (java("int i = s.length(); probe(i, ++i);"), False),
    (kotlin("var i = v.hashCode()\nprobe(i, i--)"), True),
]


@pytest.mark.parametrize(("files", "expected"), SAME)
def test_whether_two_values_are_one(files, expected):
    first, second = probes(files)[0].arguments
    assert (first.key == second.key) is expected


@pytest.mark.parametrize(
    "declaration",
    ["val r = object : Runnable {\noverride fun run() { t = s }\n}", "fun load() { t = s }"],
)
def test_an_object_or_a_local_function_may_have_assigned_to_a_local(declaration):
    (probe,) = probes(kotlin(f"var t: String? = null\n{declaration}\nprobe(t)"))
    assert probe.is_null(probe.arguments[0]) is None


def test_a_local_that_a_lambda_assigns_to_is_still_that_local():
    code = "var t = c.filesDir\nprobe(t)\nHandler().post { t = c.cacheDir }\nprobe(t)\nHandler().post { probe(t) }"
    first, *later = (probe.arguments[0] for probe in probes(kotlin(code)))
    assert [(value.key == first.key, value.initial) for value in later] == [(False, first)] * 2


@pytest.mark.parametrize("member", ['val name = name ?: ""', "fun name() = 1"])
@pytest.mark.parametrize("place", ["init { probe(name) }", "val other = probe(name)"])
def test_a_constructors_parameter_hides_a_member_of_its_name(member, place):
    (probe,) = probes({"A.kt": f"class A(name: String?) {{\n{member}\n{place}\n}}"})
    assert (probe.arguments[0].form, probe.arguments[0].type.nullable) == ("parameter", True)


@pytest.mark.parametrize(
    ("call", "null"),
    [("findViewById<Button>(1)", None), ("requireViewById<Button>(1)", False), ("made<Button>()", False)],
)
def test_a_type_argument_does_not_promise_what_a_java_method_leaves_open(call, null):
    (probe,) = probes(kotlin(f"probe({call})", "fun <T> made(): T = x()", "Activity()"))
    assert (probe.arguments[0].type_name, probe.is_null(probe.arguments[0])) == ("android.widget.Button", null)


def test_an_object_on_one_line_keeps_its_methods():
    (probe,) = probes(kotlin("Thread(object : Runnable { override fun run() { probe() } }).start()"))
    assert (probe.function.name, probe.threads) == ("run", {"background"})
    assert [probe.is_in("java.lang.Runnable", anonymous=each) for each in (False, True)] == [False, True]


LOCKS = [
    (java("synchronized (v) { probe(); }"), True),
    (java("synchronized (v) { log(); } probe();"), False),
    (java("synchronized (v) { " + LATER.format("probe();") + " }"), False),
    (java("", "synchronized void g() { probe(); }"), True),
    (kotlin("synchronized(v) { s.let { probe() } }"), True),
    (kotlin("", "@Synchronized fun g() { probe() }"), True),
]


@pytest.mark.parametrize(("files", "expected"), LOCKS)
def test_whether_a_lock_is_held(files, expected):
    assert probes(files)[0].is_locked is expected


def test_finally_is_told_from_catch():
    found = probes(java("try { log(); } catch (Exception e) { probe(); } finally { probe(); }"))
    assert [probe.scope.is_finally for probe in found] == [False, True]


@pytest.mark.parametrize(("call", "threads"), [("g()", {"background"}), ("g(1)", set()), ("g(n = 1)", set())])
def test_a_default_value_runs_only_for_a_caller_that_gives_none(call, threads):
    default, body = probes(kotlin(f"Thread {{ {call} }}", "fun g(n: Int = probe()) { probe() }"))
    assert (default.threads, body.threads, body.tests) == (threads, {"background"}, None)


def test_a_call_keeps_its_type_arguments():
    assert [each.name for each in probes(kotlin("probe<File, Int>()"))[0].type_arguments] == ["java.io.File", "int"]


def test_only_functions_that_have_the_whole_word_are_worked_out():
    files = java("", "int n; void go() {} void a() { go(); } void b() { going(); log(n == 1); } void c() { n++; }")
    flow = Analysis(Files(files)).file("A.java")
    assert len(flow.uses_named("go")) == len(flow.writes(flow.function(0).scope.member)) == 1
    assert sorted(each.scope.member.name for each in flow.functions.values()) == ["a", "c", "go", "n"]
