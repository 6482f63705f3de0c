import re
import tarfile

from hypothesis import given
from hypothesis import strategies as st

from crashguard.traces.parsing import traces_in
from crashguard.traces.stack import Frame

APP = "com.example.notes"
LOG = f"""--------- beginning of crash
05-18 03:47:25.865  100  100 E AndroidRuntime: FATAL EXCEPTION: main
05-18 03:47:25.865  200  200 E AndroidRuntime: FATAL EXCEPTION: main
05-18 03:47:25.865  100  100 E AndroidRuntime: Process: {APP}:sync, PID: 100
05-18 03:47:25.865  200  200 E AndroidRuntime: Process: {APP}.other, PID: 200
05-18 03:47:25.865  100  100 E AndroidRuntime: java.lang.RuntimeException: Unable to start:
05-18 03:47:25.865  100  100 E AndroidRuntime: java.io.IOException: part of the message
05-18 03:47:25.865  200  200 E AndroidRuntime: a.b
05-18 03:47:25.865  100  100 E AndroidRuntime: \tat android.app.ActivityThread.main(ActivityThread.java:1)
05-18 03:47:25.865  200  200 E AndroidRuntime: \tat a.c.d(Unknown Source:3)
05-18 03:47:25.865  100  100 E AndroidRuntime: Caused by: kotlin.UninitializedPropertyAccessException: title
05-18 03:47:25.865  100  100 E AndroidRuntime: \tat com.bumptech.glide.Glide.with(Glide.java:5)
05-18 03:47:25.865  100  100 E AndroidRuntime: \tat {APP}.Main$1.<init>(Main.kt:12)
05-18 03:47:25.865  100  100 E AndroidRuntime: \t... 9 more
05-18 03:47:26.000  300  301 F libc    : Fatal signal 11 (SIGSEGV) in tid 301 (t), pid 300 (ample.notes)
05-18 03:47:26.100  400  400 F DEBUG   : pid: 300, tid: 301, name: t  >>> {APP} <<<
05-18 03:47:26.100  400  400 F DEBUG   : signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0
05-18 03:47:26.200  400  400 F DEBUG   :       #00 pc 0004 /system/lib64/libc.so (strlen+16) (BuildId: 1)
05-18 03:47:26.200  400  400 F DEBUG   :       #01 pc 0008  /data/app/x/lib/libnotes.so (parse(char*)+8) (BuildId: 2)
05-18 03:47:27.000  500  510 E ActivityManager: ANR in {APP} ({APP}/.Main)
05-18 03:47:27.000  500  510 E ActivityManager: PID: 600
05-18 03:47:27.000  500  510 E ActivityManager: Reason: Input dispatching timed out
"""


def test_only_the_apps_own_crashes_count_whatever_their_kind():
    traces = traces_in(LOG.replace("\n", "\r\r\n"))
    assert [(t.kind, t.exception, t.app_frames(APP)) for t in traces if t.belongs_to(APP)] == [
        ("exception", "kotlin.UninitializedPropertyAccessException", [Frame(f"{APP}.Main$1", "<init>", "Main.kt", 12)]),
        ("native", "SIGSEGV", [Frame("libnotes.so", "parse(char*)")]),
        ("anr", "ANR", []),
    ]
    assert [trace.exception for trace in traces if not trace.belongs_to(APP)] == ["a.b"]
    assert traces[-1].message == "Input dispatching timed out"


def test_a_tombstone_that_names_the_parent_process():
    (trace,) = [t for t in traces_in(LOG.replace("pid: 300, ", "pid: 300, ppid: 9, ")) if t.kind == "native"]
    assert (trace.process, trace.app_frames(APP)) == (APP, [Frame("libnotes.so", "parse(char*)")])


def test_the_cause_of_a_suppressed_exception_is_not_the_root_cause():
    stack = f"""java.lang.IllegalStateException: saving
\tat {APP}.Store.save(Store.kt:3)
\tSuppressed: java.io.IOException: closing
\t\tat {APP}.Store.close(Store.kt:8)
\tCaused by: android.system.ErrnoException: EIO
\t\t... 2 more
"""
    cause = f"Caused by: java.lang.NullPointerException\n\tat {APP}.Note.title(Note.kt:5)"
    assert [trace.exception for log in (stack, stack + cause) for trace in traces_in(log)] == [
        "java.lang.IllegalStateException",
        "java.lang.NullPointerException",
    ]


@given(st.lists(st.one_of(st.sampled_from(LOG.split("\n")), st.text(max_size=20))), st.integers(0, 200))
def test_a_shuffled_or_cut_log_yields_only_what_it_holds(lines, cut):
    log = "\n".join(lines)[: -cut or None]
    assert all(trace.exception in log or trace.exception == "signal" for trace in traces_in(log))


def test_the_exception_and_the_apps_frames_are_read_from_every_real_crash(shared_data):
    logs = {}
    for name in ("crash-stacks", "logcat-crashes"):
        with tarfile.open(shared_data / "device" / f"{name}.tar.gz") as files:
            wanted = (member for member in files if member.isfile() and "LICENSE" not in member.name)
            logs |= {member.name: files.extractfile(member).read().decode(errors="replace") for member in wanted}
    assert len(logs) == 79
    # Five stacks lie wholly in Android and its libraries.
    assert sum(any(t.app_frames(t.process or "?") for t in traces_in(log)) for log in logs.values()) == 79 - 5
    for name, log in logs.items():
        traces = traces_in(log)
        assert traces and all(trace.exception in log for trace in traces), name
        named = set(re.findall(r"Process: ([\w.]+)", log))
        assert named <= {trace.process for trace in traces}, name
        written = set(re.findall(r"\bat ([\w$.-]+\.[\w$<>-]+)\(", re.sub(r"(?m)^D .*", "", log)))  # no debug output
        read = {f"{frame.owner}.{frame.function}" for trace in traces for frame in trace.frames}
        assert written <= read, name
        for package in named:
            own = {frame for frame in written if frame.startswith(f"{package}.")}
            assert own <= {f"{f.owner}.{f.function}" for trace in traces for f in trace.app_frames(package)}, name
