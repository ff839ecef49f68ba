"""The order of requests that keeps one whole generation of a document searchable at every moment.

Each function can be cut off anywhere, and called again.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from chunkwright.model.errors import StoreError
from chunkwright.store.protocol import KeyedVectors, Written
from chunkwright.store.server.chunk_index import ChunkIndex
from chunkwright.store.server.ledger import Entry, Ledger
from chunkwright.store.server.mapping import chunk_from_source

MAX_REVOCATIONS = 20


def write_documents(ledger: Ledger, chunks: ChunkIndex, documents: Sequence[Written]) -> set[str]:
    """Returns the documents that were not current."""
    waiting = {document.record.doc_id: document for document in documents}
    outdated: set[str] = set()
    for _ in range(MAX_REVOCATIONS):
        claims = ledger.claim(waiting)
        outdated |= {doc_id for doc_id, document in waiting.items() if not document.is_current()}
        waiting = {doc_id: document for doc_id, document in waiting.items() if doc_id not in outdated}
        if not waiting:
            return outdated
        _stage(chunks, waiting, claims)
        entries = ledger.switch(claims, {doc_id: document.record for doc_id, document in waiting.items()})
        _delete_superseded(chunks, entries)
        revoked = [doc_id for doc_id, entry in entries.items() if entry.generation < claims[doc_id]]
        chunks.delete((doc_id, claims[doc_id]) for doc_id in revoked)
        waiting = {doc_id: waiting[doc_id] for doc_id in revoked}
    raise StoreError("Other ingests into this store keep starting, and undo this one's writes.")


def write_vectors(
    ledger: Ledger, chunks: ChunkIndex, doc_id: str, revision: str, vectors: KeyedVectors
) -> None:
    current = ledger.current([doc_id])[doc_id]
    if not current.generation or current.revision != revision:
        return
    generation = doc_id, current.generation
    sources = chunks.read(generation, {"terms": {"ordinal": list(vectors)}})
    chunks.write([(list(map(chunk_from_source, sources)), vectors, current.generation)])
    entries = ledger.amend(
        [doc_id], lambda _, entry: entry.with_vectors(chunks.count_vectors((doc_id, entry.generation)))
    )
    if entries[doc_id].generation != current.generation:
        _delete_superseded(chunks, entries)  # the write has brought back chunks that were replaced meanwhile


def remove_documents(ledger: Ledger, chunks: ChunkIndex, doc_ids: Collection[str]) -> None:
    chunks.refresh()  # a deletion misses what is not yet searchable
    _delete_superseded(chunks, ledger.remove(doc_ids))


def _stage(chunks: ChunkIndex, documents: Mapping[str, Written], claims: Mapping[str, int]) -> None:
    try:
        chunks.write((each.chunks, each.vectors, claims[doc_id]) for doc_id, each in documents.items())
    except StoreError:
        with suppress(StoreError):  # what is left is never found, and goes with the next sweep
            chunks.refresh()
            chunks.delete((doc_id, claims[doc_id]) for doc_id in documents)
        raise


def _delete_superseded(chunks: ChunkIndex, entries: Mapping[str, Entry]) -> None:
    chunks.delete_before((doc_id, entry.generation) for doc_id, entry in entries.items())
