"""What `crashguard` and `appq` share: finding the subcommand, and turning every failure into one line and a status."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple, NoReturn

from crashguard import __version__
from crashguard.errors import UserError, needs_extra
from crashguard.urls import redact

DONE, GATE_TRIPPED, BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 0, 1, 2, 3, 130


class Command(NamedTuple):
    job: str
    extra: str | None = None  # the one that holds its libraries
    never_fails: bool = False


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see `{self.prog} --help`")


def _print_traceback(error: Exception) -> None:
    from traceback import format_exception

    print(redact("".join(format_exception(error))), end="", file=sys.stderr)


def _skip_teardown(exit_status: list[int]) -> None:
    """Freeing every module and tree, one by one, would add a tenth to the hook's time."""
    for status in exit_status:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)


class Program(NamedTuple):
    name: str
    description: str
    package: str  # holds a module for each command
    commands: dict[str, Command]

    def main(self) -> NoReturn:
        gc.set_threshold(500_000)  # the usual 2,000 has it look through each module as that is loaded
        for stream in (sys.stdout, sys.stderr):
            encoding = "utf-8" if sys.platform == "win32" else None  # there a pipe would get the legacy code page
            stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
        exit_status: list[int] = []
        atexit.register(_skip_teardown, exit_status)  # registered first, it runs last
        exit_status.append(self.run(sys.argv[1:]))
        sys.exit(*exit_status)

    def run(self, argv: Sequence[str]) -> int:
        command = self.commands.get(argv[0]) if argv else None
        try:
            status = self._run_command(argv[0], argv[1:]) if command else self._show_help(argv)
            sys.stdout.flush()
            return status
        except KeyboardInterrupt:
            return INTERRUPTED
        except BrokenPipeError:  # as in `crashguard history | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return DONE
        except UserError as error:
            status, message = BAD_INPUT, str(error)
        except OSError as error:
            status, message = BAD_INPUT, f"{error}; check the permissions and the free space"
        except Exception as error:
            if isinstance(error, ModuleNotFoundError) and command and command.extra:
                status, message = BAD_INPUT, needs_extra(f"`{self.name} {argv[0]}`", command.extra)
            else:
                if os.environ.get("CRASHGUARD_DEBUG"):
                    _print_traceback(error)
                status = INTERNAL_ERROR
                message = f"internal error: {error!r}; set CRASHGUARD_DEBUG=1 and report the traceback"
        from crashguard.terminal import warn

        warn([message], self.name)
        return DONE if command and command.never_fails else status

    def _run_command(self, name: str, arguments: Sequence[str]) -> int:
        module = import_module(f"{self.package}.{name}")
        if usual := getattr(module, "USUAL", {}).get(tuple(arguments)):
            return int(module.run(usual))
        parser = _Parser(prog=f"{self.name} {name}", description=self.commands[name].job)
        module.configure(parser)
        return int(module.run(parser.parse_args(arguments)))

    def _show_help(self, argv: Sequence[str]) -> int:
        parser = _Parser(prog=self.name, description=self.description)
        parser.add_argument("--version", action="version", version=f"{self.name} {__version__}")
        commands = parser.add_subparsers(metavar="COMMAND")
        for name, command in self.commands.items():
            commands.add_parser(name, help=command.job)
        parser.parse_args(argv)
        parser.print_help()
        return DONE
