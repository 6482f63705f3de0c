"""Build platform.bin from pinned packages: `python -m crashguard.facts.generate FOLDER`."""
