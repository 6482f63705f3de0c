"""The ways in which a frame is printed."""

import re

from crashguard.traces.stack import Frame

_MODULE = r"(?:[\w.@-]*+/){0,2}?"  # java.base/, app//
_NAME = r"(?P<name>[\w$-]++\.[\w$.<>-]*+(?:/\w+\.\w+)?)"
_LINE = r"(?:(?::| \+ )(?P<line>-?\d{1,9}))"
_FORMS = tuple(
    re.compile(form)
    for form in (
        # Java's; Play puts a space before the bracket, and Crashlytics has put the line after a plus.
        rf"[\s|`*-]*at\s+{_MODULE}{_NAME}(?: \+ \d+)? ?\((?P<file>[^:()+]*?){_LINE}?(?:\)|$)",
        rf"\s*at {_MODULE}(?P<name>[\w$]++\.[\w$ .,'<>-]+)\((?P<file>[^:()]+\.kt){_LINE}\)",  # a name with spaces
        rf"\s*at {_MODULE}(?P<name>(?:[\w$-]++\.)++[\w$<>-]++)$",  # Play, where it knows no file
        rf"[\s`\"]*{_NAME} ?\((?P<file>[\w$-]+\.(?:java|kt)|SourceFile|Unknown Source|Native Method){_LINE}?\)",
        r"\s*(?P<owner>[\w$]++\.[\w$.-]++) in (?P<function>[\w$<>-]+) at line (?P<line>\d{1,9})\b",  # Sentry's page
    )
)
_IN_A_SENTENCE = re.compile(rf"(?<![\w$.-]){_NAME} ?\((?P<file>[\w$-]+\.(?:java|kt)){_LINE}\)")
_SCRIPT = re.compile(r"\s+in (\w\S*)(?: \(.*\))?$|\s*([\w$<>]+)@(\S*?):?(\d{1,9})$")
_NATIVE = re.compile(r"\s*#\d+ +pc (\w+) +(\S+)(?: \(offset \w+\))?(?: \((?!BuildId)(.*?)(?:\+\d+)?\)(?: \(|$))?")


def java_frame(text: str) -> Frame | None:
    return _frame(next(filter(None, (form.match(text) for form in _FORMS)), None)) if "." in text else None


def frame_in_a_sentence(text: str) -> Frame | None:
    """As in the title of an issue."""
    return _frame(_IN_A_SENTENCE.search(text))


def script_frame(text: str) -> Frame | None:
    """A bundle is one line, so `f@1:2548` has the file 1 and the line 2548."""
    if found := _SCRIPT.match(text):
        return Frame("", found[1]) if found[1] else Frame("", found[2], found[3], int(found[4]))
    return None


def native_frame(text: str) -> Frame | None:
    """In a stripped library, the address stands for the function."""
    if found := _NATIVE.match(text):
        return Frame(re.sub(r"^/data/.*/", "", found[2]), found[3] or f"0x{found[1].lstrip('0x') or 0}")
    return None


def _frame(found: re.Match[str] | None) -> Frame | None:
    if not found:
        return None
    parts = found.groupdict("")
    owner, _, function = parts["name"].rpartition(".") if "name" in parts else (parts["owner"], "", parts["function"])
    line = int(parts.get("line") or -1)
    # A web page takes <init> for a tag, and drops it.
    return Frame(owner, function or "<init>", parts.get("file", ""), line if line >= 0 else None)
