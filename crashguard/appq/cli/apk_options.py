"""What the commands that take APKs share."""

import os
from argparse import ArgumentParser, Namespace

from crashguard.appq.built.apk.archive import files_at
from crashguard.errors import UserError

APKS = "an APK with its splits if it has any, their folder, an XAPK or an APKS"


def add_release(parser: ArgumentParser) -> None:
    about = "fail if, beside the baseline, it has a lower versionCode or another signer, or has become debuggable"
    parser.add_argument("--release", action="store_true", help=about)


def refuse_idle_release(arguments: Namespace, baseline: list[str]) -> None:
    if arguments.release and not baseline:
        raise UserError("--release compares two builds; name the last release's APK with --baseline")


def named_files(arguments: Namespace) -> list[str]:
    """Those that no output may replace."""
    named = map(os.path.expanduser, [*arguments.apks, *(getattr(arguments, "baseline", None) or ())])
    return [file for path in named for file in files_at(path)]
