from collections.abc import Iterator

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Rule

_JOB, _BINDING = "android.app.job.JobService", "android.permission.BIND_JOB_SERVICE"
_TYPES = {
    1: "dataSync",
    2: "mediaPlayback",
    4: "phoneCall",
    8: "location",
    16: "connectedDevice",
    64: "camera",
    128: "microphone",
}
_WORKERS = "androidx.work.impl.foreground.SystemForegroundService"


def find(code: Code) -> Iterator[tuple[Use, str]]:
    for call in code.calls("android.app.job.JobInfo.Builder", CONSTRUCTOR):
        parts = call.arguments[-1].defined.ingredients() if call.arguments else ()
        name = next((each.name for each in parts if each.form == "class literal"), "")
        if name and code.program.home_of(name) and (fault := _fault(code, name)):
            named = call.arguments[-1].origin
            at = named if named and named.function is call.function else call
            yield at, f"The job's service `{name.rpartition('.')[2]}` {fault}"
    for call in code.calls("androidx.work.ForegroundInfo", CONSTRUCTOR):
        flags = call.arguments[2].constant if len(call.arguments) == 3 else None
        if isinstance(flags, int) and not code.context.manifests_hide(_WORKERS, code.path):
            entries = (each for _, each in code.context.components("service") if each.name == _WORKERS)
            listed = "|".join(each.attributes.get("android:foregroundServiceType", "") for each in entries)
            lacking = [kind for flag, kind in _TYPES.items() if flags > 0 and flags & flag and kind not in listed]
            if lacking and "$" not in listed:
                yield call, f"The manifest does not give WorkManager's SystemForegroundService the type {lacking[0]}"


def _fault(code: Code, name: str) -> str:
    context, simple = code.context, name.rpartition(".")[2]
    if not code.program.is_a(name, _JOB):
        return "is no JobService" if code.program.is_known(name) else ""
    entries = [
        each for _, each in context.components("service") if each.name.replace("$", ".").rpartition(".")[2] == simple
    ]
    if not any(context.components("application")) or context.manifests_hide(simple, code.path):
        return ""
    if not entries:
        return "is in no manifest"
    return (
        ""
        if any(each.attributes.get("android:permission") == _BINDING for each in entries)
        else "does not require BIND_JOB_SERVICE"
    )


RULE = Rule(
    name="undeclared-job-service",
    severity="warning",
    exception="IllegalArgumentException",
    about="A job is scheduled for a service that the manifest does not declare as one for jobs, or a worker runs in "
    "the foreground with a type that the manifest does not give WorkManager's service.",
    cure="Declare the <service>, with android.permission.BIND_JOB_SERVICE for a job or the type for a worker.",
    in_code=find,
)
