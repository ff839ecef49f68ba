"""Filters as exact labels, so that every store matches the same chunks whatever a value holds."""

import json
from hashlib import sha256

from chunkwright.model.chunk import Chunk, MetaValue
from chunkwright.store.protocol import Filters


def chunk_labels(chunk: Chunk) -> list[str]:
    files = {_label("file", chunk.file), _label("file", chunk.file.rpartition("/")[2])}
    return sorted(files) + [_label("meta", *item) for item in chunk.meta.items()]


def required_labels(filters: Filters) -> list[list[str]]:
    """A chunk passes if it has a label from each of these groups."""
    groups = [[_label("meta", *item)] for item in filters.meta.items()]
    if filters.files:
        groups.append([_label("file", file) for file in filters.files])
    return groups


def _label(*parts: MetaValue) -> str:
    # 2024.0 is 2024, but neither is "2024". The digest keeps long values under a server's term limit.
    plain = [int(part) if isinstance(part, float) and part.is_integer() else part for part in parts]
    return sha256(json.dumps(plain).encode()).hexdigest()[:32]
