import argparse
from pathlib import Path

from crashguard.facts import platform, table
from crashguard.facts.generate.merged import merged_table
from crashguard.files import write_atomically

parser = argparse.ArgumentParser(prog="python -m crashguard.facts.generate", description="Rebuild platform.bin.")
parser.add_argument("folder", type=Path, help="where the packages are kept between runs")

if __name__ == "__main__":
    cache = parser.parse_args().folder.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    write_atomically(platform.PATH, table.pack(merged_table(cache)))
