"""Checks on generated files that time and memory grow as they should. Exits 1 where a target is missed."""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import generated
from benchmarks.measuring import best_of, compile_ours, measure, ours, print_table

LEAST_SPEED_UP = 1.7
MOST_MEGABYTES = 500
MOST_SLOWDOWN_A_PAGE = 1.2
MOST_GROWTH = 20  # for ten times the input: linear work grows by 10, and quadratic by 100
PAGES_A_SMALL_FILE = 4


class Checks:
    """Each check yields rows: what was measured, the figure, the target, and whether it is met."""

    def __init__(self, folder, arguments):
        self._folder, self._arguments = folder, arguments
        self._command, self._pages = arguments.command, arguments.pages

    def jobs(self):
        many = self._folder / "many"
        many.mkdir()
        with ProcessPoolExecutor() as pool:
            files = [many / f"{number}.pdf" for number in range(self._pages // PAGES_A_SMALL_FILE)]
            list(
                pool.map(generated.write_report, files, [PAGES_A_SMALL_FILE] * len(files), range(len(files)))
            )
        long = self._file(generated.write_report, self._pages)
        for name, path in ((f"{len(files)} small files", many), (f"one file of {self._pages} pages", long)):
            one, two = self._costs((path, 1), (path, 2))
            gain = one.seconds / two.seconds
            figure = f"{gain:.2f} ({one.seconds:.1f} s, {two.seconds:.1f} s)"
            yield f"Speed-up of --jobs 2, {name}", figure, f"≥ {LEAST_SPEED_UP}", gain >= LEAST_SPEED_UP
            same = self._output(path, 1) == self._output(path, 2)
            yield f"Output of --jobs 2, {name}", "same" if same else "differs", "same", same

    def length(self):
        counts = (self._pages // 10, self._pages)
        paths = [self._file(generated.write_report, count) for count in counts]
        short, long, shared = self._costs((paths[0], 1), (paths[1], 1), (paths[1], 2))
        ratio = (long.seconds / counts[1]) / (short.seconds / counts[0])
        name = f"Time a page, {counts[1]} against {counts[0]} pages"
        yield name, f"{ratio:.2f}", f"≤ {MOST_SLOWDOWN_A_PAGE}", ratio <= MOST_SLOWDOWN_A_PAGE
        for jobs, cost in enumerate((long, shared), 1):
            name = f"Peak MB a process, {counts[1]} pages, --jobs {jobs}"
            yield name, f"{cost.megabytes:.0f}", f"< {MOST_MEGABYTES}", cost.megabytes < MOST_MEGABYTES

    def density(self):
        most = self._arguments.items
        for noun, write in (
            ("characters", generated.write_characters),
            ("segments", generated.write_segments),
        ):
            runs = [(self._file(write, size), 1) for size in (10, most // 10, most)]
            yield self._growth(f"{most} against {most // 10} {noun} on a page", runs)

    def blocks(self):
        """Always by `chunk`, since `convert` cuts nothing."""
        items = self._arguments.items
        # The least of each is cut too, so that start-up takes in what cutting imports.
        for noun, write, suffix, least, most in (
            ("characters in one line", generated.write_line, "txt", 5000, items * 20),
            ("lines in one code block", generated.write_code, "md", 100, items // 5),
            ("columns of ten rows", generated.write_columns, "csv", 5, items // 50),
            ("paragraphs of a message", generated.write_mail, "eml", 20, items // 20),
            ("chapters of a book", generated.write_book, "epub", 2, items // 200),
        ):
            sizes = (min(least, most // 10), most // 10, most)
            runs = [(self._file(write, size, suffix), 1, "chunk") for size in sizes]
            yield self._growth(f"`chunk` of {most} against {most // 10} {noun}", runs)

    def _growth(self, what, runs):
        bare, few, many = self._costs(*runs)
        # Start-up would hide the growth. The floor keeps its jitter from passing for growth.
        growth = (many.seconds - bare.seconds) / max(few.seconds - bare.seconds, 0.05)
        figure = f"{growth:.1f} ({many.seconds:.1f} s)"
        return f"Time beyond start-up, {what}", figure, f"≤ {MOST_GROWTH}", growth <= MOST_GROWTH

    def _file(self, write, size, suffix="pdf"):
        path = self._folder / f"{write.__name__}-{size}.{suffix}"
        if not path.exists():
            # In another process, since a child's peak memory starts from that of its parent.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write, path, size).result()
        return path

    def _costs(self, *runs):
        return best_of(self._arguments.rounds, [partial(self._run, *run) for run in runs])

    def _run(self, path, jobs, command=None):
        command, out = command or self._command, self._out(path, jobs)
        out.mkdir(exist_ok=True)
        for earlier in out.iterdir():
            earlier.unlink()
        store = ["--store", out / "store.db"]
        flags = {"convert": ["--out", out], "chunk": [], "ingest": [*store, "--no-vectors"]}[command]
        return measure(ours(command, path, "--jobs", jobs, *flags), out / "printed")

    def _out(self, path, jobs):
        return self._folder / f"out-{path.stem}-{jobs}"

    def _output(self, path, jobs):
        out = self._out(path, jobs)
        if self._command == "ingest":
            everything = ["sample", "--store", out / "store.db", "--count", 10**9, "--seed", 0]
            measure([sys.executable, "-m", "chunkwright", *everything], out / "printed")
        return {file.name: file.read_bytes() for file in out.iterdir() if "store.db" not in file.name}


def main():
    names = ["jobs", "length", "density", "blocks"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=names, default=names)
    parser.add_argument("--command", choices=["convert", "chunk", "ingest"], default="convert")
    parser.add_argument(
        "--pages", type=int, default=2000, help="of the long file, and of the small ones in all"
    )
    parser.add_argument(
        "--items", type=int, default=100_000, help="on the densest page; the blocks grow with it"
    )
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    arguments = parser.parse_args()
    compile_ours()
    with tempfile.TemporaryDirectory() as scratch:
        checks = Checks(Path(scratch), arguments)
        rows = [row for name in dict.fromkeys(arguments.checks) for row in getattr(checks, name)()]
    header = [f"`{arguments.command}`", "Measured", "Target", "Met"]
    print_table(header, [(*row, "yes" if met else "NO") for *row, met in rows])
    sys.exit(not all(met for *_, met in rows))


if __name__ == "__main__":
    main()
