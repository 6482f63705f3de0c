from collections.abc import Iterator

from crashguard.code.flow.value import ELEMENT
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.bounds.shared.loops import leaves
from crashguard.rules.shared.accesses import ADAPTERS, GROWTH, Access, accesses, done_to, is_handled
from crashguard.rules.shared.bounds import SIZES, base, is_asked, measured, range_of, size_of
from crashguard.rules.shared.lifecycle import is_listener
from crashguard.rules.shared.positions import is_indexed_by

_POSITION_AT = {"onBindViewHolder": 1, "getView": 0}
_DIFFING = "androidx.recyclerview.widget.ListAdapter"


def find(code: Code) -> Iterator[Claim]:
    yield from _from_binding(code)
    for access in accesses(code):
        if access.use.name in ("remove", "removeAt") and _shrinks_under_its_loop(access):
            yield access.use, "The loop's end was fixed before this removal shortened the list"
        elif _is_saved(access):
            yield access.use, "The index was saved in the preferences, and the list may have shrunk since", HINT


def _is_saved(access: Access) -> bool:
    read = base(access.index).origin
    if not read or read.name != "getInt" or not read.is_on("android.content.SharedPreferences"):
        return False
    return not is_asked(access.use, [read.result]) and not is_handled(access.use)


def _from_binding(code: Code) -> Iterator[Claim]:
    for function in code.functions:
        member, parameters = function.scope.member, function.scope.parameters
        if not member or _POSITION_AT.get(member.name, len(parameters)) >= len(parameters):
            continue
        position, seen = parameters[_POSITION_AT[member.name]], set()
        for use in position.uses if code.program.is_a(member.owner, *ADAPTERS) else ():
            later = next((scope for scope in use.scope if is_listener(scope) or scope is use.callback), None)
            if later is None or later in seen or position not in use.arguments or is_handled(use):
                continue
            sizes = (value.origin for value in use.tested() if value.origin and later in value.origin.scope)
            if not is_indexed_by(use, position) or any(size.name in (*SIZES, "indices") for size in sizes):
                continue
            seen.add(later)
            said = f"`{position.name}` is the position from when the row was bound"
            if cause := _moves_rows(code, member.owner):
                yield use, f"{said}, and `{cause}` moves rows without binding them again", WARNING
            elif later is use.callback or not code.flow.uses_named("notifyDataSetChanged"):
                yield use, f"{said}, and the list may have shrunk since", HINT


def _moves_rows(code: Code, adapter: str) -> str:
    if code.program.is_a(adapter, _DIFFING):
        return "submitList"
    named = code.flow.uses_named
    rebinding = {use.function for name in ("notifyItemRangeChanged", "notifyDataSetChanged") for use in named(name)}
    moves = (
        use for name in ("notifyItemRemoved", "notifyItemRangeRemoved", "dispatchUpdatesTo") for use in named(name)
    )
    return next((use.name for use in moves if use.function not in rebinding), "")


def _shrinks_under_its_loop(access: Access) -> bool:
    use, index, size = access.use, access.index, size_of(access.container)
    loop = use.scope.nearest("loop")
    if not loop or leaves(use, loop) or is_handled(use) or any(done_to(access.container, use, GROWTH)):
        return False
    if index.form == ELEMENT:
        made, ends = index.operands[0].origin, range_of(index.operands[0])
        is_upwards = not made or made.name in ("until", "indices")
        return bool(ends and is_upwards and ends[1][0] == size) and not is_asked(use, [index])
    for test in use.conditions():
        ends_at = test.operands[::-1] if test.form == ">" else test.operands if test.form == "<" else ()
        if ends_at and ends_at[0].key == index.key and (read := ends_at[1].origin) and measured(ends_at[1]):
            return loop not in read.scope and read.receiver is not None and size_of(read.receiver) == size
    return False


RULE = Rule(
    name="stale-list-position",
    severity="warning",
    exception="IndexOutOfBoundsException",
    about="A list is indexed with a position from before it shrank: that of a row when it was bound, a saved one, or "
    "that of a loop which removes elements.",
    cure="Keep the item itself, or read the position anew and check it.",
    in_code=find,
)
