"""Times our embedding beside `SentenceTransformer(model).encode(chunks)` in float32, in one process."""

import argparse
import random
import sys
import time
from functools import partial

import numpy as np

import chunkwright
from benchmarks.measuring import best_of, print_table
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import DEFAULT_MODEL, canonical_name
from chunkwright.embedding.protocol import unit_rows
from chunkwright.sync.settings import DEFAULTS

LEAST_SPEED_UP = 4
LEAST_COSINE, LEAST_MEAN_COSINE = 0.995, 0.998


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", help="documents, or folders of them")
    parser.add_argument("--chunks", type=int, default=32, help="how many to draw from those")
    parser.add_argument("--max-tokens", type=int, default=DEFAULTS.max_tokens)
    parser.add_argument("--model", type=canonical_name, default=DEFAULT_MODEL)
    parser.add_argument("--rounds", type=int, default=1, help="the quickest counts")
    arguments = parser.parse_args()
    model, max_tokens = arguments.model, arguments.max_tokens
    chunks, _ = chunkwright.chunk(*arguments.paths, model=model, max_tokens=max_tokens, ocr="off")
    chunks = random.Random(0).sample(chunks, min(arguments.chunks, len(chunks)))
    texts = [chunk.embedding_text for chunk in chunks]
    tokens = sum(chunk.tokens for chunk in chunks)

    import torch
    from sentence_transformers import SentenceTransformer

    embedders = {
        "chunkwright": load_embedder(model).embed_documents,
        # The default model comes in bfloat16, which many CPUs only emulate.
        "sentence-transformers": SentenceTransformer(model, model_kwargs={"dtype": torch.float32}).encode,
    }
    for embed in embedders.values():
        embed(["Warm up."])
    vectors = {}
    runs = [partial(seconds, embed, texts, vectors, name) for name, embed in embedders.items()]
    best = best_of(arguments.rounds, runs)
    ours, theirs = (unit_rows(np.asarray(vectors[name], np.float32)) for name in embedders)
    cosines = np.sum(ours * theirs, axis=1)

    print(f"{len(texts)} chunks, {tokens:,} tokens, best of {arguments.rounds}\n")
    rows = [
        [name, f"{own:.2f}", f"{used:.2f}", f"{tokens / own:,.0f}", f"{own / best[0][0]:.2f}"]
        for name, (own, used) in zip(embedders, best, strict=True)
    ]
    print_table(["Embedder", "Seconds", "CPU seconds", "Tokens a second", "Their time / ours"], rows)
    print(f"Least cosine with ours: {cosines.min():.5f}, mean {cosines.mean():.5f}")
    too_slow = best[1][0] < LEAST_SPEED_UP * best[0][0]
    if too_slow or cosines.min() < LEAST_COSINE or cosines.mean() < LEAST_MEAN_COSINE:
        sys.exit(
            f"The targets are {LEAST_SPEED_UP} times as fast, "
            f"and cosines of {LEAST_COSINE} with a mean of {LEAST_MEAN_COSINE}."
        )


def seconds(embed, texts, vectors, name):
    start, used = time.perf_counter(), time.process_time()
    vectors[name] = embed(texts)
    return time.perf_counter() - start, time.process_time() - used


if __name__ == "__main__":
    main()
