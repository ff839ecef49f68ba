"""Filters as labels, so that every store matches the same chunks whatever a name or a value holds.

A label is a digest, but that of a number or a moment ends in a text that sorts as the values do. So one
column serves every field, for equality and for ranges.
"""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from hashlib import sha256

from chunkwright.model.chunk import Chunk, MetaValue
from chunkwright.model.fields import Comparable, comparable, items_of
from chunkwright.model.record import DocumentRecord
from chunkwright.model.where import BUILT_IN, BuiltInIs, FieldBetween, FieldIs
from chunkwright.store.protocol import Filters

_LAST = "~"  # sorts after all else that a label holds
_EXPONENT_OFFSET = 50_000
_COMPLEMENT = str.maketrans("0123456789", "9876543210")


def chunk_labels(chunk: Chunk) -> list[str]:
    return [*facet_labels(chunk), *field_labels(chunk.meta)]


def facet_labels(chunk: Chunk) -> list[str]:
    files = {_label("file", chunk.file), _label("file", chunk.file.rpartition("/")[2])}
    return [
        *sorted(files),
        *(_label("site", domain) for domain in _domains(chunk.site)),
        *([_name_label("author", chunk.author)] if chunk.author else []),
        title_label(chunk.title),
    ]


def field_labels(meta: Mapping[str, MetaValue]) -> list[str]:
    items = ((name, item) for name, value in meta.items() for item in items_of(value))
    return sorted({_field_label(name, comparable(item)) for name, item in items})


def document_labels(record: DocumentRecord) -> list[str]:
    return [
        *(_label("built-in", name, getattr(record, name)) for name in BUILT_IN),
        *field_labels(record.fields),
    ]


def required_facets(filters: Filters) -> list[list[str]]:
    """A chunk passes if it has a label from each of these groups. Titles are left to each store.

    So is `Filters.passes_nothing`, since no group is empty.
    """
    groups = [
        [_label("file", file) for file in filters.files or ()],
        [_label("site", site) for site in filters.sites or ()],
        [_name_label("author", author) for author in filters.authors or ()],
    ]
    return [group for group in groups if group]


def allowed_labels(condition: BuiltInIs | FieldIs) -> list[str]:
    if isinstance(condition, BuiltInIs):
        return [_label("built-in", condition.name, text) for text in condition.texts]
    return [_field_label(condition.name, item) for item in condition.allowed]


def label_range(condition: FieldBetween) -> tuple[str, str]:
    """A label passes from the first of these up to, but without, the second."""
    start, low, high = _label(condition.kind, condition.name), condition.low, condition.high
    # A space sorts just after a label, and before any longer one that begins with it.
    first = _sortable(low.value) + ("" if low.included else " ") if low else ""
    end = _sortable(high.value) + (" " if high.included else "") if high else _LAST
    return start + first, start + end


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


def _field_label(name: str, item: Comparable) -> str:
    if item.is_ordered:
        return _label(item.kind, name) + _sortable(item.value)
    return _label("meta", name, item.value)


def _sortable(number: int | float) -> str:
    """Its sign, exponent and exact digits. 2024.0 is 2024, and no integer is rounded."""
    if not number:
        return "o"
    exact = Decimal.from_float(number)
    size = f"{exact.adjusted() + _EXPONENT_OFFSET:05}" + "".join(map(str, exact.as_tuple().digits)).rstrip(
        "0"
    )
    return f"p{size}" if number > 0 else f"n{size.translate(_COMPLEMENT)}{_LAST}"


@lru_cache(maxsize=256, typed=True)  # all the chunks of a document have the same
def _label(*parts: str | bool) -> str:
    # The digest keeps long values under a server's term limit.
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]
