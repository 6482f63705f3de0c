"""The crash rules, one file each, found by themselves. What several of them share is in `shared`."""

import os
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from crashguard.errors import UserError
from crashguard.findings.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    names = os.listdir(os.path.dirname(__file__))
    modules = sorted(name[:-3] for name in names if name.endswith(".py") and name != "__init__.py")
    rules: list[Rule] = [import_module(f"crashguard.rules.{name}").RULE for name in modules]
    return {rule.name: rule for rule in rules}


def rule_named(name: str) -> Rule:
    if rule := all_rules().get(name.lower().replace("_", "-")):
        return rule
    raise UserError(f"there is no rule {name!r}; `crashguard explain` lists them")


def select_rules(ignored: Iterable[str]) -> list[Rule]:
    names = {rule_named(name).name for name in ignored}
    return [rule for name, rule in all_rules().items() if name not in names]
