"""Warm queries on the embedded store, beside a baseline that only embeds the query and scans the vectors."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import chunkwright
from benchmarks.generated_store import grow_store, questions
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import DEFAULT_MODEL

WARM_UP = 10


def milliseconds(call, queries):
    times = []
    for query in queries:
        start = time.perf_counter()
        call(query)
        times.append(1000 * (time.perf_counter() - start))
    return times


def measure(path, model, query_count):
    """No query is asked twice in one mode, and none of those that warm the store is timed."""
    embedder, queries = load_embedder(model), questions(WARM_UP + query_count)
    dimensions = len(embedder.embed_query("warm"))
    with chunkwright.Library(path) as library:
        first, *hybrid = milliseconds(library.search, queries)
        hybrid = hybrid[WARM_UP - 1 :]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )
        chunks = library.status().totals()["chunks"]
    with chunkwright.Library(path) as library:
        keyword = milliseconds(lambda query: library.search(query, mode="keyword"), queries)[WARM_UP:]
    matrix = np.random.default_rng(0).random((chunks, dimensions), np.float32)
    scans = milliseconds(lambda query: np.argpartition(matrix @ embedder.embed_query(query), -5), queries)
    baseline, median = np.median(scans[WARM_UP:]), np.median(hybrid)
    figures = [
        baseline,
        median,
        np.percentile(hybrid, 95),
        median / baseline,
        np.median(keyword),
        first,
        peak,
    ]
    return f"| {chunks:,} | " + " | ".join(f"{figure:,.1f}" for figure in figures) + " |"


def build(path, chunk_count, model):
    grow_store(path, chunk_count, model, len(load_embedder(model).embed_query("size")))


def in_new_process(function, *arguments):
    """So that each size has its own peak of memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, nargs="+", default=[100_000], help="the sizes of store")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores here, and reuse them")
    parser.add_argument("--rounds", type=int, default=100, help="how many queries are timed")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    print("| Chunks | Baseline ms | Hybrid ms | Hybrid p95 | Ratio | Keyword ms | First query ms | Peak MB |")
    print("|---" * 8 + "|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for size in arguments.chunks:
            path = (arguments.keep or Path(scratch)) / f"{size}.db"
            in_new_process(build, path, size, arguments.model)
            print(in_new_process(measure, path, arguments.model, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
