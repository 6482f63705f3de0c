"""Options that `train` and `evaluate` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config

from crashguard.cli import options
from crashguard.cli.label_options import add_labelling, labelling_of
from crashguard.errors import UserError, needs_extra
from crashguard.training.clones import forget_stored_secrets
from crashguard.training.mining import App, Mining, app_at

_CONNECT_SECONDS = 10


def add_mining(parser: ArgumentParser) -> None:
    parser.add_argument("repositories", nargs="*", metavar="PATH|URL", help="default: the repository that you are in")
    add_labelling(parser)
    options.add_pmd(parser, "when PMD is found")
    parser.add_argument(
        "--sample",
        type=options.positive,
        default=Mining().most_clean,
        metavar="N",
        help="measure at most this many commits of a repository that caused no crash (default: %(default)s)",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster, not on this machine's cores")


def apps_of(arguments: Namespace) -> list[App]:
    forget_stored_secrets()
    return list(dict.fromkeys(map(app_at, arguments.repositories or ["."])))


def mining_of(arguments: Namespace, pmd_one_in: int | None, fewest_fixes: int) -> Mining:
    labelling = labelling_of(arguments, len(arguments.repositories))
    return Mining(labelling, arguments.sample, pmd_one_in, fewest_fixes)


@contextmanager
def workers(arguments: Namespace) -> Iterator[None]:
    """Within it, joblib's tasks go to the cluster, if one was named."""
    if not arguments.scheduler:
        yield
        return
    try:
        from distributed import Client

        client: Any = Client(arguments.scheduler, timeout=_CONNECT_SECONDS)
    except ModuleNotFoundError:
        raise UserError(needs_extra("--scheduler", "dask")) from None
    except OSError, ValueError, RuntimeError:
        raise UserError(f"no Dask scheduler answers at {arguments.scheduler}; give it as tcp://HOST:PORT") from None
    with client, parallel_config("dask", wait_for_workers_timeout=_CONNECT_SECONDS):
        if not client.nthreads():
            raise UserError(f"the cluster at {arguments.scheduler} has no workers; start some with `dask worker`")
        yield
