"""Why a number that must be positive may be 0."""

from crashguard.code.flow.base import DIVIDE
from crashguard.code.flow.use import READ, Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.code.syntax.tree import CONSTRUCTOR
from crashguard.findings.rule import HINT, WARNING
from crashguard.rules.shared.bounds import identity, is_asked, measured, range_of, size_of, whole_number
from crashguard.rules.shared.containers import lineage, name_of_foreign, outside_source, written_size
from crashguard.rules.shared.shortness import Reason, is_unprotected, why_short
from crashguard.rules.shared.surroundings import entries, method_name, neighbours
from crashguard.symbols import ARRAY

_INTEGERS = ("int", "long", "java.lang.Integer", "java.lang.Long")
_CONVERSIONS = ("toInt", "toLong", "toFloat", "toDouble", "intValue")
_EXTENTS = ("getWidth", "getHeight", "getMeasuredWidth", "getMeasuredHeight")
_BEFORE_LAYOUT = ("onCreate", "onCreateView", "onViewCreated", "onActivityCreated", "onFinishInflate", CONSTRUCTOR)
_AFTER_LAYOUT = ("onDraw", "dispatchDraw", "draw", "onTouch", "onTouchEvent", "onClick", "onGlobalLayout", "onLayout")
_CLOCKS = ("currentTimeMillis", "elapsedRealtime", "uptimeMillis")
_PLAYERS = ("android.media.MediaPlayer", "android.widget.MediaController.MediaPlayerControl")


def is_whole(number: Value) -> bool:
    return number.type_name in _INTEGERS


def unconverted(number: Value) -> Value:
    while (
        (use := number.origin)
        and use.name in _CONVERSIONS
        and use.receiver
        and use.receiver.type_name != "java.lang.String"
    ):
        number = use.receiver
    return number


def why_zero(use: Use, given: Value) -> Reason | None:
    """Unless something tests for it. The reason is a clause that names the number."""
    number = unconverted(given)
    if whole_number(number) is not None:
        return ("the number is 0", WARNING) if number.constant == 0 else None
    if container := measured(number):
        return why_empty(use, container)
    reason = _by_origin(use, number)
    return reason if reason and not is_asked(use, [given, number, *number.operands]) else None


def why_empty(use: Use, container: Value) -> Reason | None:
    if container.constant is not None or written_size(container) is not None or _is_within_loop_over(use, container):
        return None
    made = container.defined.origin
    if made and made.name in ("values", "entries", "getStringArray", "getIntArray", "obtainTypedArray", "split"):
        return None
    if not is_unprotected(use, container):
        return None
    if reason := why_short(use, container, 1):
        return f"the size can be 0: {reason[0]}", reason[1]
    name = name_of_foreign(container) if container.type_name != ARRAY else ""
    return (f"the size is 0 when `{name}` is empty", HINT) if name else None


def _is_within_loop_over(use: Use, container: Value) -> bool:
    keys = set(map(identity, lineage(container)))
    for scope in use.scope:
        sources = [scope.value] if scope.kind == "loop" else [call.receiver for call in scope.calls]
        for source in filter(None, sources):
            ends = range_of(source)
            if not keys.isdisjoint(map(identity, lineage(source))) or (ends and ends[1][0] == size_of(container)):
                return True
    return False


def _by_origin(use: Use, number: Value) -> Reason | None:
    made = number.origin
    if number.form == "/" and is_whole(number):
        return "the number is a quotient of whole numbers, which is rounded down to 0", HINT
    if number.form == "-" and any(each.origin and each.origin.name in _CLOCKS for each in number.operands[:1]):
        return "no time may have passed between the two readings of the clock", HINT
    if number.form in (EITHER, "?:"):
        is_default = any(each.form == "literal" and each.constant == 0 for each in number.operands)
        return ("the number is 0 on one of the ways here", HINT) if is_default else None
    if any(number in scope.parameters[:2] and scope.name == "onSizeChanged" for scope in use.scope):
        return "a view can be laid out with a size of 0", HINT
    if not made or not made.member:
        return None
    if made.name in _EXTENTS and made.is_on("android.view.View"):
        return _of_view(made)
    if made.name == "getDuration" and made.is_on(*_PLAYERS):
        return "`getDuration` is 0 for a stream, or until the media is prepared", HINT
    if (
        made.name in ("getIntrinsicWidth", "getIntrinsicHeight")
        and made.receiver
        and made.receiver.type_name.endswith(".Drawable")
    ):
        return f"`{made.name}` is not positive for a drawable without a size, such as a colour", HINT
    if made.name in ("parseInt", "parseLong", "toInt", "toLong", "valueOf") and not made.member.key:
        source = outside_source(use, made.inputs[-1])
        return (f"the number is read from the text of `{source}`, which can be 0", WARNING) if source else None
    if made.name in ("getInt", "getLong", "getIntExtra", "getLongExtra") and len(made.arguments) == 2:
        is_stored = made.is_on("android.content.SharedPreferences", "android.content.Intent", "android.os.BaseBundle")
        return (
            (f"the default of `{made.name}` is 0", WARNING) if is_stored and made.arguments[1].constant == 0 else None
        )
    return _of_field(made) if made.kind == READ and made.is_on_this and use.kind == DIVIDE else None


def _of_view(extent: Use) -> Reason | None:
    if any(each.name in ("measure", "layout") and each.order < extent.order for each in neighbours(extent)):
        return None
    ways = list(entries(extent))
    early = next((name for way in ways if (name := method_name(way)) in _BEFORE_LAYOUT), None)
    if early and (early != CONSTRUCTOR or extent.is_on_this):
        return f"`{extent.name}` is 0 in `{early.strip('<>')}`, before the view is laid out", WARNING
    is_late = any(method_name(way) in ("", *_AFTER_LAYOUT) for way in ways)
    return None if is_late else (f"`{extent.name}` is 0 until the view is laid out", HINT)


def _of_field(read: Use) -> Reason | None:
    field = read.member
    if not field or "final" in field.modifiers or read.file.program.file_of(field) is not read.file.names:
        return None
    start = read.file.analysis.result_of(field)
    if (start.constant != 0 if start else read.file.is_kotlin) or not is_whole(read.result):
        return None
    is_set_at_once = any(method_name(write).startswith("<") for write in read.file.writes(field))
    return None if is_set_at_once else (f"`{field.name}` starts as 0", HINT)
