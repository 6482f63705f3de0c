"""The `appq` command. Each subcommand is a module with `configure` and `run`, loaded only when it is used."""

from typing import NoReturn

from crashguard.cli.program import Command, Program

PROGRAM = Program(
    "appq",
    "How good is this Android app, and how will it do?",
    __name__,
    {
        "inspect": Command("read an APK's features, with no device", "apk"),
        "explore": Command("walk an APK's screens on a device, and record its crashes", "apk"),
        "grade": Command("grade an APK as low, average or high, with the evidence", "apk"),
        "replay": Command("run the steps of saved crashes again, on a new build", "apk"),
        "train": Command("fit a grading model to saved explorations", "appq"),
        "forecast": Command("place an app's source among rated apps, before its launch", "forecast"),
        "retention": Command("measure how users return, from a usage log", "usage"),
        "lifecycle": Command("describe how apps grow and fade, and predict which will last", "usage"),
        "recommend": Command("recommend trustworthy apps to a user", "usage"),
    },
)


def main() -> NoReturn:
    PROGRAM.main()
