"""Times our embedding beside `SentenceTransformer(model).encode(chunks)`, in one process."""

import argparse
import random
import sys
import time
from functools import partial

import numpy as np

import chunkwright
from benchmarks.measuring import best_of, print_table
from chunkwright.chunking import embedded_text
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import DEFAULT_MODEL, canonical_name
from chunkwright.embedding.protocol import unit_rows
from chunkwright.embedding.runtime.exporting import LEAST_COSINE
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from chunkwright.sync.settings import DEFAULTS

LEAST_SPEED_UP = 2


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
    count = token_counter(locate_tokenizer(model))
    texts = [embedded_text(chunk, count_tokens=count, max_tokens=max_tokens) for chunk in chunks]
    tokens = sum(chunk.tokens for chunk in chunks)

    import torch
    from sentence_transformers import SentenceTransformer

    embedders = {
        "chunkwright": load_embedder(model).embed_documents,
        "sentence-transformers": SentenceTransformer(model).encode,
        # The default model comes in bfloat16, which many CPUs only emulate.
        "the same, in float32": SentenceTransformer(model, model_kwargs={"dtype": torch.float32}).encode,
    }
    for embed in embedders.values():
        embed(["Warm up."])
    vectors = {}
    runs = [partial(seconds, embed, texts, vectors, name) for name, embed in embedders.items()]
    best = best_of(arguments.rounds, runs)
    ours, *others = (unit_rows(np.asarray(vectors[name], np.float32)) for name in embedders)
    cosine = min(np.sum(ours * theirs, axis=1).min() for theirs in others)

    print(f"{len(texts)} chunks, {tokens:,} tokens, best of {arguments.rounds}\n")
    rows = [
        [name, f"{own:.2f}", f"{tokens / own:,.0f}", f"{own / best[0]:.2f}"]
        for name, own in zip(embedders, best, strict=True)
    ]
    print_table(["Embedder", "Seconds", "Tokens a second", "Their time / ours"], rows)
    print(f"Least cosine with ours: {cosine:.5f}")
    if best[1] < LEAST_SPEED_UP * best[0] or cosine < LEAST_COSINE:
        sys.exit(f"The targets are {LEAST_SPEED_UP} times as fast, and a cosine of {LEAST_COSINE}.")


def seconds(embed, texts, vectors, name):
    start = time.perf_counter()
    vectors[name] = embed(texts)
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
