"""Whether a folder that is listed may well be missing or unreadable."""

from crashguard.code.flow.use import READ, Use
from crashguard.code.flow.value import ELEMENT, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Severity
from crashguard.rules.nulls.shared.passed_on import may_be_given
from crashguard.rules.shared.surroundings import has_tested, method_name

_OWN = ("getFilesDir", "getCacheDir", "getDir", "getNoBackupFilesDir", "getParentFile")
_MAKING = ("mkdirs", "mkdir")
_CHOOSING = ("onItemClick", "onListItemClick")


def tier_of_listing(code: Code, folder: Value, use: Use) -> Severity:
    is_likely = _may_be_missing(folder, use) or (
        not _is_there(folder, use) and may_be_given(code, folder, use, _may_be_missing)
    )
    return WARNING if is_likely else HINT


def _is_there(folder: Value, use: Use) -> bool:
    return has_tested(use, "isDirectory", "exists", "isFile", "canRead") or any(
        each.name in _MAKING for each in folder.uses
    )


def _may_be_missing(folder: Value, use: Use) -> bool:
    """One that is named on the spot may not have been made yet. One that the app keeps or hands out mostly has."""
    source = folder.origin
    if source is None or _is_there(folder, use):
        return False
    if source.name == CONSTRUCTOR or not source.member:
        is_recalled = len(source.arguments) == 1 and _is_kept(source.arguments[0])
        return not is_recalled and not any(use.file.uses_named(name) for name in _MAKING)
    if source.member.key:  # a picker lets the user enter any folder
        return source.kind == READ and any(method_name(each) in _CHOOSING for each in use.file.writes(source.member))
    return source.name not in _OWN


def _is_kept(path: Value) -> bool:
    """In a list or an object, as the path of a folder that was found."""
    read = path.origin
    is_field = read and read.member and read.member.key and (read.kind == READ or not read.is_on_this)
    return path.form == ELEMENT or bool(is_field and read and read.member and "static" not in read.member.modifiers)
