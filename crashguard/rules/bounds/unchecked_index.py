from collections.abc import Iterator
from itertools import pairwise

from crashguard.code.flow.use import Use
from crashguard.code.flow.value import PARAMETER
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule, Severity
from crashguard.rules.bounds.shared.answers import why_too_few
from crashguard.rules.bounds.shared.overruns import before_the_start, past_the_end
from crashguard.rules.shared import positions
from crashguard.rules.shared.accesses import LIST, Access, accesses, nodes_around
from crashguard.rules.shared.bounds import ZERO, base, given_for, identity, measured, size_of, term
from crashguard.rules.shared.containers import lineage, name_of_foreign, outside_source
from crashguard.rules.shared.positions import Absence, negative_indexings
from crashguard.rules.shared.shortness import is_unprotected, why_short
from crashguard.rules.shared.surroundings import neighbours
from crashguard.symbols import ARRAY

_BY_POSITION = (
    *("onBindViewHolder", "getView", "getDropDownView", "getItem", "getItemId", "getItemViewType", "createFragment"),
    *("getViewAt", "getPageTitle", "instantiateItem"),
)
_OF_SHOWN_ROWS = (  # the methods and listeners that a widget gives the position of a row which it shows
    *("onClick", "onItemClick", "onItemLongClick", "onItemSelected", "onChildClick", "onGroupClick", "onMove"),
    *("setItems", "setSingleChoiceItems", "setMultiChoiceItems", "setOnItemClickListener", "onSwiped"),
    *("setOnItemLongClickListener", "areItemsTheSame", "areContentsTheSame", "getChangePayload", "sort", "compare"),
)


def find(code: Code) -> Iterator[Claim]:
    seen = set()
    for use, absence in negative_indexings(code):
        seen.add((id(use.function), identity(use.receiver or use.result)))
        is_spinners = absence.use and absence.use.name == "getSelectedItemPosition"  # which selects a row by itself
        if absence.kind != positions.ROW and not is_spinners:
            yield use, *_about(absence)
    for access in accesses(code):
        key = id(access.use.function), identity(access.container)
        if key not in seen and (
            claim := past_the_end(access) or before_the_start(access) or _too_few(code, access) or _uncompared(access)
        ):
            seen.add(key)
            yield access.use, *claim
    yield from _destructured(code)


def _about(absence: Absence) -> tuple[str, Severity]:
    name = absence.use.name if absence.use else ""
    if absence.kind == positions.SEARCH and absence.use and (source := _unsure_input(absence.use)):
        return (
            f"The result of `{name}` is used as an index, and is -1 when it finds nothing, as `{source}` can make it",
            WARNING,
        )
    cause = f", which `{absence.cause.use.name}` gives it" if absence.cause and absence.cause.use else ""
    said = {
        positions.SEARCH: f"The result of `{name}` is used as an index, and is -1 when nothing is found",
        positions.SELECTION: f"The result of `{name}` is used as an index, and is -1 when there is none",
        positions.DEFAULT: f"The result of `{name}` is used as an index, and its default is -1",
        positions.RESULT: f"`{name}` is used as an index, and can return -1{cause}",
        positions.FIELD: f"`{name}` is used as an index, and can hold -1{cause}",
        positions.START: "The index is still -1 on one of the ways here",
    }
    return said[absence.kind], HINT


def _unsure_input(search: Use) -> str:
    """What the app has no say in: the text that is searched, or a value that an earlier version may have saved."""
    if search.receiver and (source := outside_source(search, search.receiver)):
        return source
    for sought in search.arguments[:1]:
        if source := outside_source(search, sought):
            return source
    return ""


def _too_few(code: Code, access: Access) -> tuple[str, Severity] | None:
    """The first and the last element are `unchecked-first`'s."""
    name, offset = term(access.index)
    is_from_end = name == size_of(access.container)
    needed = -offset if is_from_end else offset + access.room if name == ZERO else 0
    if needed <= access.room:
        return None
    reason = why_too_few(code.context, access.use, access.container, needed)
    is_cut = access.use.name == "substring" and (is_from_end or access.index is not access.use.arguments[0])
    if not reason and (is_cut or access.use.is_on(LIST)) and (name := name_of_foreign(access.container)):
        reason = f"nothing shows that `{name}` is that long", WARNING if is_cut and _is_abridged(access.use) else HINT
    if not reason:
        return None
    detail = f"The length must be at least `{needed}`, and {reason[0]}"
    return (detail, reason[1]) if is_unprotected(access.use, access.container) else None


def _is_abridged(cut: Use) -> bool:
    """Dots after it show that the text is of any length."""
    values = (part for use in neighbours(cut) for each in use.inputs for part in each.ingredients())
    joined = (pairwise(value.operands) for value in values if value.form in ("+", "template"))
    return any(one.origin is cut and other.constant in ("...", "…") for pairs in joined for one, other in pairs)


def _uncompared(access: Access) -> tuple[str, Severity] | None:
    use, container, index = access.use, access.container, base(access.index)
    is_given = index.form in (PARAMETER, "-") or bool(index.origin and not measured(index))
    if not is_given or container.type_name == ARRAY or index.constant is not None or use.name in ("add", "addAll"):
        return None
    if not (name := name_of_foreign(container)) or (not access.room and use.name != "substring"):
        return None
    sources = set(map(identity, lineage(container)))
    if any(identity(part) in sources for given in (index, *given_for(use, index)) for part in given.ingredients()):
        return None
    scope = next((scope for scope in use.scope if index in scope.parameters), None)
    if (
        (scope and (scope.inline or scope.name in _OF_SHOWN_ROWS))
        or (index.origin and index.origin.name == "getSelectedItemPosition")
        or not is_unprotected(use, container)
    ):
        return None
    if scope and scope.member and scope.member.name in _BY_POSITION:
        return _beyond_count(access, scope.member.owner, name)
    return f"Nothing compares the index with the size of `{name}`, which is settled elsewhere", HINT


def _beyond_count(access: Access, adapter: str, name: str) -> tuple[str, Severity] | None:
    """An adapter is asked for every position below its count."""
    use, field = access.use, access.container.origin and access.container.origin.member
    members = (each for method in ("getItemCount", "getCount") for each in use.file.program.members(adapter, method))
    count = next((use.file.analysis.result_of(member) for member in members if member.key), None)
    if count is None or use.name == "getItem":
        return None
    if not any(part.origin and part.origin.member is field for part in count.ingredients()):
        return f"The adapter's count does not come from `{name}`", HINT
    is_more = measured(base(count)) and term(count)[1] + term(access.index)[1] > 0
    is_told_apart = any(condition.type_name == "boolean" for condition in use.conditions())
    return (f"The adapter's count is above the size of `{name}`", WARNING) if is_more and not is_told_apart else None


def _destructured(code: Code) -> Iterator[Claim]:
    for split in code.named("split") if code.is_kotlin else ():
        for node in nodes_around(split) if not split.result.uses else ():
            needed = (
                len(node.variable.parts) if type(node) is t.Local and node.value and node.value.at is split.at else 0
            )
            if needed and (reason := why_short(split, split.result, needed)) and is_unprotected(split, split.result):
                yield split, f"The length must be at least `{needed}`, and {reason[0]}", reason[1]


RULE = Rule(
    name="unchecked-index",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="An index can lie outside its list, array or text: it is -1 after a search that found nothing, a test lets "
    "it reach the size, or it is a constant and the list comes from a split, a filter or the system.",
    cure="Check the index against 0 and the size first.",
    in_code=find,
)
