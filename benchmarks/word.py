"""Times our Word reader beside python-docx's plain loop over paragraph text, in one process."""

import argparse
import sys
import time
from functools import partial
from pathlib import Path

import docx

from benchmarks.measuring import print_table
from chunkwright.ingest import read_document
from chunkwright.model.options import ReadOptions

MOST_RATIO = 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of .docx files")
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    arguments = parser.parse_args()
    if not (files := [path for folder in arguments.folders for path in sorted(folder.rglob("[!.~]*.docx"))]):
        parser.error("those folders hold no .docx file")
    readers = {"chunkwright": partial(read_document, options=ReadOptions()), "python-docx": plain_loop}
    # They take turns, so that a busy spell of the machine falls on both.
    rounds = [[seconds(reader, files) for reader in readers.values()] for _ in range(arguments.rounds)]
    best = [min(own) for own in zip(*rounds, strict=True)]
    print(f"{len(files)} files, best of {arguments.rounds}\n")
    rows = [[name, f"{own:.2f}", f"{best[0] / own:.2f}"] for name, own in zip(readers, best, strict=True)]
    print_table(["Reader", "Seconds", "Our time / theirs"], rows)
    if best[0] > MOST_RATIO * best[1]:
        sys.exit(f"Chunkwright took more than {MOST_RATIO} times as long.")


def plain_loop(path):
    return [paragraph.text for paragraph in docx.Document(path).paragraphs]


def seconds(reader, files):
    start = time.perf_counter()
    for path in files:
        reader(path)
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
