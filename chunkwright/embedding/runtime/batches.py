"""Batches that need no padding: on a CPU, padding costs more than batching saves."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from chunkwright.embedding.protocol import Rows

TOKENS_PER_BATCH = 512  # larger ones fall out of the processor's cache


def unpadded_batches(lengths: Sequence[int]) -> list[list[int]]:
    """Indices in batches of one length each. The longest go first, so that threads end together."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, length in enumerate(lengths):
        by_length[length].append(index)
    batches = []
    for length, indices in sorted(by_length.items(), reverse=True):
        size = max(1, TOKENS_PER_BATCH // max(1, length))
        batches += [indices[start : start + size] for start in range(0, len(indices), size)]
    return batches


def in_given_order(batches: Sequence[list[int]], results: Iterable[Rows]) -> Rows:
    rows = np.concatenate(list(results), dtype=np.float32)
    return rows[np.argsort(np.concatenate(batches))]
