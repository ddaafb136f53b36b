"""The main job beside its peers, in one run: the search, the lattice and the database.

python -m benchmarks [--large] [--plexenum PROGRAM]
"""

import argparse
from pathlib import Path

from benchmarks import database, lattice, search

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add ten million links")
    parser.add_argument("--plexenum", type=Path, help="the PlexEnum program, to time it itself")
    options = parser.parse_args()
    search.main(options.large, options.plexenum)
    lattice.main(options.large)
    database.main(None if options.large else "million")
