import pytest

from crashguard.errors import UserError
from crashguard.traces.mapping import Mapping
from crashguard.traces.parsing import traces_in
from crashguard.traces.retracing import retrace

MAPPING = """# compiler: R8
# {"id":"com.android.tools.r8.mapping","version":"2.2"}
x.Notes -> a.a:
# {"id":"sourceFile","fileName":"Notes.kt"}
    x.Store store -> a
    1:3:void open(int):20:22 -> a
    4:4:java.lang.String x.StoreKt.title(x.Store):7:7 -> a
    4:4:void open(int):23 -> a
      # {"id":"com.android.tools.r8.rewriteFrame","conditions":["throws(Ljava/lang/NullPointerException;)"],\
"actions":["removeInnerFrames(1)"]}
    5:9:void close(x.Store):30:30 -> a
    10:10:void close(x.Store):0:0 -> a
      # {"id":"com.android.tools.r8.outlineCallsite","positions":{"1":11,"2":12},"outline":"La/c;a()V"}
    11:11:void close(x.Store):33:33 -> a
    12:12:void close(x.Store):34:34 -> a
    0:65535:void save():41:41 -> b
    50:55:void old() -> c
    void left() -> d
    void right(int) -> d
x.StoreKt -> R8$$REMOVED$$CLASS$$0:
# {"id":"sourceFile","fileName":"Store.kt"}
x.Store -> b:
x.Notes$$ExternalSyntheticOutline0 -> a.c:
    1:2:void m():0:1 -> a
      # {"id":"com.android.tools.r8.outline"}
x.Notes$$ExternalSyntheticLambda0 -> a.d:
# {"id":"com.android.tools.r8.synthesized"}
    1:1:void x.Notes.open$lambda$0():25:25 -> run
    1:1:void run():0 -> run
      # {"id":"com.android.tools.r8.synthesized"}
x.GoneException -> a.e:
"""


@pytest.fixture(params=["\n", "\r\n"])
def undo(tmp_path, request):
    (path := tmp_path / "mapping.txt").write_text(MAPPING, newline=request.param)
    return lambda text: retrace(traces_in(text)[0], Mapping(str(path)))


@pytest.mark.parametrize(
    ("obfuscated", "plain"),
    [
        ("a.a.a(SourceFile:2)", "x.Notes.open(Notes.kt:21)"),
        ("a.a.a(r8-map-id-4f2:4)", "x.StoreKt.title(Store.kt:7) x.Notes.open(Notes.kt:23)"),
        ("a.a.a(Unknown Source:8)", "x.Notes.close(Notes.kt:30)"),
        ("a.c.a(:2) a.a.a(:10)", "x.Notes.close(Notes.kt:34)"),
        ("a.a.b(SourceFile)", "x.Notes.save(Notes.kt:41)"),
        ("a.a.c(SourceFile:53)", "x.Notes.old(Notes.kt:53)"),
        ("a.d.run(SourceFile:1)", "x.Notes.open$lambda$0(Notes.kt:25)"),
        ("a.a.onCreate(SourceFile:9) z.Y.f(Y.java:1)", "x.Notes.onCreate(Notes.kt:9) z.Y.f(Y.java:1)"),
    ],
)
def test_frames(undo, obfuscated, plain):
    trace = undo("a.e: gone\n\tat " + obfuscated.replace(") ", ")\n\tat "))
    assert (trace.exception, " ".join(map(str, trace.frames)), trace.readings) == ("x.GoneException", plain, {})


def test_an_inlined_call_on_null_was_never_entered(undo):
    assert undo("java.lang.NullPointerException\n\tat a.a.a(:4)").stack[1:] == ["\tat x.Notes.open(Notes.kt:23)"]


def test_an_ambiguous_name_keeps_its_other_readings(undo):
    trace = undo("a.e\n\tat a.a.d(SourceFile:60)")
    assert [str(f) for f in (trace.frames[0], *trace.readings[trace.frames[0]])] == [
        "x.Notes.left(Notes.kt:60)",
        "x.Notes.right(Notes.kt:60)",
    ]


@pytest.mark.parametrize(
    ("obfuscated", "plain"),
    [
        ("invoke 'void a.a.a(b)' on b null", "invoke 'void x.Notes.close(x.Store)' on b null"),
        ("read from field 'b a.a.a'", "read from field 'x.Store x.Notes.store'"),
        ("b cannot be cast to a.a", "x.Store cannot be cast to x.Notes"),
    ],
)
def test_names_in_the_message(undo, obfuscated, plain):
    assert undo(f"a.e: {obfuscated}\n\tat a.a.b(:1)").message == plain


@pytest.mark.parametrize(("content", "complaint"), [(None, "cannot read"), ("", "is empty"), ("a\n", "not a mapping")])
def test_what_is_no_mapping(tmp_path, content, complaint):
    if content is not None:
        (tmp_path / "m").write_text(content)
    with pytest.raises(UserError, match=complaint):
        Mapping(str(tmp_path / "m"))
