"""Whole documents, read from a store that others may be writing to, and written to one in batches."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from chunkwright.model.errors import StoreError
from chunkwright.model.record import DocumentRecord
from chunkwright.store.protocol import Store, Written

CHUNKS_A_BATCH = 500
MAX_READS = 20

Item = TypeVar("Item")


def read_whole(store: Store, record: DocumentRecord) -> Written | None:
    """One revision of the document, which may be later than `record`. None if it has been removed."""
    doc_id = record.doc_id
    for _ in range(MAX_READS):
        chunks, vectors = store.chunks(doc_id), store.vectors(doc_id)
        document = store.document(doc_id, record.revision)
        latest = next(iter(store.records([doc_id])), None)
        if latest is None:
            return None
        if without_vectors(latest) == without_vectors(record):
            return Written(latest, chunks, vectors, document=document)
        record = latest
    raise StoreError(f"{record.file} keeps changing in the store. Try again when the ingest has ended.")


def without_vectors(record: DocumentRecord) -> DocumentRecord:
    return replace(record, vector_count=0)


def in_batches(documents: Iterable[Written]) -> Iterator[list[Written]]:
    batch: list[Written] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.chunks) + 1
        if size >= CHUNKS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
