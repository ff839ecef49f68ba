"""Brings one store level with another, by copying only the documents that differ."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from chunkwright.model.cancelling import checkpoint
from chunkwright.model.chunk import Chunk, digest
from chunkwright.model.record import DocumentRecord
from chunkwright.store.batches import in_batches, read_whole, without_vectors
from chunkwright.store.codec import record_to_json
from chunkwright.store.protocol import KeyedVectors, Store, Written


class Fingerprint(NamedTuple):
    record: str  # a digest
    vector_count: int  # 0 where the two stores cannot share vectors


Fingerprints = dict[str, Fingerprint]


class Mirror(NamedTuple):
    source: Store
    target: Store
    # Those that the target has for a document's texts. None where it can take the source's.
    own_vectors: Callable[[DocumentRecord, Sequence[Chunk]], KeyedVectors] | None

    def catch_up(self) -> None:
        theirs, ours = self.fingerprints(self.source), self.fingerprints(self.target)
        self._copy([doc_id for doc_id in theirs | ours if theirs.get(doc_id) != ours.get(doc_id)], theirs)

    def catch_up_since(self, agreed: Fingerprints) -> None:
        """For a target that now has writers of its own, whose work is left as it is."""
        theirs, ours = self.fingerprints(self.source), self.fingerprints(self.target)
        changed = [doc_id for doc_id in theirs | agreed if theirs.get(doc_id) != agreed.get(doc_id)]
        self._copy([doc_id for doc_id in changed if ours.get(doc_id) == agreed.get(doc_id)], theirs)

    def fingerprints(self, store: Store) -> Fingerprints:
        return {
            record.doc_id: Fingerprint(_digest(record), 0 if self.own_vectors else record.vector_count)
            for record in store.records()
        }

    def _copy(self, doc_ids: list[str], present: Collection[str]) -> None:
        wanted = [doc_id for doc_id in doc_ids if doc_id in present]
        with self.target.loading(len(wanted)):
            for batch in in_batches(self._documents(wanted)):
                self.target.write(batch)
        self.target.remove(*(doc_id for doc_id in doc_ids if doc_id not in present))

    def _documents(self, doc_ids: list[str]) -> Iterator[Written]:
        for record in self.source.records(doc_ids):
            checkpoint()
            if document := read_whole(self.source, record):
                if self.own_vectors:
                    document = document._replace(vectors=self.own_vectors(document.record, document.chunks))
                yield document


def _digest(record: DocumentRecord) -> str:
    return digest(record_to_json(without_vectors(record)))
