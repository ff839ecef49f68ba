"""A store that seems to hold only the documents that pass a filter.

It forwards nothing by default. A call that is added to the protocol fails here until it has been confined.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.model.search_options import Order
from chunkwright.model.where import Where, all_of
from chunkwright.store.protocol import (
    EVERY_ORDINAL,
    Filters,
    KeyedVectors,
    Listed,
    Position,
    Rankings,
    Store,
    Vectors,
    Written,
)


class ScopedStore:
    def __init__(self, whole: Store, scope: Where) -> None:
        self._whole, self._scope = whole, scope

    def settings(self) -> StoreSettings | None:
        return self._whole.settings()

    def configure(self, settings: StoreSettings) -> None:
        stored = self.settings()
        if stored and replace(settings, dimensions=stored.dimensions) != stored:
            raise UsageError("A scoped view cannot change the settings, which are those of the whole store.")
        self._whole.configure(settings)

    def loading(self, file_count: int) -> AbstractContextManager[None]:
        return self._whole.loading(file_count)

    def write(self, documents: Sequence[Written]) -> set[str]:
        revisions = self._replaceable([each.record for each in documents])
        # Each is written only over what was checked, in case another view takes its id meanwhile.
        checked = [each for each in documents if each.may_replace(revisions[each.record.doc_id])]
        pinned = [each._replace(replaces=revisions[each.record.doc_id]) for each in checked]
        return self._whole.write(pinned) | (revisions.keys() - {each.record.doc_id for each in checked})

    def set_vectors(
        self, doc_id: str, revision: str, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
    ) -> None:
        if self._revision(doc_id) == revision:
            self._whole.set_vectors(doc_id, revision, ordinals, keys, vectors)

    def pending(self, doc_id: str) -> list[Chunk]:
        return list(filter(self._scope.passes, self._whole.pending(doc_id)))

    def known_vectors(self, keys: Collection[str]) -> dict[str, Vectors]:
        """A key is the hash of a text that the caller holds, and its vector is what the model would give."""
        return self._whole.known_vectors(keys)

    def put_records(self, records: Sequence[DocumentRecord]) -> None:
        self._replaceable(records)
        self._whole.put_records(records)

    def remove(self, *doc_ids: str) -> None:
        self._whole.remove(*(record.doc_id for record in self.records(doc_ids)))

    def records(self, doc_ids: Collection[str] | None = None) -> Iterator[DocumentRecord]:
        wanted = [each.doc_id for each in self.summaries()] if doc_ids is None else doc_ids
        return filter(self._holds, self._whole.records(wanted))

    def summaries(self, where: Where | None = None) -> list[Summary]:
        return self._whole.summaries(all_of(self._scope, where))

    def vectors(self, doc_id: str) -> KeyedVectors:
        revision, vectors = self._revision(doc_id), self._whole.vectors(doc_id)
        return vectors if revision and revision == self._revision(doc_id) else {}

    def document(self, doc_id: str, revision: str) -> bytes | None:
        return self._whole.document(doc_id, revision) if self._revision(doc_id) == revision else None

    def chunks(self, doc_id: str, ordinals: range = EVERY_ORDINAL) -> list[Chunk]:
        return list(filter(self._scope.passes, self._whole.chunks(doc_id, ordinals)))

    def chunk(self, chunk_id: str) -> Chunk | None:
        chunk = self._whole.chunk(chunk_id)
        return chunk if chunk and self._scope.passes(chunk) else None

    def rank(self, text: str | None, vector: Vectors | None, k: int, filters: Filters) -> Rankings:
        return self._whole.rank(text, vector, k, self._narrowed(filters))

    def matches(
        self, text: str, order: Order, after: Position | None, count: int, filters: Filters
    ) -> list[Listed]:
        return self._whole.matches(text, order, after, count, self._narrowed(filters))

    def sample(self, count: int, seed: int | None = None, where: Where | None = None) -> list[Chunk]:
        return self._whole.sample(count, seed, all_of(self._scope, where))

    def tuning(self) -> bytes | None:
        """It only reorders what `rank` gives."""
        return self._whole.tuning()

    def set_tuning(self, tuning: bytes | None) -> None:
        raise UsageError("A scoped view cannot change the tuning, which is that of the whole store.")

    def swapped(self) -> bool:
        return self._whole.swapped()

    def close(self) -> None:
        """Whoever opened the whole store closes it."""

    def _narrowed(self, filters: Filters) -> Filters:
        return replace(filters, where=all_of(self._scope, filters.where))

    def _holds(self, record: DocumentRecord) -> bool:
        return self._scope.passes(record.origin)

    def _revision(self, doc_id: str) -> str | None:
        return next((record.revision for record in self.records([doc_id])), None)

    def _replaceable(self, records: Sequence[DocumentRecord]) -> dict[str, str]:
        for record in records:
            if not self._holds(record):
                raise UsageError(f"{record.file} would fall outside this scope, so nothing was changed.")
        return stored_revisions(self._whole, self._scope, [record.doc_id for record in records])


def stored_revisions(whole: Store, scope: Where, doc_ids: Sequence[str]) -> dict[str, str]:
    """Empty for a new document. Raises if one outside the scope has the id."""
    revisions = dict.fromkeys(doc_ids, "")
    for stored in whole.records(doc_ids):
        if not scope.passes(stored.origin):
            raise UsageError(f"The id {stored.doc_id} is taken outside this scope. Give another.")
        revisions[stored.doc_id] = stored.revision
    return revisions


def unscoped(store: Store) -> Store:
    """For what concerns the store as a whole and reaches no caller, such as the check of its model."""
    return unscoped(store._whole) if isinstance(store, ScopedStore) else store
