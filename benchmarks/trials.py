"""What the fault checks share: the command, a store's content, and a tally of misses."""

import sys
from collections import Counter

import chunkwright


class Trial:
    def __init__(self):
        self.counts = Counter()
        self.misses = 0

    def expect_none(self, name, found):
        self.counts[name] += len(found)
        self.misses += len(found)
        for each in found:
            print(f"{name}: {each}", file=sys.stderr)


def command(*arguments, store):
    return [sys.executable, "-m", "chunkwright", *map(str, arguments), "--store", str(store)]


def held(store):
    """The records, and each file's chunks in order."""
    chunks = {}
    with chunkwright.Library(store) as library:
        records = library.status().documents
        # More than the records admit to, so that a stray chunk shows.
        found = library.sample(100 + 2 * sum(record.chunk_count for record in records), seed=0)
    for chunk in sorted(found, key=lambda chunk: chunk.ordinal):
        chunks.setdefault(chunk.file, []).append(chunk.to_json())
    return records, chunks
