"""Writes to the store in batches, and tells of each document once it is there."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic

from chunkwright.chunking import with_earlier_ids
from chunkwright.embedding.tokens import locate_tokenizer
from chunkwright.model.cancelling import checkpoint
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.model.report import Observer
from chunkwright.store import Store, Written
from chunkwright.store.checks import merge_settings
from chunkwright.sync.records import with_chunks
from chunkwright.sync.vectors import Vectoriser

# A batch ends at whichever comes first. Its age is the most work that an interruption loses.
MAX_FILES, MAX_CHUNKS, MAX_SECONDS = 200, 1_000, 1.0

Told = Callable[[DocumentRecord | None], object]  # None where it was out of date, and so was not written


def configure(store: Store, settings: StoreSettings, vectoriser: Vectoriser | None) -> None:
    """New settings that cannot work are refused here, before anything is written."""
    stored = store.settings()
    if (merged := merge_settings(stored, settings)) != stored:
        locate_tokenizer(merged.tokenizer)
        if vectoriser:
            vectoriser.embedder()
        store.configure(merged)


class Writer:
    def __init__(self, store: Store, observer: Observer) -> None:
        self._store, self._observer = store, observer
        self.prepare: Callable[[], object] = lambda: None  # called before anything is written
        self._documents: list[tuple[Written, Told]] = []
        self._records: list[tuple[DocumentRecord, Told]] = []
        self._chunk_count = 0
        self._begun = 0.0

    def write(self, document: Written, tell: Told, *, inherits_ids: bool) -> None:
        """With `inherits_ids`, a chunk that the store has already keeps the id that it has there."""
        record, fresh = document.record, document.chunks
        chunks = with_earlier_ids(fresh, self._store.chunks(record.doc_id)) if inherits_ids else fresh
        inherited = any(one.id != other.id for one, other in zip(chunks, fresh, strict=True))
        record = replace(
            with_chunks(record, chunks), vector_count=len(document.vectors), inherited_ids=inherited
        )
        self._begin()
        self._documents.append((document._replace(record=record, chunks=chunks), tell))
        self._chunk_count += len(chunks)
        self.flush_if_due()

    def put_record(self, record: DocumentRecord, tell: Told) -> None:
        self._begin()
        self._records.append((record, tell))
        self.flush_if_due()

    def flush_if_due(self) -> None:
        full = len(self._documents) + len(self._records) >= MAX_FILES or self._chunk_count >= MAX_CHUNKS
        if full or monotonic() - self._begun > MAX_SECONDS:
            self.flush()

    def flush(self) -> None:
        checkpoint()
        documents, records = self._documents, self._records
        self._documents, self._records, self._chunk_count = [], [], 0
        if documents or records:
            self.prepare()
        began = monotonic()
        outdated = self._store.write([document for document, _ in documents]) if documents else set()
        seconds = monotonic() - began
        if records:
            self._store.put_records([record for record, _ in records])
        for document, tell in documents:
            if document.record.doc_id in outdated:
                tell(None)
            else:
                self._observer.timed(document.record.path, "write", seconds / len(documents))
                tell(document.record)
        for record, tell in records:
            tell(record)

    def _begin(self) -> None:
        if not (self._documents or self._records):
            self._begun = monotonic()
