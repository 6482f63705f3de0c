"""Whether somebody else's hook does just what it did once it has another file name.

That is promised only for a script whose every mention of itself is understood, and which loads no code that could
mention it too.
"""

import os
import re
import sys

_SHELL = r"(?:\S*/env +)?(?:\S*/)?(?:ba|da)?sh(?: +-[a-z]+)?"
_PYTHON = r"(?:\S*/env +)?(?:\S*/)?python[\d.]*(?: +-\w+)?"
_ZERO = r"\"?\$(?:0|\{0\})\"?"
_SOURCE = r"\"?\$(?:BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?\})\"?"
_FOLDER = rf"dirname (?:-- )?(?:{_ZERO}|{_SOURCE})|\$\{{0%/\*\}}"
_NAME = rf"basename (?:-- )?{_ZERO}|\$\{{0##\*/\}}|{_ZERO}\.d\b"
_REAL_FOLDER = rf"dirname (?:-- )?\"?\$\((?:readlink -f|realpath) (?:-- )?(?:{_ZERO}|{_SOURCE})\)"
_SOURCED_TEST = rf"{_SOURCE} [=!]=? {_ZERO}|{_ZERO} [=!]=? {_SOURCE}"
_ITSELF = r"\$\{?[#!]?0|BASH_(?:SOURCE|ARGV)|\$\{?(?:_\b|\$|PPID)|\bcaller\b|hooks/pre-commit(?![\w.-])"
_LOADS = r"(?m)(?:^|[;&|({)]|\b(?:then|do|else|if|builtin|command)\b)\s*\\?(?:\.|source|eval)\s"
_PYTHON_ITSELF = r"argv|__file__|__spec__|__loader__|_getframe|\b(?:inspect|importlib|runpy|__import__|exec|eval)\b"
_MAX_INLINE = 30_000  # a command line ends at 32,767 characters on Windows

RENAMED = '"$previous" "$@"'


def language_of(script: bytes) -> str | None:
    """git gives a script with no `#!` line to the shell."""
    interpreter = _interpreter(script)
    if b"\0" not in script and re.fullmatch(_SHELL, interpreter):
        return "shell"
    return "python" if re.fullmatch(_PYTHON, interpreter) else None


def way_to_run(path: str, script: bytes) -> str | None:
    """The shell command for it, given `$previous`, its new path, and `$hook`, its old one. None if there is none."""
    if os.path.isfile(path) and not os.access(path, os.X_OK):
        return RENAMED  # it never ran, and will not
    code = re.sub(r"(?m)^\s*#.*", "", script.decode(errors="replace"))
    language = language_of(script) if os.path.isfile(path) else None
    if language == "python":
        return None if re.search(_PYTHON_ITSELF, code) or _imports(code) - sys.stdlib_module_names else RENAMED
    if language != "shell" or re.search(_LOADS, code):
        return None
    if not re.search(_ITSELF, re.sub(f"{_FOLDER}|{_REAL_FOLDER}|{_SOURCED_TEST}", "", code)):
        return RENAMED
    if "BASH_SOURCE" in code or len(script) > _MAX_INLINE or re.search(_ITSELF, re.sub(f"{_FOLDER}|{_NAME}", "", code)):
        return None
    return f'{_interpreter(script)} -c "$(cat "$previous")" "$hook" "$@"'  # which sets $0


def _interpreter(script: bytes) -> str:
    first = script.partition(b"\n")[0].decode(errors="replace")
    return first[2:].strip() if first.startswith("#!") else "sh"


def _imports(code: str) -> set[str]:
    found = re.findall(r"\bfrom +(\S+) +import\b|\bimport +([^;#\n]+)", code)
    return {re.split(r"[. ]", name.strip())[0] for one, several in found for name in (one or several).split(",")}
