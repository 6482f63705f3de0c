"""`.crashguard.toml`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from crashguard.errors import UserError
from crashguard.git.repository import Repository
from crashguard.project.graph import Given
from crashguard.project.levels import MAX_LEVEL, Which

FILE_NAME = ".crashguard.toml"
VERSION = 1
GATES = ("never", "error", "high", "medium")
LEVEL_KEYS: dict[Which, str] = {"minSdk": "min_sdk", "targetSdk": "target_sdk"}


class Settings(NamedTuple):
    pmd: bool | None = None  # None is "auto": use it when found
    pmd_timeout: float = 20
    fail_on: str = "never"
    findings_only: bool = False
    model: str | None = None
    exclude: tuple[str, ...] = ()
    ignore_rules: tuple[str, ...] = ()
    ignore_paths: tuple[str, ...] = ()
    min_sdk: Mapping[str, int] = {}  # by an app's folder, and "" for any
    target_sdk: Mapping[str, int] = {}

    @property
    def levels(self) -> Given:
        return {"minSdk": self.min_sdk, "targetSdk": self.target_sdk}


def load_settings(repo: Repository) -> Settings:
    try:
        content = repo.read_file(FILE_NAME)
        return parse_settings(content.decode("utf-8-sig")) if content else Settings()
    except UnicodeDecodeError:
        raise UserError(f"{FILE_NAME} is not UTF-8; save it as UTF-8") from None


def parse_settings(text: str) -> Settings:
    import tomllib  # most repositories have no settings, and their hook need not load it

    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f'{FILE_NAME} is not valid TOML: {error}; write each setting like fail_on = "high"') from None
    if (version := table.pop("version", VERSION)) != VERSION:
        raise UserError(f"{FILE_NAME} has version {version!r}, and this release reads {VERSION}; upgrade crashguard")
    return Settings(**{key: _value(key, value) for key, value in table.items()})


def _folder(app: str) -> str:
    """Gradle's `:apps:phone` is taken for `apps/phone`."""
    return app and (app.strip().replace("\\", "/").replace(":", "/").removeprefix("./").strip("/") or ".")


def _value(key: str, value: Any) -> Any:
    word = str(value).strip().lower()
    if key == "pmd":
        expected = '"auto", true or false'
        if word in ("auto", "true", "false"):
            return None if word == "auto" else word == "true"
    elif key == "pmd_timeout":
        expected = "a number of seconds, from 0.1 to 3600"
        if type(value) in (int, float) and 0.1 <= value <= 3600:
            return value
    elif key == "fail_on":
        expected = "one of " + ", ".join(f'"{gate}"' for gate in GATES)
        if word in GATES:
            return word
    elif key == "findings_only":
        expected = "true or false"
        if word in ("true", "false"):
            return word == "true"
    elif key == "model":
        expected = "the path of a model file"
        if isinstance(value, str) and word:
            return value.strip().replace("\\", "/")
    elif key in ("exclude", "ignore_rules", "ignore_paths"):
        expected = "a list of strings"
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(item.strip().replace("\\", "/") for item in items if item.strip())
    elif key in LEVEL_KEYS.values():
        expected = 'an API level such as 35, or one for each app\'s folder, as in { "app" = 35, "wear" = 34 }'
        levels = {app: str(level).strip() for app, level in (value if isinstance(value, dict) else {"": value}).items()}
        if set(levels.values()) <= set(map(str, range(1, MAX_LEVEL + 1))):
            return {_folder(app): int(level) for app, level in levels.items()}
    else:
        raise UserError(f"{FILE_NAME} has an unknown key {key!r}; the keys are {', '.join(Settings._fields)}")
    raise UserError(f"{FILE_NAME}: {key} is {value!r}; make it {expected}")
