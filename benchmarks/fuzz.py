"""Fuzzes our own parsers, guided by coverage, and goes on past findings. Exits 1 if there are any."""

import argparse
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path
from reprlib import Repr

import atheris

from benchmarks.measuring import print_table

MINUTES = {
    "number_formats": 15,
    "numbering": 15,
    "filters": 15,
    "queries": 15,
    "quotes": 3,
    "page_ranges": 0.5,
}
INPUT_SECONDS = 5  # of processor time, which a busy machine does not stretch
FINDING = "A new finding"
_BRIEF = Repr()
_BRIEF.maxstring, _BRIEF.maxdict = 300, 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(MINUTES)}; by default all")
    parser.add_argument("--minutes", type=float, help="for each target")
    parser.add_argument(
        "--corpus", type=Path, default=".cache/fuzz", help="inputs are kept here for next time"
    )
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.scratch:
        fuzz(*arguments.targets, arguments.minutes, arguments.corpus, arguments.scratch)
    rows = [
        run(name, arguments.minutes or MINUTES[name], arguments.corpus)
        for name in arguments.targets or MINUTES
    ]
    print_table(["Target", "Seconds", "Processor seconds", "Inputs", "Findings"], rows)
    sys.exit(any(row[-1] for row in rows))


def run(name, minutes, corpus):
    """In a process of its own, since the fuzzer never returns."""
    started, spent = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    (corpus / name).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, (log := corpus / f"{name}.log").open("w") as said:
        options = ["--minutes", str(minutes), "--corpus", corpus, "--scratch", scratch]
        code = subprocess.call([sys.executable, "-m", __spec__.name, name, *options], stderr=said)
    said = log.read_text(errors="replace")
    if code:
        sys.exit(f"Fuzzing {name} ended with {code}:\n{said[-2000:]}")
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - spent
    inputs = int(re.search(r"Done (\d+) runs", said)[1])
    return name, round(time.monotonic() - started), round(spent), f"{inputs:,}", said.count(FINDING)


def fuzz(name, minutes, corpus, scratch):
    with atheris.instrument_imports(include=["chunkwright"]):
        from benchmarks.fuzz_targets import TARGETS, small_library

        library = small_library(scratch / "small.db")
    target, places = TARGETS[name], set()

    def too_slow(*_):
        raise TimeoutError(f"more than {INPUT_SECONDS} s")

    def try_input(data):
        signal.setitimer(signal.ITIMER_PROF, INPUT_SECONDS)
        try:
            target(atheris.FuzzedDataProvider(data), library)
        except Exception as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            frames = list(traceback.walk_tb(error.__traceback__))[1:]
            if (place := (type(error), frames[-1][0].f_code, frames[-1][1])) not in places:
                places.add(place)
                print(FINDING, file=sys.stderr)
                print(f"{name}, with {_BRIEF.repr(frames[0][0].f_locals)}\ninput {data.hex()}")
                print(*traceback.format_exception(error, limit=-4), sep="", flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)

    signal.signal(signal.SIGPROF, too_slow)
    limits = [f"-max_total_time={round(minutes * 60)}", "-max_len=400", "-len_control=0"]
    limits.append("-entropic_scale_per_exec_time=1")  # quick inputs are mutated more often
    atheris.Setup([name, str(corpus / name), f"-artifact_prefix={corpus}/", *limits], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
