"""`.appq.toml`: how to get into an app, and what to leave alone there."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from crashguard.appq.built.secrets import REFERENCE, Secrets
from crashguard.errors import UserError

FILE_NAME, VERSION = ".appq.toml", 1
_MAX_BYTES = 1_000_000
_KEYS = ("version", "login", "fields", "deep_links", "never_touch")
_LOGIN_KEYS = ("username", "password", "button")
_PASSWORD = re.compile(r"passw|passcode|pwd|secret|token", re.IGNORECASE)


class Settings(NamedTuple):
    username: str = ""
    password: str = ""
    button: str = ""
    fields: Mapping[str, str] = {}  # what to type, by a field's id or words
    deep_links: Sequence[str] = ()
    never_touch: Sequence[str] = ()
    secrets: Secrets = Secrets({})


def load_settings(path: str | None) -> Settings:
    """No message repeats a value, which may be a secret in the wrong place."""
    if not path and not os.path.lexists(FILE_NAME):
        return Settings()
    path = os.path.expanduser(path or FILE_NAME)
    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
        raise UserError(f"cannot read {path}: there is no such file, or it is over 1 MB; check the name")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return _settings(tomllib.loads(file.read()))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f'{path} is not valid TOML: {error}; write each setting like username = "ann"') from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _settings(table: dict[str, Any]) -> Settings:
    if table.get("version", VERSION) != VERSION:
        raise UserError(f"it has version {table['version']!r}, and this release reads {VERSION}; upgrade crashguard")
    login, fields = _table(table, "login"), _table(table, "fields")
    for given, known in ((table, _KEYS), (login, _LOGIN_KEYS)):
        if unknown := given.keys() - known:
            raise UserError(f"the key {min(unknown)!r} is unknown there; the keys are {', '.join(known)}")
    for key, value in (*login.items(), *fields.items()):
        if _PASSWORD.search(key) and not REFERENCE.fullmatch(value):
            raise UserError(f'{key} must come from the environment; write it like "$APP_PASSWORD"')
    links = _texts(table, "deep_links")
    if not all(re.match(r"[A-Za-z][\w+.-]*:", link) for link in links):
        raise UserError('a deep link has no scheme; write it like "notes://note/1"')
    typed = [login.get("username", ""), login.get("password", ""), *fields.values()]
    secrets = Secrets({name: _secret(name) for text in (*typed, *links) for name in REFERENCE.findall(text)})
    if not all((text := secrets.reveal(each)).isascii() and text.isprintable() for each in typed):
        raise UserError("adb can type only ASCII; use an account and values without other characters")
    username, password, button = (login.get(key, "") for key in _LOGIN_KEYS)
    banned = [form for name in _texts(table, "never_touch") for form in (name, secrets.hide(name))]
    return Settings(username, password, button, fields, links, banned, secrets)


def _table(table: dict[str, Any], key: str) -> dict[str, str]:
    part = table.get(key, {})
    if not isinstance(part, dict):
        raise UserError(f"{key} is not a table; write [{key}] on a line of its own")
    if wrong := [name for name, value in part.items() if type(value) not in (str, int)]:
        cure = f"move it above [{key}]" if wrong[0] in _KEYS else "put it in quotes"
        raise UserError(f"{wrong[0]} in [{key}] is not a text; {cure}")
    return {name: re.sub(r"^\$([A-Za-z_]\w*)$", r"${\1}", str(value).strip()) for name, value in part.items()}


def _texts(table: dict[str, Any], key: str) -> list[str]:
    items = [value] if isinstance(value := table.get(key, []), str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise UserError(f'{key} is not a list of texts; write it like ["one", "two"]')
    return [item.strip() for item in items if item.strip()]


def _secret(name: str) -> str:
    if not (value := os.environ.get(name, "").strip("\r\n")):
        raise UserError(f"the environment variable {name} is empty or not set; set it (a fork's job gets no secrets)")
    return value
