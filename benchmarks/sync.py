"""On many small files: an ingest with nothing to do, and the memory of a first one. Exits 1 on a miss."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.measuring import best_of, compile_ours, measure, ours, print_table
from benchmarks.small_files import write_small

MOST_WALKS = 3
MOST_GROWTH = 1.5
SUFFIXES = (".txt", ".md", ".html", ".csv")
FILES_A_FOLDER = 100
SETTLE = 3  # seconds: the times of a file just written prove nothing, so it is hashed again


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=7, help="the quickest counts")
    parser.add_argument("--vectors", action="store_true", help="embed too, which takes far longer")
    arguments = parser.parse_args()
    if (most := arguments.files) < 20:
        parser.error("--files must be at least 20")
    compile_ours()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [write_folder(Path(scratch, str(count)), count) for count in (1, most // 10, most)]
        time.sleep(SETTLE)
        flags = [] if arguments.vectors else ["--no-vectors"]
        commands = [ours("ingest", folder, "--store", f"{folder}.db", *flags) for folder in folders]
        _, few, many = map(peak_megabytes, commands)
        runs = [partial(seconds, commands[0]), partial(seconds, commands[2]), partial(walk, folders[2])]
        start_up, whole, bare = best_of(arguments.rounds, runs)
    figures = f"{whole:.3f} s, start-up {start_up:.3f} s, walk {bare:.3f} s"
    rows = [(f"No change in {most} files, in bare walks", (whole - start_up) / bare, figures, MOST_WALKS)]
    for name, less, more in zip(("parent", "largest worker"), few, many, strict=True):
        title = f"Peak memory of the {name}, {most} against {most // 10} files"
        rows.append((title, more / less, f"{more:.0f} MB, {less:.0f} MB", MOST_GROWTH))
    print_table(
        ["`ingest`", "Measured", "Target", "Met"],
        [
            (title, f"{ratio:.2f} ({figures})", f"≤ {target}", "yes" if ratio <= target else "NO")
            for title, ratio, figures, target in rows
        ],
    )
    sys.exit(any(ratio > target for _, ratio, _, target in rows))


def write_folder(folder, count):
    dice = random.Random(0)
    for number in range(count):
        write_small(folder / str(number // FILES_A_FOLDER) / f"{number}{dice.choice(SUFFIXES)}", dice)
    return folder


def peak_megabytes(command):
    """Of the parent and of its largest worker. Sampled, since the system reports only the greater."""
    parent = worker = 0
    with tempfile.TemporaryFile("w+") as messages:
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=messages)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = max(parent, process.memory_info().rss)
                # A child shows its parent's memory, and command line, until it runs its own program.
                workers = [child for child in process.children() if "-P" in child.cmdline()]
                worker = max([worker, *(child.memory_info().rss for child in workers)])
            time.sleep(0.02)
        if process.returncode:
            messages.seek(0)
            sys.exit(f"The first ingest ended with {process.returncode}:\n{messages.read()[-2000:]}")
    return parent / 1e6, worker / 1e6


def seconds(command):
    return measure(command).seconds


def walk(folder):
    start = time.perf_counter()
    for parent, _, names in os.walk(folder):
        for name in names:
            os.stat(os.path.join(parent, name))  # noqa: PTH116, PTH118 (pathlib would slow the baseline)
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
