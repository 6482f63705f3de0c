"""How a field comes by its value, apart from the assignments in its own class."""

from itertools import pairwise

from crashguard.code.flow.use import CALL, WRITE, Use
from crashguard.code.flow.value import CLASS, Value
from crashguard.code.syntax import tree as t
from crashguard.findings.changed_code import Code
from crashguard.findings.context import remembered
from crashguard.rules.shared import stages
from crashguard.rules.shared.life import UNKNOWN, Life, Moment
from crashguard.rules.shared.lifecycle import ACTIVITY, FRAGMENTS
from crashguard.symbols import PRIMITIVES, Member

LATE, NULLABLE, VALUED, INJECTED = "late", "nullable", "valued", "injected"
HILT = ("AndroidEntryPoint", "HiltAndroidApp")
_INERT = frozenset(
    ["Nullable", "NonNull", "NotNull", "Nonnull", "JvmField", "Volatile", "VisibleForTesting", "Suppress", "JvmStatic"]
)
_MAX_USERS = 25


def manner_of(code: Code, field: Member) -> str:
    """Empty where it is never unset, or where a library may set it."""
    known = _manners(code)
    if field.key not in known:
        known[field.key] = _manner(code, field)
    return known[field.key]


@remembered
def _manners(code: Code) -> dict[int, str]:
    return {}


def _manner(code: Code, field: Member) -> str:
    modifiers = field.modifiers
    if not modifiers.isdisjoint(("static", "computed", "component", "abstract", "const", "open", "override")):
        return ""
    marks = {each.name.rpartition(".")[2] for each in field.annotations}
    if "Inject" in marks:
        return INJECTED
    if not marks <= _INERT or (field.type and field.type.name in PRIMITIVES and "delegated" not in modifiers):
        return ""
    if "lateinit" in modifiers:
        return LATE
    if code.program.file_of(field) is not code.flow.names or not (definition := code.program.definition(field)):
        return ""
    body = definition.body
    if body is None or (isinstance(body, t.Literal) and not body.type):
        return NULLABLE
    if isinstance(body, t.Call) and body.form == "delegate" and isinstance(body.receiver, t.Call):
        return LATE if body.receiver.name == "notNull" else VALUED
    return "" if isinstance(body, t.Literal) else VALUED


def backing_of(code: Code, getter: Member) -> Member | None:
    """The field of a property such as `val binding get() = _binding!!`."""
    if "computed" not in getter.modifiers or code.program.file_of(getter) is not code.flow.names:
        return None
    body = definition.body if (definition := code.program.definition(getter)) else None
    if isinstance(body, t.Operation) and body.operator == "!!":
        body = body.operands[0]
    elif isinstance(body, t.Call) and body.name in ("requireNotNull", "checkNotNull") and body.arguments:
        body = body.arguments[0]
    else:
        return None
    fields = code.program.declared(getter.owner, body.name) if isinstance(body, t.Name) else ()
    return next((each for each in fields if each.parameters is None and manner_of(code, each) == NULLABLE), None)


def is_marked(life: Life, *annotations: str) -> bool:
    """Whether the class or one of its bases has one of them."""
    classes = filter(None, map(life.program.find_class, life.lineage))
    return any(each.name.rpartition(".")[2] in annotations for known in classes for each in known.annotations)


def injecting_calls(life: Life) -> list[Use]:
    """`inject` is the method of Dagger's AndroidInjector, and what components call theirs."""
    return [use for name in ("inject", "injectMembers") for use in life.uses_named(name) if use.kind == CALL]


def injections(life: Life) -> list[Moment]:
    """When the members that have @Inject are set."""
    program = life.program
    if calls := injecting_calls(life):
        found = [moment for call in calls for moment in life.moments(call)]
        # Those of a base class may be one of several ways to inject.
        return [each if each.path[-1].file is life.flow else _on_entry(each) for each in found]
    is_generated = is_marked(life, *HILT) or any(name.startswith("dagger.") for name in program.ancestors(life.owner))
    method = "onAttach" if program.is_a(life.owner, *FRAGMENTS) else "onCreate"
    if program.is_a(life.owner, stages.VIEW, stages.RECEIVER) and is_generated:
        return [Moment(stages.CONSTRUCTION, (-len(life.lineage),), ())]
    if is_generated and program.is_a(life.owner, ACTIVITY, stages.SERVICE, stages.APPLICATION, *FRAGMENTS):
        supers = [use for use in life.flow.uses_named(method) if use.is_on_this and use.scope.owner == life.owner]
        if (stage := stages.stage_of(program, life.owner, method)) and not supers:
            return [Moment(stage, (), ())]
        return [moment for use in supers for moment in life.moments(use)]
    if program.is_a(life.owner, stages.VIEW) or not program.is_known(life.owner):
        return [Moment(stages.CONSTRUCTION, (-len(life.lineage),), (), UNKNOWN)]
    return [Moment(stages.Stage("injection", stages.BUILT + 1, stages.BUILT), (), ())]


def _on_entry(moment: Moment) -> Moment:
    return moment._replace(stage=moment.stage._replace(rank=min(moment.stage.rank, stages.CREATED) - 1), path=())


def is_new(value: Value | None) -> bool:
    """Whether a constructor has just made it, or a static function of its own class."""
    made = value.origin if value else None
    if not value or not made or made.kind != CALL or not made.member:
        return False
    is_factory = made.receiver is not None and made.receiver.form == CLASS and made.receiver.name == value.type_name
    return made.name == t.CONSTRUCTOR or (is_factory and bool(made.member.key))


@remembered
def is_only_called_on_new(code: Code, method: Member) -> bool:
    """Whether other files call it, and only on what they have just made."""
    paths = [path for path in naming(code, method.owner) if method.name in code.context.app.source(path).text]
    uses = [use for path in paths[:_MAX_USERS] for use in code.flow.analysis.file(path).uses_named(method.name)]
    calls = [use for use in uses if not use.member or use.member.owner == method.owner]
    return bool(calls) and all(is_new(use.receiver) for use in calls)


def may_be_set_unnamed(code: Code, field: Member) -> bool:
    """By code that could not be read, or by a file that does not name the class, as with a binding."""
    starts = (line[:3] for line in code.context.app.source(code.path).tokens if len(line) > 2)
    if any(name == field.name and sign == "=" and value != "null" for name, sign, value in starts):
        return True
    if "private" in field.modifiers:
        return False
    words = [f"{field.name} =", f"set{field.name[:1].upper()}{field.name[1:]}("]
    paths = (path for path in code.context.app.users(words) if path != code.path)
    lines = (line for path in paths for line in code.context.app.source(path).tokens)
    return any(pair == (".", field.name) or f"{pair[1]}(" == words[1] for line in lines for pair in pairwise(line))


def set_elsewhere(code: Code, field: Member) -> list[Use] | None:
    """The assignments in other files. None if they cannot all be found."""
    home = code.program.file_of(field)
    if "private" in field.modifiers or not home:
        return []
    return _set_elsewhere(code, field.owner, field.name)


@remembered
def naming(code: Code, owner: str) -> list[str]:
    return [path for path in code.context.app.users([owner.rpartition(".")[2]]) if path != code.path]


@remembered
def _set_elsewhere(code: Code, owner: str, name: str) -> list[Use] | None:
    app, setter = code.context.app, f"set{name[:1].upper()}{name[1:]}"
    paths = [path for path in naming(code, owner) if name in (text := app.source(path).text) or setter in text]
    known = code.program.find_class(owner)
    if len(paths) > _MAX_USERS or not known or not known.modifiers.isdisjoint(("abstract", "open", "sealed")):
        return None
    if code.is_kotlin and any(path.endswith(".java") and setter in app.source(path).text for path in paths):
        return None
    found: list[Use] = []
    for path in paths:
        may_assign = any((name, "=") in pairwise(line) for line in app.source(path).tokens if name in line)
        for use in code.flow.analysis.file(path).uses_named(name) if may_assign else ():
            if use.kind == WRITE and (not use.member or use.member.owner == owner) and not use.arguments[0].null:
                found.append(use)
    return found
