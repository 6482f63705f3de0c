import argparse
from pathlib import Path

from crashguard.facts import platform, table
from crashguard.facts.generate import android, corrections, index, sources
from crashguard.files import write_atomically


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m crashguard.facts.generate", description="Rebuild platform.bin.")
    parser.add_argument("folder", type=Path, help="where the packages are kept between runs")
    cache = parser.parse_args().folder.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    notes = corrections.android_notes()
    api = android.android_api(sources.android_sources(cache))
    corrections.correct(api, notes)
    broadcasts = [*sources.broadcasts(cache), *notes["broadcasts"]]
    packed = table.pack(index.table_of(api, {}, corrections.moved_packages(api, notes), broadcasts))
    write_atomically(platform.PATH, packed)
    print(f"{len(api)} classes, {sum(len(entry.members) for entry in api.values())} members, {len(packed)} bytes")


main()
