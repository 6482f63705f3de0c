"""What the names in Java and Kotlin resolve to, and the types that follow."""

import pytest
from programs import java, kotlin, probes, uses

STRING, FILE = "java.lang.String", "java.io.File"
USER_KT = "package x\ndata class User(val name: String, var home: java.io.File?) { companion object { fun of() = 1L } }"
BOX = "package x; class Box<T> { T get() { return null; } static class Lid {} String getLabel() { return null; } }"
TYPES = [
    (java("probe(c.getFilesDir());"), FILE),
    (java("List<File> all = new ArrayList<>(); probe(all.get(0));"), FILE),
    (java("Map<String, File> m = x(); for (var e : m.entrySet()) probe(e.getValue());"), FILE),
    (java("List<File> all = x(); all.forEach(f -> probe(f));"), FILE),
    (java("File[][] all = x(); probe(all[0][1]);"), FILE),
    (java("if (v instanceof File file) probe(file);"), FILE),
    (java("probe(c.getSystemService(AlarmManager.class));"), "android.app.AlarmManager"),
    (java("probe(Math.max(1L, 2));"), "long"),
    (java("probe(new Sub().get());", Sub_java="package x; class Sub extends Box<File> {}", Box_java=BOX), FILE),
    (java("probe(new Lid());", base="Box<File>", Box_java=BOX), "x.Box.Lid"),
    (java("User u = x(); probe(u.getHome());", Models_kt=USER_KT), FILE),
    (java("probe(User.Companion.of());", Models_kt=USER_KT), "long"),
    (java('probe(TextKt.home("a"));', Text_kt="package x\nfun String.home() = java.io.File(this)"), FILE),
    (
        {
            "A.java": "import x.Y.z.Box; class A { void f(Box<File> b) { probe(b.get()); } }",
            "Box.java": BOX.replace("x;", "x.Y.z;"),
        },
        FILE,
    ),
    (java("{ File name = x(); } probe(name);", "String name;"), STRING),
    ({"A.java": "class A<T extends File> { void f(T t) { probe(t.getParentFile()); } }"}, FILE),
    (kotlin("probe(c.filesDir)"), FILE),
    (kotlin("c.filesDir.apply { probe(parentFile) }"), FILE),
    (kotlin("with(c) { probe(filesDir) }"), FILE),
    (kotlin("probe(c.let { it.filesDir })"), FILE),
    (kotlin("c.run { filesDir.run { probe(this@A.requireContext()) } }"), "android.content.Context"),
    (kotlin('probe(listOf("a").map { File(it) }.first())'), FILE),
    (kotlin('for ((_, file) in mapOf("a" to c.filesDir)) probe(file)'), FILE),
    (kotlin("if (v is File) probe(v.parentFile)"), FILE),
    (kotlin("if (v !is File) return\nprobe(v.parentFile)"), FILE),
    (kotlin("when (v) { is File -> probe(v.parentFile) }"), FILE),
    (kotlin("probe(dir)", "val dir by lazy { requireContext().filesDir }"), FILE),
    (kotlin("probe(dir)", "private val dir get() = requireContext().filesDir"), FILE),
    (kotlin("probe(c.home())", Other_kt="package x\nfun Context.home() = filesDir"), FILE),
    (kotlin("probe(Box<File>().get())", Box_java=BOX), FILE),
    (kotlin("probe(Box<File>().label)", Box_java=BOX), STRING),
    (kotlin("val (name) = user\nprobe(name)", "lateinit var user: User", Models_kt=USER_KT), STRING),
    (kotlin("probe(User.of())", Models_kt=USER_KT), "long"),
    (kotlin("probe(all.first())", "val all: Homes = x()", Types_kt="package x\ntypealias Homes = List<File>"), FILE),
    (kotlin("probe(pick(b = 1))", 'fun pick(a: String = "", b: Int): File = x()\nfun pick(a: Int): String = ""'), FILE),
    (kotlin("fun local() = c.filesDir\nprobe(local())"), FILE),
    (java("File[] all = x(); probe(all.length);"), "int"),
    (kotlin("LazyColumn(reverseLayout = true) { items(listOf(c.filesDir)) { probe(it) } }"), FILE),
    (kotlin("probe(maker())", "val maker: () -> File = x()"), FILE),
    (kotlin('probe("${c.filesDir}")'), STRING),
    ({"A.kt": 'import java.io.File as Home\nfun f() { probe(Home("a")) }'}, FILE),
    (
        {"A.java": "class A { void f(android.support.v4.app.Fragment a) { probe(a); } }"},
        "androidx.fragment.app.Fragment",
    ),
]


@pytest.mark.parametrize(("files", "expected"), TYPES)
def test_the_type_of_an_expression(files, expected):
    (probe,) = probes(files)
    assert probe.arguments[0].type_name == expected


def test_a_view_binding_has_the_views_of_its_layout():
    text = "import x.databinding.ItemNoteBinding\nfun f(b: ItemNoteBinding) { probe(b.noteTitle)\nprobe(b.icon) }"
    layouts = {"item_note": [{"note_title": "TextView", "icon": "ImageView"}, {"note_title": "TextView"}]}
    title, icon = (probe.arguments[0].type for probe in probes({"A.kt": text}, layouts))
    assert (title.name, title.nullable) == ("android.widget.TextView", False)
    assert (icon.name, icon.nullable) == ("android.widget.ImageView", True)


def test_a_property_and_its_accessors_are_the_same_use_in_both_languages():
    found = [
        [use.name for use in uses(files) if use.is_on("android.view.View")]
        for files in (java("w.setAlpha(w.getAlpha());", "View w;"), kotlin("w.alpha = w.alpha", "val w: View = x()"))
    ]
    assert found == [["getAlpha", "setAlpha"]] * 2


@pytest.mark.parametrize(
    "files",
    [
        java("Intent i = x(); i.getAction();", Intent_java="package x; class Intent { String getAction() {} }"),
        {"A.java": "import org.lib.Intent; class A { void f(Intent i) { i.getAction(); } }"},
        {"A.java": "import org.lib.*; class A { void f(Intent i) { i.getAction(); } }"},
        java("intent.getAction();"),
    ],
)
def test_a_name_is_never_taken_for_the_platforms(files):
    (call,) = (use for use in uses(files) if use.name == "getAction")
    assert not call.is_on("android.content.Intent")


def test_cycles_end():
    files = kotlin("probe(a)\nprobe(missing())", "val a = b\nval b = a", "B()", B_kt="package x\nopen class B : A()")
    assert [probe.arguments[0].type for probe in probes(files)] == [None, None]


def test_a_type_that_doubles_at_each_call_stays_small():
    (probe,) = probes(kotlin("probe(c" + ".twice()" * 60 + ")", "fun <T> T.twice(): Pair<T, T> = x()"))
    assert len(repr(probe.arguments[0].type)) < 50_000


OWNERS = [
    ("listOf(1).forEach { log() }", "forEach", "kotlin.collections"),
    ("mapOf(1 to 2).forEach { (a, b) -> log() }", "forEach", "kotlin.collections"),
    ("mapOf(1 to 2).forEach { a, b -> log() }", "forEach", "java.util.Map"),
    ('"a".split(":")', "split", "kotlin.text"),
    ('"a".replace("a", "b")', "replace", "kotlin.text"),
    ('"a".matches(Regex("a"))', "matches", "kotlin.text"),
    ("LayoutInflater.from(c)", "from", "android.view.LayoutInflater"),
    ("(v as okhttp3.Response).body?.string()", "string", "okhttp3.ResponseBody"),
]


@pytest.mark.parametrize(("code", "name", "owner"), OWNERS)
def test_the_member_that_kotlin_means(code, name, owner):
    found = uses(kotlin(code))
    assert [use.member.owner for use in found if use.name == name] == [owner]
    assert "getLayoutInflater" not in [use.name for use in found]


@pytest.mark.parametrize(
    ("code", "expected"), [("probe(g(null))", FILE), ("probe(g(s))", FILE), ("if (s != null) probe(g(s))", "int")]
)
def test_what_may_be_null_picks_the_overload_that_takes_null(code, expected):
    (probe,) = probes(kotlin(code, "fun g(a: String): Int = x()\nfun g(a: Any?): File = x()"))
    assert probe.arguments[0].type_name == expected


def test_kotlins_throws_is_javas():
    found = uses(kotlin("g()", "@Throws(IOException::class, org.json.JSONException::class)\nfun g() {}"))
    assert found[-1].member.throws == ("java.io.IOException", "org.json.JSONException")


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("File g() { return /* none; */ null; }", True),
        ("File g() { File found = /* yet */ null; return found; }", True),
        ("File held; void h() { held = // gone\n null; } File g() { return held; }", True),
        ('Map<String, File> all; File g() { return all.get(";"); }', True),
        ('String g() { return "null"; }', False),
        ("File held; File g() { /* held = null; return null; */ return held; }", False),
        ("List<File> all; /** No Map. */ File g() { return all.get(0); }", False),
    ],
)
def test_only_code_marks_a_function_as_one_that_may_give_null(members, expected):
    (probe,) = probes(java("probe(g());", members))
    assert ("near-null" in probe.arguments[0].origin.member.modifiers) is expected
