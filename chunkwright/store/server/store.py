from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import Concatenate, ParamSpec

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import StoreError
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.model.where import Where
from chunkwright.store.batches import batched
from chunkwright.store.checks import admit, admit_vectors, merge_settings
from chunkwright.store.codec import Json, record_from_json
from chunkwright.store.protocol import EVERY_ORDINAL, KeyedVectors, Vectors, Written
from chunkwright.store.server import queries
from chunkwright.store.server.chunk_index import ChunkIndex
from chunkwright.store.server.connection import Result, retry_through_outage
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import Entry
from chunkwright.store.server.mapping import chunk_from_source
from chunkwright.store.server.migrations import current_records, migrate_indices, summaries_where
from chunkwright.store.server.parsed_documents import ParsedDocuments
from chunkwright.store.server.pending_requests import PendingRequests
from chunkwright.store.server.refresh_interval import RefreshInterval
from chunkwright.store.server.retrieval import ServerRetrieval
from chunkwright.store.server.sweep import sweep
from chunkwright.store.server.tuning import StoredTuning
from chunkwright.store.server.writer_aliases import PinnedConnection
from chunkwright.store.server.writing import ServerWriter

BULK_LOAD_FILES = 20

Arguments = ParamSpec("Arguments")


def _outlasts_outages(
    method: Callable[Concatenate["ServerStore", Arguments], Result],
) -> Callable[Concatenate["ServerStore", Arguments], Result]:
    """During a load, the method is called again until the server is back."""

    @wraps(method)
    def call(store: "ServerStore", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        attempt = partial(method, store, *args, **kwargs)
        return retry_through_outage(attempt) if store._loads else attempt()

    return call


class ServerStore(ServerRetrieval):
    def __init__(self, connection: PinnedConnection, indices: Indices) -> None:
        super().__init__(connection, indices)
        self._chunks = ChunkIndex(connection, indices)
        self._parsed = ParsedDocuments(connection, indices.documents)
        self._writer = ServerWriter(self._ledger, self._chunks, self._parsed)
        self._interval = RefreshInterval(connection, indices, self._ledger)
        self.requests = PendingRequests(connection, indices.documents)
        self._tuning = StoredTuning(connection, indices)
        self._pinned = connection
        self._loads = 0

    def migrate(self) -> None:
        """Called before any write."""
        migrate_indices(self._connection, self._indices)

    @_outlasts_outages
    def settings(self) -> StoreSettings | None:
        return self._indices.settings()

    @_outlasts_outages
    def configure(self, settings: StoreSettings) -> None:
        stored = self._indices.settings()
        if (merged := merge_settings(stored, settings)) != stored:
            self.migrate()
            if merged.analyzer != (stored.analyzer if stored else "builtin"):
                self._indices.change_analyzer(merged.analyzer)
            self._indices.write_settings(merged)

    @contextmanager
    def loading(self, file_count: int) -> Iterator[None]:
        is_bulk = file_count >= BULK_LOAD_FILES
        tidy = partial(sweep, self._connection, self._indices, self._writer)
        self._loads += 1
        try:
            retry_through_outage(self.migrate)
            retry_through_outage(self._interval.relax if is_bulk else self._interval.restore)
            retry_through_outage(tidy)
            yield
        except BaseException:
            if is_bulk:
                with suppress(StoreError):  # it must not hide the cause, and the next load does it
                    self._interval.restore()
            raise
        else:
            if is_bulk:
                retry_through_outage(self._interval.restore)
            if file_count:  # a worker on another machine may have been killed meanwhile
                retry_through_outage(tidy)
        finally:
            self._loads -= 1

    def write(self, documents: Sequence[Written]) -> set[str]:
        return self._write(admit(self, documents)) if documents else set()

    def set_vectors(
        self, doc_id: str, revision: str, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
    ) -> None:
        if keyed := admit_vectors(self, ordinals, keys, vectors):
            self._write_vectors(doc_id, revision, keyed)

    def pending(self, doc_id: str) -> list[Chunk]:
        return list(map(chunk_from_source, self._current(doc_id, {"term": {"has_vector": False}})))

    @_outlasts_outages
    def known_vectors(self, keys: Collection[str]) -> dict[str, Vectors]:
        known: dict[str, Vectors] = {}
        for some in batched(keys, queries.PAGE_SIZE):
            [hits] = queries.run_searches(self._connection, self._alias, [queries.vectors_by_key(some)])
            sources = [hit["_source"] for hit in hits]
            known.update(
                zip((each["vector_key"] for each in sources), self._chunks.vectors(sources), strict=True)
            )
        return known

    @_outlasts_outages
    def put_records(self, records: Sequence[DocumentRecord]) -> None:
        if records:
            self.migrate()
            self._ledger.put_records(records)

    @_outlasts_outages
    def remove(self, *doc_ids: str) -> None:
        if doc_ids:
            self.migrate()
            self._writer.remove_documents(set(doc_ids))

    def records(self, doc_ids: Collection[str] | None = None) -> Iterator[DocumentRecord]:
        if doc_ids is None:
            pages = batched(self._ledger.recorded(), queries.PAGE_SIZE)
            return (record for page in pages for record in self._records_in(page))
        wanted = batched(sorted(set(doc_ids)), queries.PAGE_SIZE)
        return (record for some in wanted for record in self._records_of(some))

    def summaries(self, where: Where | None = None) -> list[Summary]:
        # A sync asks before its load begins, when the shards of a new or restarted store may not be up.
        return retry_through_outage(partial(summaries_where, self._connection, self._indices, where))

    def vectors(self, doc_id: str) -> KeyedVectors:
        sources = self._current(doc_id, queries.HAS_VECTOR, fields=("ordinal", "vector_key", "vector"))
        pairs = zip(sources, self._chunks.vectors(sources), strict=True)
        return {each["ordinal"]: (each["vector_key"], vector) for each, vector in pairs}

    @_outlasts_outages
    def document(self, doc_id: str, revision: str) -> bytes | None:
        return self._parsed.read(doc_id, revision)

    def chunks(self, doc_id: str, ordinals: range = EVERY_ORDINAL) -> list[Chunk]:
        within = {"range": {"ordinal": {"gte": ordinals.start, "lt": ordinals.stop}}}
        return list(map(chunk_from_source, self._current(doc_id, within)))

    def tuning(self) -> bytes | None:
        return self._tuning.read()

    def set_tuning(self, tuning: bytes | None) -> None:
        self.migrate()
        self._tuning.write(tuning)

    def swapped(self) -> bool:
        return self._pinned.swapped()

    def close(self) -> None:
        self._connection.close()

    @_outlasts_outages
    def _write(self, documents: Sequence[Written]) -> set[str]:
        self.migrate()
        return self._writer.write_documents(documents)

    @_outlasts_outages
    def _write_vectors(self, doc_id: str, revision: str, vectors: KeyedVectors) -> None:
        self.migrate()
        self._writer.write_vectors(doc_id, revision, vectors)

    @_outlasts_outages
    def _records_of(self, doc_ids: Collection[str]) -> list[DocumentRecord]:
        return self._records_in(list(self._ledger.entries(doc_ids).values()))

    def _records_in(self, entries: Sequence[Entry]) -> list[DocumentRecord]:
        return list(map(record_from_json, current_records(self._connection, self._indices, entries)))

    @_outlasts_outages
    def _current(self, doc_id: str, *conditions: Json, fields: Sequence[str] = ()) -> list[Json]:
        generation, sources = 0, []
        while (current := self._ledger.current([doc_id])[doc_id].generation) != generation:
            generation = current
            sources = self._chunks.read((doc_id, generation), *conditions, fields=fields)
        return sources
