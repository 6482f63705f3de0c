"""Running PMD on the contents of Java files."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress

RULES = os.path.join(os.path.dirname(__file__), "pmd-rules.xml")
_REPORTED = (0, 4, 5)  # clean; with violations; some file failed and the others are reported
_LARGE_JOB = 4_000_000  # characters; below it the optimising compiler costs more than it saves
_SLOWEST_RATE = 50_000  # characters a second, on top of the time limit
_CONDA_FOLDERS = ("bin", "Library/bin", "Library/lib/jvm/bin")  # where Java is; the last two on Windows


class PmdError(Exception):
    pass


class PmdProcess:
    """Starts at once and runs beside the caller, who must `close` it."""

    def __init__(self, program: str, texts: dict[str, str], time_limit: float) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="crashguard-pmd-", ignore_cleanup_errors=True)
        self._blobs = list(texts)
        size = sum(map(len, texts.values()))
        self._time_limit = time_limit + size / _SLOWEST_RATE
        folder = self._folder.name
        os.mkdir(os.path.join(folder, "java"))
        # Named by blob: PMD splits paths at commas, and users' paths hold anything.
        for blob, text in texts.items():
            with open(os.path.join(folder, "java", f"{blob}.java"), "w", encoding="utf-8", newline="") as file:
                file.write(text)
        with open(RULES, "rb") as rules, open(os.path.join(folder, "rules.xml"), "wb") as copy:
            copy.write(rules.read())
        arguments = "check -R rules.xml -d java -e UTF-8 -f json -r report.json --no-cache --no-progress"
        with open(os.path.join(folder, "log"), "wb") as log:
            self._process = subprocess.Popen(
                [*_launcher(os.path.abspath(program)), *arguments.split()],
                cwd=folder,
                env=_environment(program, size),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # pmd.bat changes its console's code page
            )

    def result(self) -> dict[str, dict[str, int] | None]:
        """Warnings by rule for each blob, or None for one that PMD could not read."""
        try:
            status = self._process.wait(self._time_limit)
        except subprocess.TimeoutExpired:
            raise PmdError(f"it ran for over {self._time_limit:.0f} s; raise `pmd_timeout`") from None
        try:
            if status not in _REPORTED:
                raise ValueError
            with open(os.path.join(self._folder.name, "report.json"), encoding="utf-8") as file:
                report = json.load(file)
        except OSError, ValueError:
            with open(os.path.join(self._folder.name, "log"), encoding="utf-8", errors="replace") as log:
                said = log.readline().strip()[:200]
            raise PmdError(
                f"it exited with status {status} ({said}); it needs Java, and version 7.19 or later"
            ) from None
        counts: dict[str, dict[str, int] | None] = {blob: {} for blob in self._blobs}
        for entry in report["files"]:
            counts[_blob(entry["filename"])] = dict(Counter(violation["rule"] for violation in entry["violations"]))
        # One rule that trips over a file leaves the other rules' warnings standing.
        for entry in report["processingErrors"]:
            if "Rule applied on node" not in entry["detail"]:
                counts[_blob(entry["filename"])] = None
        return counts

    def close(self) -> None:
        if self._process.poll() is None:
            _kill_with_children(self._process.pid)
            self._process.wait()
        self._folder.cleanup()


def _kill_with_children(pid: int) -> None:
    """The JVM may be the launcher's child."""
    if sys.platform == "win32":
        subprocess.run(("taskkill", "/F", "/T", "/PID", str(pid)), capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has just ended
            os.killpg(pid, signal.SIGKILL)


def _blob(filename: str) -> str:
    return os.path.basename(filename).removesuffix(".java")


def _launcher(program: str) -> list[str]:
    """conda-forge's launcher has no `#!` line, so only a shell can start it."""
    if sys.platform == "win32":  # `pmd` is the script for Unix, and the one for Windows lies beside it
        return [next(filter(os.path.isfile, (f"{program}.bat", f"{program}.cmd")), program)]
    return ["/bin/sh", "-c", '"$0" "$@"', program]


def _environment(program: str, size: int) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name != "CLASSPATH"}
    prefix = os.path.dirname(os.path.dirname(os.path.realpath(program)))
    if os.path.isdir(os.path.join(prefix, "conda-meta")):
        own = [os.path.join(prefix, *folder.split("/")) for folder in _CONDA_FOLDERS]
        env |= {"CONDA_PREFIX": prefix, "PATH": os.pathsep.join([*own, *os.get_exec_path()])}
    options = "-XX:+UseParallelGC" if size > _LARGE_JOB else "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    return env | {"PMD_JAVA_OPTS": f"{options} -Xss8m -XX:-UsePerfData"}
