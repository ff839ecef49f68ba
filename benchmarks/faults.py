"""Kills `ingest` at random moments, and feeds it damaged files. Exits 1 on a hang, a traceback or a loss."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.damage import check_damage
from benchmarks.kills import check_kills
from benchmarks.measuring import compile_ours, print_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--damaged", type=int, default=10_000, help="how many damaged files")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", metavar="URL", help="a new index for the kills, which is left behind")
    parser.add_argument("--model", help="the killed runs embed with this; by default they make no vectors")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new one, to keep the files and stores")
    arguments = parser.parse_args()
    compile_ours()
    missed = False
    with tempfile.TemporaryDirectory() as name:
        scratch, seed = Path(arguments.keep or name).resolve(), arguments.seed
        if count := arguments.kills:
            trial = check_kills(scratch, count, seed, arguments.store, arguments.model)
            missed |= report(f"{count} kills", trial)
        if count := arguments.damaged:
            missed |= report(f"{count} damaged files", check_damage(scratch, count, seed))
    sys.exit(missed)


def report(title, trial):
    """Whether anything was missed."""
    print_table([title, "Count"], sorted(trial.counts.items()))
    return bool(trial.misses)


if __name__ == "__main__":
    main()
