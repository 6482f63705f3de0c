from collections.abc import Callable, Iterator

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import Claim, Rule
from crashguard.rules.preconditions.shared import patterns
from crashguard.rules.preconditions.shared.expressions import expressions


def _fault_in_file_name(name: str) -> str:
    return "a file's name cannot hold a path separator" if "/" in name else ""


def _fault_in_prefix(prefix: str) -> str:
    return "the prefix needs three characters" if len(prefix) < 3 else ""


def _fault_in_base_url(url: str) -> str:
    if not url.lower().startswith(("http:", "https:")):
        return "it has no http or https scheme"
    return "its path must end in a slash" if url.count("/") > 2 and not url.partition("?")[0].endswith("/") else ""


_CONTEXT = "android.content.Context"
_CHECKS: tuple[tuple[str, tuple[str, ...], Callable[[str], str]], ...] = (
    ("java.text.SimpleDateFormat", (CONSTRUCTOR, "applyPattern"), patterns.fault_in_date_format),
    ("java.time.format.DateTimeFormatter", ("ofPattern",), patterns.fault_in_time_pattern),
    ("android.graphics.Color", ("parseColor",), patterns.fault_in_colour),
    ("androidx.core.graphics", ("toColorInt",), patterns.fault_in_colour),
    (
        _CONTEXT,
        ("openFileOutput", "openFileInput", "getFileStreamPath", "deleteFile", "getSharedPreferences"),
        _fault_in_file_name,
    ),
    ("java.io.File", ("createTempFile",), _fault_in_prefix),
    ("retrofit2.Retrofit.Builder", ("baseUrl",), _fault_in_base_url),
)


def find(code: Code) -> Iterator[Claim]:
    for call, text, check in _candidates(code):
        fault = check(text.constant) if isinstance(text.constant, str) else ""
        if fault and not call.is_caught("java.lang.IllegalArgumentException", "java.util.regex.PatternSyntaxException"):
            yield call, f"`{call.title}` refuses its text: {fault}"


def _candidates(code: Code) -> Iterator[tuple[Use, Value, Callable[[str], str]]]:
    for owner, names, check in _CHECKS:
        for call in code.calls(owner, *names):
            if given := call.arguments or call.inputs:
                yield call, given[0], check
    yield from ((call, text, patterns.fault_in_expression) for call, text in expressions(code))


RULE = Rule(
    name="invalid-constant",
    severity="warning",
    exception="IllegalArgumentException",
    about="A constant regular expression, date pattern, colour, file name or base URL is one that the call refuses.",
    cure="Correct the text.",
    in_code=find,
)
