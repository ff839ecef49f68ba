"""Writes to the store in batches, and reports each file once it is there."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from chunkwright.model.chunk import Chunk
from chunkwright.model.record import DocumentRecord
from chunkwright.pipeline.identity import SourceFile
from chunkwright.pipeline.report import Observer
from chunkwright.pipeline.sync.planning import Change
from chunkwright.store import KeyedVectors, Store, Written

# A batch ends at whichever comes first. Its age is the most work that an interruption loses.
MAX_FILES, MAX_CHUNKS, MAX_SECONDS = 200, 1_000, 1.0


class _Waiting(NamedTuple):
    change: Change
    record: DocumentRecord
    written: Written | None  # None where only the record changes


class Writer:
    def __init__(
        self, store: Store, observer: Observer, on_stored: Callable[[Change, DocumentRecord], object]
    ) -> None:
        self._store, self._observer, self._on_stored = store, observer, on_stored
        self._batch: list[_Waiting] = []
        self._chunk_count = 0
        self._begun = 0.0
        self.overtaken: list[SourceFile] = []  # they changed after they were read, and were not written

    def write(
        self, change: Change, record: DocumentRecord, chunks: Sequence[Chunk], vectors: KeyedVectors
    ) -> None:
        record = replace(record, vector_count=len(vectors))
        self._chunk_count += len(chunks)
        self._add(_Waiting(change, record, Written(record, chunks, vectors, change.seen.is_current)))

    def put_record(self, change: Change, record: DocumentRecord) -> None:
        self._add(_Waiting(change, record, None))

    def flush_if_due(self) -> None:
        full = len(self._batch) >= MAX_FILES or self._chunk_count >= MAX_CHUNKS
        if full or monotonic() - self._begun > MAX_SECONDS:
            self.flush()

    def flush(self) -> None:
        batch, self._batch, self._chunk_count = self._batch, [], 0
        began = monotonic()
        documents = [each.written for each in batch if each.written]
        refused = self._store.write(documents) if documents else set()
        if records := [each.record for each in batch if not each.written]:
            self._store.put_records(records)
        seconds = monotonic() - began
        for change, record, written in batch:
            if record.doc_id in refused:
                self.overtaken.append(change.file)
                continue
            if written:
                self._observer.timed(record.path, "write", seconds / len(documents))
            self._on_stored(change, record)

    def _add(self, waiting: _Waiting) -> None:
        if not self._batch:
            self._begun = monotonic()
        self._batch.append(waiting)
        self.flush_if_due()
