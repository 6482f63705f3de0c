"""Compare our metrics with the authors', as Spearman correlations. popularity/README.md has the figures.

python benchmarks/forecast_agreement.py DATA CLONES
"""

import argparse
from pathlib import Path

from popularity.authors import read_features

from crashguard.appq.forecast.training.dataset import measure_releases
from crashguard.appq.rated.releases import first_releases

TARGET = 0.8
HELD_TO_IT = (
    *("size", "propagation_cost"),
    *(f"class.{name}.{statistic}" for name in ("wmc", "cbo", "rfc") for statistic in ("p50", "p90", "mean")),
)
SHOWN = ("p50", "p90", "mean")


def row(*cells):
    print(f"| {' | '.join(cells)} |")


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds popularity-features.csv.gz and popularity-repos.csv")
    parser.add_argument("clones", type=Path, help="holds OWNER+NAME for each app")
    options = parser.parse_args()
    rated = first_releases(str(options.data / "popularity-repos.csv"), options.clones, offline=True)
    ours = measure_releases(rated, options.clones).metrics
    theirs = read_features(str(options.data / "popularity-features.csv.gz")).loc[ours.index]
    shared = [name for name in ours if name in theirs]
    varying = [name for name in shared if ours[name].nunique() > 1 and theirs[name].nunique() > 1]
    rho = ours[varying].corrwith(theirs[varying], method="spearman")
    cell = {name: f"{rho[name]:.2f}" if name in rho else "constant" for name in shared}
    print(f"{len(ours)} apps, {len(shared)} shared figures; {(rho >= TARGET).sum()} of {len(rho)} that vary reach 0.8.")

    header(*("Metric", "Spearman") * 3)
    whole = [text for name in shared if name.count(".") < 2 for text in (f"`{name}`", cell[name])]
    height = 2 * -(-len(whole) // 6)
    whole += [""] * (3 * height - len(whole))
    for start in range(0, height, 2):
        row(*(text for column in range(start, len(whole), height) for text in whole[column : column + 2]))

    header("Metric", *(f"{level.title()} {statistic}" for level in ("class", "method") for statistic in SHOWN))
    for name in dict.fromkeys(name.split(".")[1] for name in shared if name.count(".") == 2):
        row(f"`{name}`", *(cell.get(f"{level}.{name}.{at}", "") for level in ("class", "method") for at in SHOWN))
    short = [name for name in HELD_TO_IT if rho[name] < TARGET]
    raise SystemExit(f"Under {TARGET}: {', '.join(short)}" if short else 0)


if __name__ == "__main__":
    main()
