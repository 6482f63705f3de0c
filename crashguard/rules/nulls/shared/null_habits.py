"""What the null checks in the app's other files say about one of its fields or functions."""

from crashguard.code.flow.use import Use
from crashguard.code.syntax.tree import line_of
from crashguard.findings.changed_code import Code
from crashguard.findings.context import Context, remembered
from crashguard.rules.nulls.shared.null_beliefs import Belief, belief_in, may_be_checked, spellings
from crashguard.rules.nulls.shared.null_checks import is_contradicted
from crashguard.rules.nulls.shared.null_results import DECLARED, why_null
from crashguard.rules.nulls.shared.null_suspects import Suspect
from crashguard.rules.nulls.shared.platform_results import null_when
from crashguard.rules.shared.dereferences import roots
from crashguard.rules.shared.surroundings import method_name
from crashguard.symbols import Member

INJECTED = ("Inject", "Bind", "BindView", "InjectView")
_MAX_FILES = 40
_MIN_CHECKS = 2
_MAX_DEPTH = 2


def habit_of(code: Code, suspect: Suspect, is_wanted: bool = False) -> Belief | None:
    """The app's checks of the field or function behind it, if other functions check that at least as often as not.

    It may search the app, so ask it last. Unless it `is_wanted`, that is done only for what the change bears on.
    """
    source = suspect.root.origin
    if not source or not (member := source.member) or not member.key or "private" in member.modifiers:
        return None
    if not (is_wanted or _is_changed(code, source, suspect)) or not _is_open(code, member, 0):
        return None
    if source.is_on_this and not why_null(code, member):
        return None  # what an object inherits is set up by its base class
    if not suspect.throws() or is_contradicted(code, suspect):
        return None
    known, name = _known(code.context), (member.owner, member.name, member.parameters)
    if name not in known:
        known[name] = _count(code.context, source)
    habit = known[name]
    return habit if habit and any(path != code.path for path, _ in habit.checks) else None


def tell(habit: Belief) -> str:
    return f"`{len(habit.checks)}` other functions check it for null (`{habit.places}`)"


def _is_changed(code: Code, source: Use, suspect: Suspect) -> bool:
    """Its lines, or a null check before it in its function. Any other has the same answer before and after."""
    start, use = line_of(suspect.function.scope.at), suspect.use
    return any(
        source.line in lines or use.line in lines or (drops_check and start <= lines.stop and lines.start <= use.line)
        for lines, drops_check in _hunks(code)
    )


@remembered
def _hunks(code: Code) -> list[tuple[range, bool]]:
    context = code.context
    files = (file for file in context.change.code_files if context.side(file)[0] == code.path)
    return [
        (hunk.new if context.after else hunk.old, any("null" in file.before.tokens[line] for line in hunk.old))
        for file in files
        for hunk in file.hunks
    ]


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
def _is_open(code: Code, member: Member, depth: int) -> bool:
    """Whether its own declaration leaves room for null. Only then is the app searched."""
    if reason := why_null(code, member):
        return reason.kind != DECLARED or not code.is_kotlin  # there, the compiler demands every check
    home = code.program.file_of(member)
    if not home or home.is_kotlin or not member.type or member.type.nullable is False or depth > _MAX_DEPTH:
        return False
    if member.parameters is None:
        return _starts_as_null(code, member)
    result = code.flow.analysis.result_of(member)
    sources = (root.origin for root, _ in roots(result, None) if root.origin) if result else ()
    return any(
        _is_open(code, use.member, depth + 1) if use.member and use.member.key else null_when(use) for use in sources
    )


def _starts_as_null(code: Code, field: Member) -> bool:
    home, analysis = code.program.file_of(field), code.flow.analysis
    if not home or "final" in field.modifiers or any(each.name in INJECTED for each in field.annotations):
        return False
    first = analysis.result_of(field)
    writes = analysis.file(home.path).writes(field) if first is None or first.null else None
    return writes is not None and not any(method_name(write).startswith("<") for write in writes)
