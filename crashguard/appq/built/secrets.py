"""Values from the environment that are typed into the app, and shown nowhere."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from urllib.parse import quote, quote_plus

from crashguard.errors import UserError

REFERENCE = re.compile(r"\$\{(\w+)\}")
_SHORTEST_ENCODING = 6  # a shorter one would match by chance


class Secrets:
    """Everywhere else, a secret is `${NAME}`."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = dict(values)
        forms = {form: name for name, value in values.items() for form in _forms(value)}
        ordered = sorted(forms, key=lambda form: (-len(form), form))
        self._names = [forms[form] for form in ordered]
        own = "|".join(map(re.escape, map("${{{}}}".format, values)))
        self._pattern = re.compile("|".join((own, *(f"({re.escape(form)})" for form in ordered))), re.IGNORECASE)

    def hide(self, text: str) -> str:
        if not self._values:
            return text
        return self._pattern.sub(lambda at: f"${{{self._names[at.lastindex - 1]}}}" if at.lastindex else at[0], text)

    def reveal(self, text: str) -> str:
        if missing := set(REFERENCE.findall(text)) - self._values.keys():
            raise UserError(f"the steps need ${min(missing)}; name the settings that use it with --settings")
        return REFERENCE.sub(lambda found: self._values[found[1]], text)


def _forms(value: str) -> Iterator[str]:
    """As apps log it: in a URL, in JSON, in markup, and in a header of basic authentication."""
    escaped = json.dumps(value)[1:-1]
    yield from (value, quote(value, safe=""), quote_plus(value), value.replace(" ", "%s"), html.escape(value))
    yield " ".join(value.split()) or value
    yield from (escaped, escaped.replace("/", "\\/"), re.sub("[<>&=']", lambda c: f"\\u{ord(c[0]):04x}", escaped))
    for skipped in range(3):
        part = value.encode()[skipped:]
        if len(encoded := b64encode(part[: len(part) // 3 * 3]).decode()) >= _SHORTEST_ENCODING:
            yield encoded
