"""Times a cold `chunkwright search` beside a process that only loads the model in sentence-transformers."""

import argparse
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import best_of, compile_ours, measure, print_table
from chunkwright.embedding.names import DEFAULT_MODEL

MOST_RATIO = 0.5
FIXTURE = Path(__file__).parents[1] / "fixtures" / "report.pdf"
# The baseline does not wait for the hub, and leaves without unloading torch.
LOAD = (
    "import os, sys; from sentence_transformers import SentenceTransformer; "
    "SentenceTransformer(sys.argv[1], local_files_only=True); os._exit(0)"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="one with vectors from the model (default: one made of a fixture)")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    arguments = parser.parse_args()
    compile_ours()
    with TemporaryDirectory() as scratch:
        program = [sys.executable, "-m", "chunkwright"]
        flags = ["--store", arguments.store or Path(scratch, "store.db"), "--model", arguments.model]
        if not arguments.store:
            measure([*program, "ingest", FIXTURE, "--max-tokens", 250, "--jobs", 1, *flags])
        commands = {
            "chunkwright search": [*program, "search", "How much water leaks?", *flags],
            "loading sentence-transformers": [sys.executable, "-c", LOAD, arguments.model],
        }
        best = best_of(arguments.rounds, [partial(measure, command) for command in commands.values()])
    rows = [
        [name, f"{own.seconds:.2f}", f"{own.megabytes:.0f}", f"{best[0].seconds / own.seconds:.2f}"]
        for name, own in zip(commands, best, strict=True)
    ]
    print_table(["Process", "Seconds", "Peak MB", "Our time / theirs"], rows)
    if best[0].seconds >= MOST_RATIO * best[1].seconds:
        sys.exit(f"A search took {MOST_RATIO} of that time, or more.")


if __name__ == "__main__":
    main()
