"""The last step of every rule: a finding whose exception is taken further up is only a hint."""

from contextlib import closing

import pytest

from examples import Branches, read

RISK = """
@@ Disk.java
public class Disk {
    static android.widget.EditText field;
    public static int count(java.io.File folder) {
+        return Integer.parseInt(field.getText().toString()); <<<
    }
}
"""
IMPORTS = (
    "import io.reactivex.rxjava3.core.*;\nimport io.reactivex.rxjava3.plugins.RxJavaPlugins;\nimport java.io.File;"
)
SWALLOW = "void start() { RxJavaPlugins.setErrorHandler(error -> log(error)); }"


def java(*members, imports=IMPORTS):
    return f"@@ User.java\n{imports}\npublic class User {{\nFile f; Observable<File> all; Single<File> one;\n" + (
        "\n".join(members) + "\n}\n"
    )


def kotlin(*members):
    imports = "import kotlinx.coroutines.*\nimport kotlinx.coroutines.flow.*\nimport java.io.File"
    return f"@@ Model.kt\n{imports}\nclass Model(val f: File, val all: Flow<File>) {{\n" + "\n".join(members) + "\n}\n"


CAUGHT = "void a() { try { Disk.count(f); } catch (Exception e) { log(e); } }"
ON_SUCCESS = "void a() { one.subscribe(x -> Disk.count(x), e -> log(e)); }"
TAKEN = {
    "a catch in another file": java(CAUGHT),
    "a catch two files up": java("int b() { return Disk.count(f); }") + kotlin("fun a() = runCatching { User().b() }"),
    "onNext with onError": java("void a() { all.subscribe(x -> Disk.count(x), e -> log(e)); }"),
    "a reference as an operator": java("void a() { one.map(Disk::count).subscribe(x -> show(x), e -> log(e)); }"),
    "an object as onNext": java(
        "void a() { all.subscribe(new io.reactivex.rxjava3.functions.Consumer<File>() {",
        "public void accept(File x) { Disk.count(x); } }, e -> log(e)); }",
    ),
    "a stream that is returned": java(
        "Single<Integer> b() { return Single.fromCallable(() -> Disk.count(f)); }",
        "void a() { b().onErrorReturnItem(0).subscribe(x -> show(x)); }",
    ),
    "onSuccess with a global handler": java(ON_SUCCESS, SWALLOW),
    "no onError, and a global handler": java("void a() { all.map(x -> Disk.count(x)).subscribe(); }", SWALLOW),
    "a method that a page calls": java("@android.webkit.JavascriptInterface public void a() { Disk.count(f); }"),
    "a flow's catch": kotlin("fun a() = all.map { Disk.count(it) }.catch { log(it) }"),
    "a coroutine's handler": kotlin(
        "fun a() = GlobalScope.launch(CoroutineExceptionHandler { _, e -> log(e) }) { Disk.count(f) }"
    ),
}
FATAL = {
    "no caller": "",
    "one caller of two catches": java(CAUGHT, "void b() { Disk.count(f); }"),
    "a library calls it too": java(
        "class Task extends com.example.Job { @Override public void work() { Disk.count(f); }",
        "void a() { try { work(); } catch (Exception e) { log(e); } } }",
    ),
    "a catch of another type": java(CAUGHT.replace("Exception", "SecurityException")),
    "a catch that throws again": java(CAUGHT.replace("log(e)", "throw new IllegalStateException(e)")),
    "functions that call each other": java("void a() { Disk.count(f); b(); }", "void b() { a(); }"),
    "onSuccess with onError": java(ON_SUCCESS),
    "onError itself": java("void a() { all.subscribe(x -> show(x), e -> Disk.count(f)); }"),
    "a try around subscribe": java(CAUGHT.replace("Disk.count(f)", "all.subscribe(x -> Disk.count(x))")),
    "a global handler that throws": java(ON_SUCCESS, SWALLOW.replace("log(error)", "{ throw error; }")),
    "a global handler that is taken away": java(ON_SUCCESS, SWALLOW.replace("error -> log(error)", "null")),
    "a global handler outside any stream": java("void a() { Disk.count(f); }", SWALLOW),
    "a flow's catch that comes earlier": kotlin("suspend fun a() = all.catch { log(it) }.collect { Disk.count(it) }"),
}
CASES = [read("unchecked-parse", title + RISK + text) for title, text in (TAKEN | FATAL).items()]


@pytest.fixture(scope="module")
def branches(tmp_path_factory):
    with closing(Branches(tmp_path_factory.mktemp("handlers"), CASES)) as made:
        yield made


@pytest.mark.parametrize("index", range(len(CASES)), ids=[case.title for case in CASES])
def test_a_finding_is_a_hint_only_if_every_way_has_a_handler(branches, index):
    case = CASES[index]
    (finding,) = (each for each in branches.findings(index) if each.rule == case.rule)
    assert (finding.severity, "takes it" in finding.message) == (
        ("hint", True) if case.title in TAKEN else ("warning", False)
    )
