"""Finding a repository, and running git on it untouched by the user's configuration."""

import os
import subprocess
from typing import NamedTuple

from crashguard.errors import UserError

TIME_LIMIT = 600
MAX_STEERING_BYTES = 200_000_000

# What git exports to a hook. It describes the repository being committed to, and misleads git about any other.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)
_OUTPUT_VARIABLES = (
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_FIXED_VARIABLES = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # keeps a git that predates GIT_NO_LAZY_FETCH off the network
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


class GitError(UserError):
    pass


class Repository(NamedTuple):
    root: str  # the top of the working tree, or the git directory of a bare repository
    git_dir: str
    common_dir: str
    hooks_dir: str
    bare: bool
    env: dict[str, str]
    trusted: str = "HEAD"  # without a working tree, the commit that settings are read from

    def trusting(self, commit: str) -> Repository:
        """The same objects with no working tree, so that settings, model and .mailmap are this commit's."""
        env = {name: value for name, value in self.env.items() if name != "GIT_WORK_TREE"}
        return self._replace(root=self.git_dir, bare=True, env=env, trusted=commit)

    def run(self, *args: str, stdin: str = "", statuses: tuple[int, ...] = (0,)) -> bytes:
        return _run(args, self.root, self.env, stdin, statuses)

    def text(self, *args: str, stdin: str = "") -> str:
        return decode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def ask(self, *args: str) -> str | None:
        """The answer of a command that says "there is none" by failing."""
        try:
            return self.text(*args)
        except GitError:
            return None

    def read_file(self, name: str) -> bytes | None:
        """A file that steers crashguard: from the working tree or, without one, from the trusted commit."""
        try:
            if self.bare:
                return self.run("cat-file", "blob", f"{self.trusted}:{name}")
            path = os.path.join(self.root, name)
            if os.path.exists(path) and (not os.path.isfile(path) or os.path.getsize(path) > MAX_STEERING_BYTES):
                raise UserError(f"{name} is not a file of under {MAX_STEERING_BYTES // 10**6} MB; remove it")
            with open(path, "rb") as file:
                return file.read()
        except GitError, FileNotFoundError:
            return None
        except OSError as error:
            raise UserError(f"cannot read {name}: {error.strerror}; fix its permissions or remove it") from None


def decode(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


def encode(name: str) -> bytes:
    return name.encode("utf-8", "surrogateescape")


def current_repository() -> Repository:
    """The repository that git itself would use here, with the temporary index of `commit -a` if there is one."""
    return _discover(os.getcwd(), _environment(_OUTPUT_VARIABLES))


def repository_at(path: str) -> Repository:
    return _discover(path, _environment(_OUTPUT_VARIABLES + _REPOSITORY_VARIABLES))


def create_repository(path: str) -> Repository:
    """A new repository that takes nothing from the user's configuration: no hooks, templates or signing."""
    env = _environment(_OUTPUT_VARIABLES + _REPOSITORY_VARIABLES)
    env |= {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}  # git knows this name on Windows too
    _run(("init", "--quiet", "--template="), path, env)
    return _discover(path, env)


def _environment(without: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in without} | _FIXED_VARIABLES


def _discover(path: str, env: dict[str, str]) -> Repository:
    query = "rev-parse --is-inside-work-tree --path-format=absolute --git-dir --git-common-dir"
    query += " --git-path hooks --git-path index --show-cdup"
    try:
        inside, *answer = decode(_run(tuple(query.split()), path, env)).split("\n")
    except GitError as error:
        if "not a git repository" in str(error):
            raise UserError(f"{path} is not in a git repository; run crashguard inside your app's checkout") from None
        raise
    if answer[0].startswith("--path-format"):
        raise UserError("this git is too old; install git 2.32 or later")
    git_dir, common_dir, hooks_dir, index, up = map(os.path.normpath, answer[:5])  # git writes `/` on Windows too
    bare = inside != "true"
    root = git_dir if bare else os.path.normpath(os.path.join(os.path.realpath(path), up))
    env = env | {"GIT_DIR": git_dir, "GIT_INDEX_FILE": index} | ({} if bare else {"GIT_WORK_TREE": root})
    return Repository(root, git_dir, common_dir, hooks_dir, bare, env)


def _run(
    args: tuple[str, ...], cwd: str, env: dict[str, str], stdin: str = "", statuses: tuple[int, ...] = (0,)
) -> bytes:
    command = ("git", "-c", "core.fsmonitor=", *args)
    try:
        done = subprocess.run(command, cwd=cwd, env=env, input=encode(stdin), capture_output=True, timeout=TIME_LIMIT)
    except (FileNotFoundError, NotADirectoryError) as error:
        cause = "git is not on the PATH; install git 2.32 or later" if os.path.isdir(cwd) else f"no folder {cwd}"
        raise UserError(cause) from error
    except subprocess.TimeoutExpired:
        raise UserError(f"git {args[0]} took over {TIME_LIMIT} s; check the repository with `git fsck`") from None
    if done.returncode not in statuses:
        raise GitError(f"git {args[0]} failed: {' '.join(done.stderr.decode(errors='replace').split())[:400]}")
    return done.stdout
