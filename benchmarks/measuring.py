"""Whole processes, timed from start to exit."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import chunkwright


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of the process and its workers together
    megabytes: float  # the peak of the largest of them


def ours(*arguments):
    return [sys.executable, "-m", "chunkwright", *arguments, "--ocr", "off"]


def compile_ours():
    """pip does this for an installed package, the peers included, but not for a checkout."""
    compileall.compile_dir(Path(chunkwright.__file__).parent, quiet=1)


def measure(command, output=os.devnull):
    with Path(output).open("wb") as results, tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=results, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        messages.seek(0)
        said = messages.read().decode(errors="replace")
    # Chunkwright exits 1, after its summary, where a file is partial.
    if process.returncode and not (process.returncode == 1 and "\nFiles: " in said):
        sys.exit(f"{' '.join(map(str, command))} ended with {process.returncode}:\n{said[-2000:]}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes)


def best_of(rounds, runs):
    """The quickest of each run. They take turns, so that a busy spell of the machine falls on all."""
    costs = [[run() for run in runs] for _ in range(rounds)]
    return [min(own) for own in zip(*costs, strict=True)]


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
