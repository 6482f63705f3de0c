from collections.abc import Iterator

from crashguard.code.flow.definitions import Function
from crashguard.code.flow.use import CALL, READ, WRITE, Use
from crashguard.code.syntax.tree import CONSTRUCTOR, SETTER, Call
from crashguard.findings.changed_code import Code
from crashguard.findings.rule import HINT, WARNING, Claim, Rule
from crashguard.rules.shared.accesses import nodes_around


def find(code: Code) -> Iterator[Claim]:
    for function in code.functions:
        member = function.scope.member
        if member and function.scope.kind == "function" and member.name != CONSTRUCTOR:
            name = member.name.removeprefix(SETTER)
            for use in code.named(name):
                if use.scope is function.scope and not use.tests and _is_itself(use, function):
                    is_retired = any(each.name == "Deprecated" for each in member.annotations)
                    is_unused = is_retired and "override" not in member.modifiers
                    yield use, f"`{name}` calls itself with nothing to stop it", HINT if is_unused else WARNING
                    break


def _is_itself(use: Use, function: Function) -> bool:
    own, called, receiver = function.scope.member, use.member, use.receiver
    if not own or not called or use.rivals or own.receiver:
        return False
    if receiver and (receiver.form not in ("this", "class name") or receiver.name == "super"):
        return False
    if any("." in each.name for each in use.type_arguments):  # a class, so a generic namesake is meant
        return False
    if own.name.startswith(SETTER):
        return use.kind == WRITE and called.owner == own.owner
    is_handed_on = [(each.key, each.type) for each in use.arguments] == [
        (each.key, each.type) for each in function.scope.parameters
    ]
    if called.key != own.key or use.kind not in (CALL, READ) or not is_handed_on:
        return False
    # In Kotlin a class's name can be taken for the property of a getter that is named after it.
    return use.kind == READ or any(type(node) is Call and node.at is use.at for node in nodes_around(use))


RULE = Rule(
    name="endless-recursion",
    severity="warning",
    exception="StackOverflowError",
    about="A function, getter or setter calls itself unconditionally, with the same arguments.",
    cure="Call the method of super, or use the backing field.",
    in_code=find,
)
