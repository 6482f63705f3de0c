"""What `explore` and `grade` share."""

import signal
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from crashguard.appq.built.apk.features import base_manifest
from crashguard.appq.built.device.adb import choose_device, installed
from crashguard.appq.built.device.explorer import Budget, Explorer
from crashguard.appq.built.exploration import Exploration
from crashguard.cli.options import positive
from crashguard.errors import UserError
from crashguard.terminal import progress

APKS = "an APK, with its splits if it has any, or their folder"


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", metavar="SERIAL", help="default: ANDROID_SERIAL, or the only emulator")
    parser.add_argument("--seconds", type=positive, default=Budget().seconds, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--actions", type=positive, metavar="N", help="stop after this many, for the same run every time"
    )
    parser.add_argument("--activity", metavar="CLASS", help="start here (default: the launcher activity)")


def explore(files: Sequence[str], arguments: Namespace) -> Exploration:
    app = base_manifest(files)
    if not (app := app._replace(launcher=arguments.activity or app.launcher)).launcher:
        raise UserError(f"{app.package} has no launcher activity; name an exported one with --activity")
    # A cancelled CI job is told so by this signal, and must leave the device as it was found too.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            installed(choose_device(arguments.device), files, app.package) as phone,
            progress("Exploring", arguments.seconds) as advance,
        ):
            return Explorer(phone, app, advance).run(Budget(arguments.seconds, arguments.actions))
    finally:
        signal.signal(signal.SIGTERM, previous)
