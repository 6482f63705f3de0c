"""The crash rules, one file each in a folder for its kind of crash, found by themselves. Analyses are in `shared`."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module

from crashguard.errors import UserError
from crashguard.findings.lessons import Lesson, teach
from crashguard.findings.rule import Rule

# Of two claims about one line, the earlier kind's is kept. A null is the vaguest, and often follows from another.
KINDS = (
    *("resources", "system", "storage", "wiring", "compose", "lifetime", "threads", "initialisation"),
    *("casts", "bounds", "exceptions", "preconditions", "nulls"),
)


@cache
def all_rules() -> dict[str, Rule]:
    rules: list[Rule] = [
        import_module(f"crashguard.rules.{kind}.{name[:-3]}").RULE._replace(kind=kind)
        for kind in KINDS
        for name in sorted(os.listdir(os.path.join(os.path.dirname(__file__), kind)))
        if name.endswith(".py") and name != "__init__.py"
    ]
    return {rule.name: rule for rule in rules}


def rule_named(name: str) -> Rule:
    if rule := all_rules().get(name.lower().replace("_", "-")):
        return rule
    raise UserError(f"there is no rule {name!r}; `crashguard explain` lists them")


def select_rules(ignored: Iterable[str], lessons: Sequence[Lesson] = ()) -> list[Rule]:
    names = {rule_named(name).name for name in ignored}
    rules = [rule for name, rule in all_rules().items() if name not in names]
    return teach(rules, lessons) if lessons else rules
