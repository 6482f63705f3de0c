"""A LiveData or a state flow whose value is read before anything can have given it one."""

from crashguard.code.flow.use import CALL, Use
from crashguard.code.flow.value import Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.rules.shared.branching import deciding
from crashguard.rules.shared.surroundings import method_name, running_scope
from crashguard.symbols import Member

HOLDERS = ("androidx.lifecycle.LiveData", "kotlinx.coroutines.flow.StateFlow")
_MAKERS = ("MutableLiveData", "MutableStateFlow")
_VIEWS = ("asStateFlow",)
_READS = ("getValue", "value", "observe", "collect", "collectLatest", *_VIEWS)
_CREATION = ("<init>", "<block>", "onCreate", "onCreateView", "onViewCreated")


def why_empty(read: Use) -> str:
    """For a read of its value; empty where it may have one."""
    field = _private_holder(read.receiver)
    home = field and read.file.program.file_of(field)
    if not field or not home or any(deciding(read)):
        return ""
    reads = read.file.analysis.file(home.path).callers(field)
    inner = [each for each in reads if each.function and each.function.parameters is not None]
    if any(not each.result.uses for each in inner):
        return ""  # it is returned, or stored under another name
    writes = [use for each in reads for use in each.result.uses if use.name not in _READS]
    if read.file.path == home.path and all(_follows(write, read) for write in writes):
        return "and nothing sets it before"
    is_late = all(not running_scope(write).member and _may_wait(write) for write in writes)
    is_held = read.is_in("androidx.lifecycle.ViewModel") or read.file.path != home.path
    return "which is only set later" if is_late and is_held and method_name(read) in _CREATION[2:] else ""


def _private_holder(value: Value | None) -> Member | None:
    """The field behind it, if that starts without a value and only its own file can set one."""
    for _ in range(3):
        use = value and value.origin
        if use and use.name in _VIEWS and use.receiver:
            use = use.receiver.origin
        if not use or not use.member or not use.member.key:
            return None
        field, value = use.member, use.file.analysis.result_of(use.member)
        if value and (made := value.origin) and made.kind == CALL and made.title in _MAKERS:
            is_empty = all(each.null for each in made.arguments) and (made.arguments or made.name == CONSTRUCTOR)
            is_kept = not any(each.order > made.order for each in value.uses if each.name in ("apply", "also"))
            return field if is_empty and is_kept and "private" in field.modifiers else None
    return None


def _follows(write: Use, read: Use) -> bool:
    return running_scope(write) is running_scope(read) and write.order > read.order


def _may_wait(write: Use) -> bool:
    """A coroutine that has not yet called anything runs at once."""
    return write.name == "postValue" or any(each.origin and each.origin.kind == CALL for each in write.arguments)
