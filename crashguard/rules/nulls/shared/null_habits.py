"""What the null checks in the app's other files say about one of its fields or functions."""

from crashguard.code.flow.use import CALL, READ, Use
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.nulls.shared.null_beliefs import Belief, belief_in, may_be_checked, spellings
from crashguard.rules.nulls.shared.null_results import DECLARED, why_null
from crashguard.rules.nulls.shared.platform_results import null_when
from crashguard.rules.shared.dereferences import roots
from crashguard.rules.shared.surroundings import method_name
from crashguard.symbols import Member

INJECTED = ("Inject", "Bind", "BindView", "InjectView")
_MAX_FILES = 40
_MIN_CHECKS = 2


def habit_of(code: Code, source: Use) -> Belief | None:
    """The app's checks of what the use reads or calls, if it is checked elsewhere at least as often as not.

    It may search the app, so ask it last.
    """
    member = source.member
    if not member or not member.key or source.rivals or "private" in member.modifiers:
        return None
    known, name = _known(code.context), (member.owner, member.name, member.parameters)
    if not _is_open(code, member):
        return None
    if name not in known:
        known[name] = _count(code.context, source)
    habit = known[name]
    return habit if habit and any(path != code.path for path, _ in habit.checks) else None


def tell(habit: Belief) -> str:
    return f"`{len(habit.checks)}` other functions check it for null (`{habit.places}`)"


@remembered
def _known(context: Context) -> dict[object, Belief | None]:
    return {}


def _count(context: Context, source: Use) -> Belief | None:
    """The files whose words show a check come first, so that the others are parsed only while it can matter."""
    app = context.app
    paths = app.naming(spellings(source.name), _MAX_FILES)
    checking = [path for path in paths if may_be_checked(app.source(path), source.name)]
    beliefs = [belief_in(Code(context, path, set()), source, _MAX_FILES) for path in checking]
    checks = [place for belief in beliefs for place in belief.checks]
    trusts, most = sum(belief.trusts for belief in beliefs), len(checks) + 1  # the use in question is one of them
    if len(checks) < _MIN_CHECKS:
        return None
    for path in paths:
        if trusts <= most and path not in checking:
            trusts += belief_in(Code(context, path, set()), source, most - trusts).trusts
    return Belief(checks, trusts) if trusts <= most else None


@remembered
def _is_open(code: Code, member: Member) -> bool:
    """Whether its own declaration leaves room for null, which few do. Only then is the app searched."""
    if reason := why_null(code, member):
        return reason.kind != DECLARED or not code.is_kotlin  # there, the compiler demands every check
    home, analysis = code.program.file_of(member), code.flow.analysis
    if not home or home.is_kotlin or not member.type or member.type.nullable is False:
        return False
    if member.parameters is None:
        return _starts_as_null(code, member)
    if (result := analysis.result_of(member)) is None:
        return True  # it is abstract
    for root, _ in roots(result, None):
        if (use := root.origin) and use.member:
            if use.member.key and use.kind == READ:
                if _starts_as_null(code, use.member):
                    return True
            elif use.kind == CALL and (use.member.key or null_when(use)):
                return True
    return False


def _starts_as_null(code: Code, field: Member) -> bool:
    home, analysis = code.program.file_of(field), code.flow.analysis
    if not home or "final" in field.modifiers or any(each.name in INJECTED for each in field.annotations):
        return False
    first = analysis.result_of(field)
    writes = analysis.file(home.path).writes(field) if first is None or first.null else None
    return writes is not None and not any(method_name(write).startswith("<") for write in writes)
