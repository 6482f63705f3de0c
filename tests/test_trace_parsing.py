import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crashguard.traces.parsing import traces_in
from crashguard.traces.stack import Frame, Origin, Thrown

STACK = """java.lang.RuntimeException: Unable to start activity
\tat android.app.ActivityThread.performLaunchActivity(ActivityThread.java:3449)
\tat java.lang.reflect.Method.invoke(Native Method)
Caused by: java.lang.NullPointerException: Attempt to read the title of a note that was never loaded from the store
\tat com.example.notes.editing.widgets.toolbar.NoteEditorToolbar$Title.<init>(NoteEditorToolbar.kt:12)
\tat com.example.notes.editing.widgets.toolbar.NoteEditorToolbar.show$lambda$0(NoteEditorToolbar.kt:40)
\tat com.example.notes.Main.$r8$lambda$x-1(Unknown Source:2)
\t... 9 more"""
TOOLBAR = "com.example.notes.editing.widgets.toolbar.NoteEditorToolbar"
CAUSES = [
    Thrown(
        "java.lang.NullPointerException",
        "Attempt to read the title of a note that was never loaded from the store",
        [
            Frame(f"{TOOLBAR}$Title", "<init>", "NoteEditorToolbar.kt", 12),
            Frame(TOOLBAR, "show$lambda$0", "NoteEditorToolbar.kt", 40),
            Frame("com.example.notes.Main", "$r8$lambda$x-1", "Unknown Source", 2),
        ],
    ),
    Thrown(
        "java.lang.RuntimeException",
        "Unable to start activity",
        [
            Frame("android.app.ActivityThread", "performLaunchActivity", "ActivityThread.java", 3449),
            Frame("java.lang.reflect.Method", "invoke", "Native Method"),
        ],
    ),
]
PREFIXES = [
    "",
    "05-18 03:47:25.865  100  100 E AndroidRuntime: ",
    "2024-05-18 03:47:25.865 +0200 u0_a12  100  100 E AndroidRuntime: ",
    "1716004045.865  100  100 E AndroidRuntime: ",
    "05-18 03:47:25.865 E/AndroidRuntime(  100): ",
    "E/AndroidRuntime: ",
    "E(  100) ",
    "2022-05-30 12:41:32.253 5007-5007/com.example.notes E/AndroidRuntime: ",
    "2024-05-30 12:41:32.253  5007-5007  AndroidRuntime          com.example.notes                    E  ",
    "2024/03/13 12:00:41.221 23621 23621 Error AndroidRuntime ",
    "AndroidRuntime: ",
    "> > ",
    "    ",
]
PASTES = {
    "crlf": STACK.replace("\n", "\r\n"),
    "double spaced": STACK.replace("\n", "\n\n"),
    "one line": " ".join(STACK.split()),
    "html": STACK.replace("<", "&lt;").replace(">", "&gt;").replace("\t", "&nbsp;").replace("\n", "<br>"),
    "a page that dropped <init>": STACK.replace("<init>", ""),
    "issue": f"NullPointerException in the editor\n\nSteps:\n1. open it\n\n```{STACK}\n```\nPlease look at it.",
    "play": "Exception " + STACK.replace("(", " (").replace("Caused by:", "Caused by").replace("\t", "  "),
    "crashlytics": f"# Version: 1.2 (3)\n\nFatal Exception: {STACK}\n\nmain:\n   at a.B.c(B.java:1)\n",
    "acra": f"APP_VERSION_NAME=1.2\nSTACK_TRACE={STACK}\n\nPHONE_MODEL=Pixel",
    "acra's json": json.dumps({"BRAND": "x", "STACK_TRACE": STACK + "\n", "USER": "y"}, separators=",:"),
    "long": f"[ 05-18 03:47:25.865  100:  100 E/AndroidRuntime ]\n{STACK}",
    "a log of its own": textwrap.indent(STACK, "[12:00:01 #2/main] "),
    "modules": STACK.replace("at java.", "at java.base/java.").replace("at com.", "at app//com."),
}


def causes(text):
    return [trace.causes for trace in traces_in(text)]


@pytest.mark.parametrize("name", PASTES)
def test_a_paste_reads_as_the_clean_trace(name):
    assert causes(PASTES[name]) == [CAUSES]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_every_prefix_is_dropped(prefix):
    assert causes(textwrap.indent(STACK, prefix)) == [CAUSES]


@pytest.mark.parametrize("prefix", PREFIXES[:2])
def test_wrapped_lines_are_joined_at_any_width(prefix):
    lines = textwrap.indent(STACK.expandtabs(4), prefix).split("\n")
    for width in range(60, 130):
        cut = [line[start : start + width] for line in lines for start in range(0, len(line), width)]
        by_words = [textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines]
        for wrapped in (cut, by_words):
            (trace,) = traces_in("\n".join(wrapped))
            assert (trace.exception, trace.frames) == (CAUSES[0].exception, CAUSES[0].frames + CAUSES[1].frames), width


def test_several_traces_and_their_writers():
    log = textwrap.indent(f"FATAL EXCEPTION: main\nProcess: com.example.notes, PID: 100\n{STACK}\n", PREFIXES[1])
    assert causes(f"{STACK}\n{STACK}\nand then:\n\n{STACK}") == [CAUSES] * 3
    assert [(t.process, t.origin) for t in traces_in(log * 2)] == [
        ("com.example.notes", Origin("05-18 03:47:25.865", "100", "AndroidRuntime"))
    ] * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: boom\n\tat b.c(:1)\nCaused by: d\n\tat e.f(SourceFile:2)", [("d", "e.f(SourceFile:2)")]),
        ("  at x.y.Z.f(Z.kt:3)", [("", "x.y.Z.f(Z.kt:3)")]),
        ("Fix IllegalStateException - x.y.Z.f(Z.kt:3) (#12)", [("IllegalStateException", "x.y.Z.f(Z.kt:3)")]),
        ("Exception x.BadException:\n  at x.y.Z.f\n  at x.y.Z.g (Z.kt:9)", [("x.BadException", "x.y.Z.f")]),
        ("x.BadException\n at x.y.Z.f(Z.java + 7)", [("x.BadException", "x.y.Z.f(Z.java:7)")]),
        (
            '"main" prio=5 tid=1 Blocked\n  | group="main"\n  at x.Z.f(Z.kt:3)\n  - locked <0x1>\n\n'
            '"io" prio=5 tid=2 Native\n  at x.Z.g(Z.kt:9)',
            [("ANR", "x.Z.f(Z.kt:3)")],
        ),
        (
            "x.OuterException\n\tat x.Z.f(Z.kt:3)\n\tSuppressed: x.AsideException\n\t\tat x.Z.g(Z.kt:9)\n"
            "\tCaused by: x.DeeperException\n\t\tat x.Z.h(Z.kt:11)",
            [("x.OuterException", "x.Z.f(Z.kt:3)")],
        ),
        (
            "io.reactivex.exceptions.CompositeException: 2 exceptions occurred.\n\tat io.reactivex.A.b(A.java:1)\n"
            "  ComposedException 1 :\n\tx.FirstException: one\n\t\tat x.Z.f(Z.kt:3)\n"
            "  ComposedException 2 :\n\tx.SecondException: two\n\t\tat x.Z.g(Z.kt:9)",
            [("x.FirstException", "x.Z.f(Z.kt:3)"), ("x.SecondException", "x.Z.g(Z.kt:9)")],
        ),
        (
            "x.BadException\n\tat x.Z$f$1.invokeSuspend(Z.kt:3)\n\tat _COROUTINE._BOUNDARY._(Debugging.kt:46)\n"
            "\tat x.Z.g(Z.kt:9)\nCaused by: x.BadException\n\tat x.Z$f$1.invokeSuspend(Z.kt:3)",
            [("x.BadException", "x.Z$f$1.invokeSuspend(Z.kt:3)")],
        ),
        ("TypeError: null\nanonymous@1:2548", [("TypeError", "anonymous(1:2548)")]),
        ("Look at this. It throws java.lang.NullPointerException at times (sometimes).", []),
    ],
)
def test_the_root_cause_and_its_top_frame(text, expected):
    assert [(trace.exception, str(trace.frames[0])) for trace in traces_in(text)] == expected


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.sampled_from([*STACK.split("\n"), *PREFIXES, "|-- ", "Suppressed: a"]) | st.text(max_size=9)))
def test_any_text_yields_only_what_it_holds(lines):
    text = "\n".join(lines)
    assert all(trace.exception in text and (trace.frames or trace.process) for trace in traces_in(text))
