"""Reading the JSON files that appq writes, each of which names its format and version."""

import json
import os
from collections.abc import Callable
from typing import Any

from crashguard.errors import UserError
from crashguard.model.file import DAMAGE

MAX_BYTES = 200_000_000


def read_document[T](path: str, kind: str, version: int, writer: str, read: Callable[[dict[str, Any]], T]) -> T:
    if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
        raise UserError(f"cannot read {path}: there is no such file, or it is over 200 MB; check the name")
    try:
        with open(path, "rb") as file:
            data = json.load(file)
        if data["format"] != kind:
            raise ValueError("it is another kind of file")
        if data["version"] not in range(1, version + 1):
            raise UserError(
                f"{path} has version {data['version']!r}, and this release reads up to {version}; upgrade crashguard"
            )
        return read(data)
    except DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:100]
        raise UserError(f"cannot read {path} ({cause}); restore it, or name a file that {writer} wrote") from None
