"""Our metrics of the rated apps' first releases, kept from one run to the next."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from joblib import Memory, Parallel, delayed

import crashguard
from crashguard.appq.forecast.measure import Metrics, NoAppError, measure
from crashguard.appq.rated.releases import Rated
from crashguard.appq.sources import commit_files
from crashguard.cache import fingerprint
from crashguard.git.objects import BlobReader
from crashguard.git.repository import repository_at
from crashguard.terminal import progress

_MEASURING = (
    *("appq/forecast/code/*.py", "appq/forecast/metrics/*.py", "appq/forecast/smells/*.py"),
    *("appq/forecast/measure.py", "appq/sources.py", "appq/ads.py", "code/*/*.py"),
    *("source/file.py", "source/paths.py", "source/xml.py"),
)


class Dataset(NamedTuple):
    metrics: pd.DataFrame  # by package
    repositories: pd.Series[str]  # by package
    left_out: dict[str, str]  # the reasons, by package


def measure_releases(rated: Rated, clones: Path, jobs: int = 1) -> Dataset:
    version, cached = _code_version(), Memory(clones / ".forecast", verbose=0).cache(_measure, ignore=["clone"])
    work = (delayed(cached)(release.clone, release.commit, version) for release in rated.releases)
    metrics, repositories, left_out = {}, {}, dict(rated.left_out)
    with progress("Measuring", len(rated.releases)) as advance:
        for release, found in zip(rated.releases, Parallel(jobs, return_as="generator")(work), strict=True):
            if found:
                metrics[release.package], repositories[release.package] = found, release.clone.name.lower()
            else:
                left_out[release.package] = "its first release has under five classes of Android source"
            advance(1)
    return Dataset(pd.DataFrame.from_dict(metrics, orient="index", dtype=float), pd.Series(repositories), left_out)


def _measure(clone: Path, commit: str, code_version: str) -> Metrics | None:
    repo = repository_at(str(clone))
    with closing(BlobReader(repo)) as reader:
        try:
            return measure(commit_files(repo, commit, reader)).metrics
        except NoAppError:
            return None


def _code_version() -> str:
    """Stored metrics are used again only while the code that measured them stays the same."""
    package = Path(crashguard.__file__).parent
    return fingerprint([path.read_bytes() for pattern in _MEASURING for path in sorted(package.glob(pattern))])
