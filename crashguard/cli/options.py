"""Options that several commands have."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace

from crashguard.git.repository import Repository
from crashguard.settings import GATES, Settings, load_settings


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def add_pmd(parser: ArgumentParser, default: str = "only with `pmd = true` in the settings") -> None:
    parser.add_argument("--pmd", action=BooleanOptionalAction, help=f"count PMD warnings (default: {default})")


def add_gate(parser: ArgumentParser) -> None:
    parser.add_argument("--fail-on", type=str.lower, choices=GATES, help="fail on an error finding, or from this level")


def settings_for(repo: Repository, arguments: Namespace) -> Settings:
    given = {key: value for key, value in vars(arguments).items() if key in Settings._fields and value is not None}
    return load_settings(repo)._replace(**given)
