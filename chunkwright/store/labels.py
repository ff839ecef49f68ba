"""Filters as exact labels, so that every store matches the same chunks whatever a value holds."""

import json
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256

from chunkwright.model.chunk import Chunk, MetaItem
from chunkwright.model.fields import items_of
from chunkwright.store.protocol import Filters


def chunk_labels(chunk: Chunk) -> list[str]:
    files = {_label("file", chunk.file), _label("file", chunk.file.rpartition("/")[2])}
    return [
        *sorted(files),
        *{_label("meta", name, item) for name, value in chunk.meta.items() for item in items_of(value)},
        *(_label("site", domain) for domain in _domains(chunk.site)),
        *([_name_label("author", chunk.author)] if chunk.author else []),
        title_label(chunk.title),
    ]


def required_labels(filters: Filters) -> list[list[str]]:
    """A chunk passes if it has a label from each of these groups. Titles are left to each store.

    So is `Filters.passes_nothing`, since no group is empty.
    """
    groups = [
        *([_label("meta", *item)] for item in filters.meta.items()),
        [_label("file", file) for file in filters.files or ()],
        [_label("site", site) for site in filters.sites or ()],
        [_name_label("author", author) for author in filters.authors or ()],
    ]
    return [group for group in groups if group]


def title_label(title: str) -> str:
    return _name_label("title", title)


def _domains(host: str) -> Iterator[str]:
    """The host, and each domain that it lies in. An address lies in none."""
    is_address = host.rpartition(".")[2].isdigit()
    while host:
        yield host
        host = "" if is_address else host.partition(".")[2]


def _name_label(field: str, name: str) -> str:
    return _label(field, " ".join(name.split()).casefold())


@lru_cache(maxsize=256, typed=True)  # all the chunks of a document have the same
def _label(*parts: MetaItem) -> str:
    # 2024.0 is 2024, but neither is "2024". The digest keeps long values under a server's term limit.
    plain = [int(part) if isinstance(part, float) and part.is_integer() else part for part in parts]
    return sha256(json.dumps(plain).encode()).hexdigest()[:32]
