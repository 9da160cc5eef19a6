"""Measures benchfeed against its targets, on a PostgreSQL of its own with default durability."""
import argparse
import sys

from day import day
from histories import histories
from ingest import delay, idle, ingest
from large_board import large_board
from large_file import large_file
from private_postgres import Postgres
from reading import reading
from rig import Verdicts
from snapshot import snapshot
from table import table

CASES = {"ingest": ingest, "delay": delay, "idle": idle, "reading": reading, "day": day, "large-file": large_file,
         "large-board": large_board, "snapshot": snapshot, "table": table, "histories": histories}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="how often each is measured (default: 3)")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown case: {', '.join(sorted(unknown))}")
    verdicts = Verdicts()
    for name in options.cases or CASES:
        with Postgres() as server:
            CASES[name](server, options.rounds, verdicts)
    return int(verdicts.missed)


if __name__ == "__main__":
    sys.exit(main())
