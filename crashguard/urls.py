"""Keeping the passwords and tokens in URLs out of whatever is printed or stored."""

import re

# With or without a scheme, since a mistyped URL is the one that ends up in a message.
_LOGIN = r"(?<=://)(?:[^\s/:]*:\S*|[^\s/]*)@(?=[\w\[])|(?<![^\s/'\"=])[^\s/:'\"=]+:(?!//)\S*@(?=[\w\[])"
_QUERY = r"\?[\w.%-]+=[^\s'\"]*|(?<=\.git)[?#][^\s'\"]+"


def redact(text: str) -> str:
    return re.sub(_QUERY, "?***", re.sub(_LOGIN, "***@", text))


def public_url(url: str) -> str:
    """The name in an SSH address is no secret, and is needed."""
    scheme, separator, rest = url.partition("://")
    if not separator:
        return url
    login = re.match(r"(?:[^/:]*:(?!\d+/)(?:[^?]*|[^/]*)|[^/?]*)@", rest)  # a password may hold `/`, `@` or `?`
    user = f"{re.split('[:@]', rest)[0]}@" if login and "ssh" in scheme else ""
    return f"{scheme}://{user}" + re.split("[?#]", rest[login.end() if login else 0 :])[0]
