"""Where a position comes from that is -1 when there is none, and where it is then used as an index."""

from collections.abc import Iterator

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.code.flow.value import EITHER, Value
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared.accesses import CONTAINERS, accesses, accesses_of, done_to, is_handled
from crashguard.rules.shared.bodies import body_of
from crashguard.rules.shared.bounds import Bounds, base, identity, is_asked, is_searched, term, whole_number
from crashguard.symbols import Member

SEARCH, ROW, SELECTION, DEFAULT = "search", "row", "selection", "default"
RESULT, FIELD, START = "result", "field", "start"
_RECYCLER = "androidx.recyclerview.widget"
_TABLE = (
    (
        SEARCH,
        " ".join(CONTAINERS),
        "indexOf lastIndexOf indexOfFirst indexOfLast indexOfAny binarySearch binarySearchBy",
    ),
    (SEARCH, "java.util.Arrays java.util.Collections android.text.TextUtils", "binarySearch indexOf lastIndexOf"),
    (SEARCH, "android.preference.ListPreference androidx.preference.ListPreference", "findIndexOfValue"),
    (SEARCH, "android.widget.ArrayAdapter", "getPosition"),
    (SEARCH, "android.view.ViewGroup", "indexOfChild"),
    (SEARCH, "android.util.SparseArray android.util.SparseIntArray", "indexOfKey indexOfValue"),
    (
        ROW,
        f"{_RECYCLER}.RecyclerView.ViewHolder",
        "getAdapterPosition getBindingAdapterPosition getAbsoluteAdapterPosition",
    ),
    (ROW, f"{_RECYCLER}.RecyclerView", "getChildAdapterPosition getChildPosition"),
    (
        SELECTION,
        "android.widget.AdapterView",
        "getCheckedItemPosition getSelectedItemPosition getPositionForView pointToPosition",
    ),
    (SELECTION, "com.google.android.material.tabs.TabLayout", "getSelectedTabPosition"),
    (SELECTION, f"{_RECYCLER}.LinearLayoutManager", "findFirstVisibleItemPosition findLastVisibleItemPosition"),
    (
        SELECTION,
        f"{_RECYCLER}.LinearLayoutManager",
        "findFirstCompletelyVisibleItemPosition findLastCompletelyVisibleItemPosition",
    ),
    (DEFAULT, "android.content.Intent android.os.BaseBundle android.content.SharedPreferences", "getIntExtra getInt"),
)
_SOURCES = {
    name: [(kind, tuple(owners.split())) for kind, owners, listed in _TABLE if name in listed.split()]
    for _, _, names in _TABLE
    for name in names.split()
}
_GIVEN_A_CHOICE = ("setSingleChoiceItems", "setOnPreferenceChangeListener", "onPreferenceChange", "onItemSelected")
_MAX_DEPTH = 2
_MAX_LINES = 60  # of a function that is followed


class Absence:
    """`use` gave the position; `cause` is the call, within the app's own function or field, that gave it -1."""

    def __init__(self, kind: str, use: Use | None, cause: Absence | None = None) -> None:
        self.kind, self.use, self.cause = kind, use, cause


def absence_of(position: Value, depth: int = 0) -> Absence | None:
    if position.form in (EITHER, "?:"):
        ways = position.operands[1:] if position.form == "?:" else position.alternatives()
        return Absence(START, None) if any(whole_number(each) == -1 for each in ways) else None
    use = position.origin
    if not use or not use.member:
        return None
    for kind, owners in _SOURCES.get(use.name, ()) if not use.member.key else ():
        if use.is_on(*owners) and (kind != DEFAULT or (use.arguments and whole_number(use.arguments[-1]) == -1)):
            return Absence(kind, use)
    if not use.member.key or position.type_name != "int" or depth >= _MAX_DEPTH:
        return None
    if use.kind == CALL or "computed" in use.member.modifiers:
        return _of_result(use, use.member, depth)
    return _of_field(use, use.member, depth) if use.kind == READ else None


def _parameters_of(use: Use, member: Member) -> tuple[Value, ...]:
    """As the app's function sees them. For an interface's method, that is the one that the file overrides it with."""
    program = use.file.program
    if "abstract" in member.modifiers:
        own = enumerate(use.file.syntax.all_definitions)
        members = (
            (index, program.member_at(use.file.names, index))
            for index, (_, d) in own
            if d.member.name == member.name and d.body
        )
        return next(
            (use.file.function(i).scope.parameters for i, m in members if program.is_a(m.owner, member.owner)), ()
        )
    definition = program.definition(member)
    function = body_of(use.file.analysis, member) if definition and len(definition.lines) <= _MAX_LINES else None
    return function.scope.parameters if function else ()


def _of_result(call: Use, member: Member, depth: int) -> Absence | None:
    result = call.file.analysis.result_of(member) if "abstract" not in member.modifiers else None
    if result and result.form == EITHER and any(whole_number(each) == -1 for each in result.alternatives()):
        return Absence(RESULT, call)
    cause = result and absence_of(result, depth + 1)
    return Absence(RESULT, call, cause) if cause else None


def _of_field(read: Use, field: Member, depth: int) -> Absence | None:
    if read.file.program.file_of(field) is not read.file.names or field.value is not None:
        return None
    start = read.file.analysis.result_of(field)
    given = [*filter(None, [start]), *(write.arguments[0] for write in read.file.writes(field))]
    cause = next(filter(None, (absence_of(each, depth + 1) for each in given)), None)
    may_be_unset = "final" not in field.modifiers and any(whole_number(each) == -1 for each in given)
    return Absence(FIELD, read, cause) if cause or may_be_unset else None


def may_be_negative(use: Use, index: Value) -> bool:
    """Whether nothing keeps an index that stems from -1 away from the use."""
    position = base(index)
    if term(index)[1] > 0 or is_handled(use):
        return False
    if not is_asked(use, [position, *position.alternatives()]):
        return True
    bounds, number = Bounds(use), term(position)
    has_ceiling = bounds.is_below_a_size(number)
    return has_ceiling and identity(position) not in bounds.obscure and bounds.allows(number, -1)


def is_indexed_by(call: Use, argument: Value, depth: int = 0) -> bool:
    """Whether the call takes it as an index, itself or unchecked within the app's own function."""
    member = call.member
    if any(access.index is argument for access in accesses_of(call)):
        return True
    if not member or not member.key or call.kind != CALL or not call.parameters or depth >= _MAX_DEPTH:
        return False
    name = call.parameters[call.arguments.index(argument)].name
    pairs = zip(member.parameters or (), _parameters_of(call, member), strict=False)
    for parameter in (value for declared, value in pairs if declared.name == name):
        uses = (use for use in parameter.uses if parameter in use.arguments and not use.callback)
        if any(is_indexed_by(use, parameter, depth + 1) and may_be_negative(use, parameter) for use in uses):
            return True
    return False


def _is_known_present(use: Use, absence: Absence) -> bool:
    search = absence.use
    if any(scope.name in _GIVEN_A_CHOICE for scope in use.scope) and absence.kind in (SEARCH, SELECTION):
        return True
    if not search or absence.kind not in (SEARCH, RESULT, DEFAULT) or is_asked(use, [search.result]):
        return False
    searched = [each for each in search.inputs if each.form not in ("this", "class name") and each.constant is None]
    searched += [
        each.origin.receiver
        for each in searched
        if each.origin and each.origin.receiver and each.origin.is_on(*CONTAINERS)
    ]
    is_added = search.receiver and any(each.order < search.order for each in done_to(search.receiver, use, ("add",)))
    return bool(is_added) or is_searched(use, searched)


@remembered
def negative_indexings(code: Code) -> list[tuple[Use, Absence]]:
    """The first use of each such position as an index, also by way of one of the app's functions."""
    found: dict[tuple[int, str], tuple[Use, Absence]] = {}
    for use, index, absence in sorted(_candidates(code), key=lambda each: each[0].order):
        key = id(use.function), identity(base(index))
        if key not in found and may_be_negative(use, index) and not _is_known_present(use, absence):
            found[key] = use, absence
    return list(found.values())


def _candidates(code: Code) -> Iterator[tuple[Use, Value, Absence]]:
    for access in accesses(code):
        if absence := absence_of(base(access.index)):
            yield access.use, access.index, absence
    for call in code.named(*_SOURCES):
        takers = [use for use in call.result.uses if call.result in use.arguments and use.member and use.member.key]
        if takers and (absence := absence_of(call.result)):
            yield from ((use, call.result, absence) for use in takers if is_indexed_by(use, call.result))
