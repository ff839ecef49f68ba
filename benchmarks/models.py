"""Times the first ingest after the download, and reranking 20 hits, beside another checkout."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import chunkwright
from benchmarks.measuring import measure, ours, print_table

ROOT = Path(__file__).parents[1]
HITS = 20
RERANK = """
import json, sys, time
from chunkwright.embedding.reranker import load_reranker
passages, reranker, costs = json.load(sys.stdin), load_reranker(), []
for _ in range(4):
    start, used = time.perf_counter(), time.process_time()
    reranker.scores("What was the total cost for the year?", passages)
    costs.append((time.perf_counter() - start, time.process_time() - used))
print(*min(costs))
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout whose dependencies are installed here too")
    parser.add_argument(
        "paths", nargs="*", default=[ROOT / "fixtures"], help="documents to draw the hits from"
    )
    arguments = parser.parse_args()
    chunks, _ = chunkwright.chunk(*arguments.paths, ocr="off")
    passages = [chunk.text for chunk in random.Random(0).choices(chunks, k=HITS)]
    own, other = (costs(checkout.resolve(), passages) for checkout in (ROOT, arguments.other))
    rows = [
        [f"{job}, {unit}", f"{mine:.2f}", f"{theirs:.2f}", f"{theirs / mine:.2f}"]
        for job in own
        for unit, mine, theirs in zip(("seconds", "CPU seconds"), own[job], other[job], strict=True)
    ]
    print_table(["Job", "This checkout", "The other", "Its time / ours"], rows)


def costs(checkout, passages):
    """Each checkout begins with an empty cache of its own. The models must have been downloaded."""
    with tempfile.TemporaryDirectory() as scratch, chdir(checkout):
        os.environ.update(CHUNKWRIGHT_CACHE=scratch, PYTHONPATH=str(checkout))
        first = measure(
            ours("ingest", ROOT / "fixtures" / "report.pdf", "--store", Path(scratch, "store.db"))
        )
        printed = subprocess.check_output([sys.executable, "-c", RERANK], input=json.dumps(passages).encode())
    return {"First ingest": first[:2], f"Reranking {HITS} hits": list(map(float, printed.split()))}


if __name__ == "__main__":
    main()
