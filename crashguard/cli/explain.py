import textwrap
from argparse import ArgumentParser, Namespace

from crashguard.cli.program import DONE
from crashguard.findings.rule import SEVERITIES
from crashguard.rules import all_rules, rule_named


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="default: list the rules")


def run(arguments: Namespace) -> int:
    if arguments.rule is None:
        for rule in sorted(all_rules().values(), key=lambda rule: SEVERITIES.index(rule.severity)):
            print(f"{rule.name:32}{rule.severity:9}{rule.exception}")
        return DONE
    rule = rule_named(arguments.rule)
    paragraphs = (
        f"{rule.name} ({rule.severity}): expect {rule.exception}",
        rule.about,
        f"Cure: {rule.cure}",
        *filter(None, [rule.source and f"Thrown by: {rule.source}"]),
        f"To silence one finding, put `crashguard: ignore {rule.name}` in a comment on its line or above it. "
        "To silence the rule, add it to `ignore_rules` in .crashguard.toml.",
    )
    print("\n\n".join(textwrap.fill(text, 100, break_on_hyphens=False) for text in paragraphs))
    return DONE
