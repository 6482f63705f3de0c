"""Screenshots, small enough to keep and large enough to read."""

import io
from collections.abc import Sequence
from contextlib import suppress

from PIL import Image

from crashguard.appq.built.views.screen import Widget

_SIZE = (960, 960)


def as_jpeg(picture: bytes, screen: Sequence[Widget] = ()) -> bytes:
    """Nothing if it is no picture, as on a screen that forbids screenshots. Secrets are painted black."""
    small = io.BytesIO()
    with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(io.BytesIO(picture)) as original:
        image = original.convert("RGB")
        covered = [widget.bounds for widget in screen if "secret" in widget.flags]
        if covered and (screen[0].bounds[2] > image.width or screen[0].bounds[3] > image.height):
            return b""  # it has another size than the screen, so nobody knows where the secret is
        for left, top, right, bottom in covered:
            image.paste("black", (left, top, right, bottom))
        image.thumbnail(_SIZE)
        image.save(small, "JPEG", quality=75)
    return small.getvalue()
