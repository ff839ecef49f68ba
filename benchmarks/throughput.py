"""Documents a minute for `ingest --ocr off`, beside the usual recipe of other libraries in recipe.py."""

import argparse
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import chunkwright
from benchmarks.measuring import best_of, compile_ours, measure, ours, print_table
from benchmarks.speed import gather, page_count
from chunkwright.embedding.names import DEFAULT_MODEL

LEAST_GAIN = {"without": 4, "with": 4}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of PDFs")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--vectors", nargs="+", choices=LEAST_GAIN, default=list(LEAST_GAIN))
    parser.add_argument("--model", default=DEFAULT_MODEL, help="by its name on the hub")
    parser.add_argument("--max-tokens", type=int, default=400)
    parser.add_argument("--jobs", type=int, help="for ours; the recipe is one process")
    parser.add_argument("--rounds", type=int, default=1, help="the quickest counts")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep the store of our last run")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists")
    compile_ours()
    with tempfile.TemporaryDirectory() as scratch:
        inputs, store = Path(scratch, "in"), Path(scratch, "store", "ours.db")
        links = gather([arguments.folder], inputs)
        files = links[:: arguments.every]
        for link in set(links) - set(files):
            link.unlink()
        if not (pages := sum(map(page_count, files))):
            parser.error("that folder holds no readable PDF")
        folder, rows = inputs / arguments.folder.resolve().name, []
        for vectors in dict.fromkeys(arguments.vectors):
            rows += compare(folder, len(files), store, vectors, arguments)
        if arguments.keep:
            shutil.move(store, arguments.keep)
    print(f"{len(files)} files, {pages} pages, start-up included, best of {arguments.rounds}\n")
    header = ["Pipeline", "Vectors", "Files with chunks", "Chunks", "Seconds", "CPU seconds"]
    print_table([*header, "Documents a minute", "Gain", "Target", "Met"], rows)
    sys.exit(any(row[-1] == "NO" for row in rows))


def compare(folder, count, store, vectors, arguments):
    flags = ["--store", store, "--model", arguments.model, "--max-tokens", arguments.max_tokens]
    flags += ["--no-vectors"] * (vectors == "without") + ["--jobs", arguments.jobs] * bool(arguments.jobs)

    def ingest(path):
        shutil.rmtree(store.parent, ignore_errors=True)
        store.parent.mkdir()
        return measure(ours("ingest", path, *flags))

    # Downloading the model, and preparing it for its runtime, happen once on a machine.
    (first := folder.parent / "first.txt").write_text("A first run.")
    ingest(first)
    printed = folder.parent / "printed"
    recipe = [sys.executable, Path(__file__).with_name("recipe.py"), folder, arguments.model]
    recipe += [arguments.max_tokens, *["vectors"] * (vectors == "with")]
    own, usual = best_of(arguments.rounds, [partial(ingest, folder), partial(measure, recipe, printed)])
    with chunkwright.Library(store) as library:
        chunks = [record.chunk_count for record in library.status().documents]

    def times(cost):
        return f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{60 * count / cost.seconds:.1f}"

    gain, least = usual.seconds / own.seconds, LEAST_GAIN[vectors]
    verdict = f"{gain:.2f}", f"≥ {least}", "yes" if gain >= least else "NO"
    return [
        ["The usual recipe", vectors, *printed.read_text().split(), *times(usual), "", "", ""],
        ["chunkwright", vectors, sum(map(bool, chunks)), sum(chunks), *times(own), *verdict],
    ]


if __name__ == "__main__":
    main()
