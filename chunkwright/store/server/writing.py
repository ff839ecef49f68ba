"""The order of requests that keeps one whole generation of a document searchable at every moment.

Each method can be cut off anywhere, and called again.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from chunkwright.model.errors import StoreError
from chunkwright.store.protocol import KeyedVectors, Written
from chunkwright.store.server.chunk_index import ChunkIndex, Generation
from chunkwright.store.server.ledger import Entry, Ledger
from chunkwright.store.server.mapping import chunk_from_source
from chunkwright.store.server.parsed_documents import ParsedDocuments

MAX_REVOCATIONS = 20


class ServerWriter(NamedTuple):
    ledger: Ledger
    chunks: ChunkIndex
    parsed: ParsedDocuments

    def write_documents(self, documents: Sequence[Written]) -> set[str]:
        """Returns the documents that were not current."""
        waiting = {document.record.doc_id: document for document in documents}
        outdated: set[str] = set()
        for _ in range(MAX_REVOCATIONS):
            claims = self.ledger.claim(waiting)
            outdated |= {doc_id for doc_id, document in waiting.items() if not document.is_current()}
            waiting = {doc_id: document for doc_id, document in waiting.items() if doc_id not in outdated}
            if not waiting:
                return outdated
            self._stage(waiting, claims)
            entries = self.ledger.switch(claims, waiting)
            self._delete_superseded(entries)
            lost = {doc_id: entry for doc_id, entry in entries.items() if entry.generation != claims[doc_id]}
            self.delete([(doc_id, claims[doc_id]) for doc_id in lost])
            outdated |= {doc_id for doc_id in lost if not waiting[doc_id].may_replace(lost[doc_id].revision)}
            revoked = {doc_id for doc_id, entry in lost.items() if claims[doc_id] <= entry.revoked}
            waiting = {doc_id: waiting[doc_id] for doc_id in revoked - outdated}
        raise StoreError("Other ingests into this store keep starting, and undo this one's writes.")

    def write_vectors(self, doc_id: str, revision: str, vectors: KeyedVectors) -> None:
        current = self.ledger.current([doc_id])[doc_id]
        if not current.generation or current.revision != revision:
            return
        sources = self.chunks.read((doc_id, current.generation), {"terms": {"ordinal": list(vectors)}})
        self.chunks.write([(list(map(chunk_from_source, sources)), vectors, current.generation)])
        entries = self.ledger.amend(
            [doc_id],
            lambda _, entry: entry.with_vectors(self.chunks.count_vectors((doc_id, entry.generation))),
        )
        if entries[doc_id].generation != current.generation:
            self._delete_superseded(entries)  # the write has brought back chunks that were replaced meanwhile

    def remove_documents(self, doc_ids: Collection[str]) -> None:
        self.chunks.refresh()  # a deletion misses what is not yet searchable
        self._delete_superseded(self.ledger.remove(doc_ids))

    def delete(self, generations: Sequence[Generation], *sides: str) -> None:
        self.chunks.delete(generations, *sides)
        self.parsed.delete(generations, *sides)

    def _stage(self, documents: Mapping[str, Written], claims: Mapping[str, int]) -> None:
        try:
            self.chunks.write(
                (each.chunks, each.vectors, claims[doc_id]) for doc_id, each in documents.items()
            )
            self.parsed.write((doc_id, claims[doc_id], each.document) for doc_id, each in documents.items())
        except StoreError:
            with suppress(StoreError):  # what is left is never found, and goes with the next sweep
                self.chunks.refresh()
                self.delete([(doc_id, claims[doc_id]) for doc_id in documents])
            raise

    def _delete_superseded(self, entries: Mapping[str, Entry]) -> None:
        self.delete(
            [(doc_id, each.generation) for doc_id, each in entries.items() if each.generation > 1], "lt"
        )
