"""Choosing among the functions of one name."""

from collections.abc import Sequence
from typing import NamedTuple

from crashguard.code.names.generics import BOXES, UNBOXED
from crashguard.code.names.program import Program
from crashguard.facts.rows import OTHERS
from crashguard.symbols import ARRAY, EXTENSION, FUNCTION, Member, Parameter, Type

_WIDER = ("byte", "short", "char", "int", "long", "float", "double")
_FUNCTIONS = (FUNCTION, EXTENSION)
_MISFIT = -1000
_REFUSES_NULL = 5  # no misfit, since the flow may have missed a test
_ANY = "java.lang.Object"


class Choice(NamedTuple):
    member: Member
    parameters: Sequence[Parameter]  # the one that takes each argument
    rivals: Sequence[Member] = ()  # others that fit as well, as far as the arguments' types are known


def choose(
    program: Program,
    candidates: Sequence[Member],
    arguments: Sequence[Type | None],
    labels: Sequence[str] = (),
    trailing: bool = False,
    receiver: Type | None = None,
) -> Choice | None:
    """An extension counts only if it fits `receiver`. Of equals, the oldest and then the nearest is taken."""
    best: list[Choice] = []
    highest = _MISFIT // 2
    for member in candidates:
        score, declared = 0, member.parameters
        if declared is None or (not labels and len(declared) < len(arguments) and not _is_variadic(declared)):
            continue
        if member.receiver:
            score = 10 * receiver_fit(program, member, receiver) if receiver else _MISFIT
        if score < 0 or (parameters := _assign(declared, len(arguments), labels, trailing)) is None:
            continue
        for parameter, argument in zip(parameters, arguments, strict=True):
            if argument:
                score += _fit(program, parameter, argument)
                if argument.nullable and parameter.type.nullable is False and _is_class(parameter.type.name):
                    score -= _REFUSES_NULL
        score = 2 * score - (len(declared) != len(arguments) or _is_variadic(parameters))
        if score > highest:
            best, highest = [Choice(member, parameters)], score
        elif score == highest and not any(_overrides(choice.member, member) for choice in best):
            best.append(Choice(member, parameters))
    if len(best) < 2:
        return best[0] if best else None
    best.sort(key=lambda choice: choice.member.since)
    return best[0]._replace(rivals=[choice.member for choice in best[1:]])


def _is_variadic(parameters: Sequence[Parameter]) -> bool:
    return True in [parameter.variadic for parameter in parameters]


def _overrides(nearer: Member, other: Member) -> bool:
    pairs = zip(nearer.parameters or (), other.parameters or (), strict=False)
    same = all(a.type.name == b.type.name or not (_is_class(b.type.name) or b.type.name[0] == "?") for a, b in pairs)
    return same and nearer.owner != other.owner


def _is_class(name: str) -> bool:
    """Not a type variable, nor unknown."""
    return name in BOXES or ("." in name and name[:1] != "?")


def _assign(
    declared: Sequence[Parameter], count: int, labels: Sequence[str], trailing: bool
) -> Sequence[Parameter] | None:
    if len(declared) == count and not labels and not _is_variadic(declared[:-1] or declared):
        return declared
    taken: list[Parameter] = []
    position, names = 0, [parameter.name for parameter in declared] if labels else []
    for index in range(count):
        if labels and labels[index]:
            position = next((names.index(name) for name in (labels[index], OTHERS) if name in names), len(declared))
        elif trailing and index == count - 1 and position < len(declared):
            position = len(declared) - 1
        if position >= len(declared):
            return None
        taken.append(declared[position])
        position += not declared[position].variadic
    return taken if all(p.optional or p.variadic or p in taken for p in declared) else None


def receiver_fit(program: Program, extension: Member, receiver: Type) -> int:
    """Higher the more closely the extension's receiver fits, and negative if it does not."""
    wanted = extension.receiver or Type(_ANY)
    name, actual = UNBOXED.get(wanted.name, wanted.name), UNBOXED.get(receiver.name, receiver.name)
    for variable in extension.type_parameters:
        if variable.name == name:
            name = variable.type.name
    if name == _ANY or not _is_class(name):
        return 0
    if name == actual:
        distance = 0
    elif name in (ancestors := program.ancestors(BOXES.get(actual, actual))):
        distance = min(list(ancestors).index(name), 40) + 1
    else:
        return _MISFIT
    bonus = 0
    if wanted.arguments and (same := program.seen_as(receiver, name)):
        for expected, given in zip(wanted.arguments, same.arguments, strict=False):
            if _is_class(expected.name) and _is_class(given.name):
                bonus = 1 if program.is_a(UNBOXED.get(given.name, given.name), expected.name) else -45
    return 100 - 2 * distance + bonus


def _fit(program: Program, parameter: Parameter, argument: Type) -> int:
    wanted, given = parameter.type.name, argument.name
    if parameter.name == OTHERS:
        return 0
    if wanted == given or (wanted in _FUNCTIONS and given in _FUNCTIONS):
        if given == ARRAY and argument.arguments and parameter.type.arguments:
            return 1 + max(
                0, _fit(program, parameter._replace(type=parameter.type.arguments[0]), argument.arguments[0])
            )
        return 4
    if given == "kotlin.Nothing":  # null
        return _MISFIT if wanted in BOXES and not parameter.type.nullable else 0
    if not _is_class(wanted) or not _is_class(given) or (parameter.variadic and given == ARRAY):
        return 0
    if given in _FUNCTIONS:
        known = program.find_class(wanted)
        return 3 if known is None or known.kind == "interface" else 0 if wanted == _ANY else _MISFIT
    plain, other = UNBOXED.get(wanted, wanted), UNBOXED.get(given, given)
    if plain in BOXES:
        if plain in _WIDER and other in _WIDER and plain != other:
            # Kotlin's literals take the type that is expected, so a narrower one is not ruled out.
            return 2 if _WIDER.index(other) < _WIDER.index(plain) else -2
        return 3 if plain == other else _MISFIT
    if program.is_a(given, wanted):
        return 1 if wanted == _ANY else 3
    if wanted == _ANY or not program.is_known(given):
        return 0
    return -3 if program.is_a(wanted, given) or wanted in _FUNCTIONS else _MISFIT
