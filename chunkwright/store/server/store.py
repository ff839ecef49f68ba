from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import StoreError
from chunkwright.model.record import Analyzer, DocumentRecord, StoreSettings
from chunkwright.store.checks import admit, admit_vectors, merge_settings
from chunkwright.store.codec import Json, dump_json
from chunkwright.store.protocol import KeyedVectors, Vectors
from chunkwright.store.server import queries
from chunkwright.store.server.connection import Refused
from chunkwright.store.server.mapping import chunk_from_source, chunk_source
from chunkwright.store.server.retrieval import ServerRetrieval
from chunkwright.store.server.vector_fields import decode_vector


class ServerStore(ServerRetrieval):
    def settings(self) -> StoreSettings | None:
        return self._indices.settings()

    def configure(self, settings: StoreSettings) -> None:
        stored = self.settings()
        if (merged := merge_settings(stored, settings)) != stored:
            if merged.analyzer != _analyzer(stored):
                self._indices.change_analyzer(merged.analyzer)
            self._indices.write_settings(merged)

    def replace(self, record: DocumentRecord, chunks: Sequence[Chunk], vectors: KeyedVectors) -> None:
        vectors = admit(self, record, chunks, vectors)
        generation = self._ledger.claim(record.doc_id)
        try:
            self._write(chunks, vectors, generation)
        except StoreError:
            with suppress(StoreError):  # what is left is never found, and goes with the next write
                self._refresh()
                self._delete(record.doc_id, {"gte": generation, "lte": generation})
            raise
        self._switch(record.doc_id, generation, replace(record, vector_count=len(vectors)))

    def set_vectors(
        self, doc_id: str, revision: str, ordinals: Sequence[int], keys: Sequence[str], vectors: Vectors
    ) -> None:
        keyed = admit_vectors(self, ordinals, keys, vectors)
        current = self._ledger.current([doc_id])[doc_id]
        if not keyed or not current.generation or current.revision != revision:
            return
        wanted = queries.in_generation(doc_id, current.generation, {"terms": {"ordinal": list(keyed)}})
        self._write(self._read(wanted), keyed, current.generation)
        self._refresh()
        generation = self._ledger.recount(doc_id, lambda generation: self._count_vectors(doc_id, generation))
        if generation != current.generation:  # the write has brought back chunks that were replaced meanwhile
            self._delete(doc_id, {"lt": generation})

    def pending(self, doc_id: str) -> list[Chunk]:
        # A writer that was stopped between its vectors and their count leaves the count too low.
        chunks = self._current_chunks(doc_id, {"term": {"has_vector": False}})
        if not chunks and self._ledger.current([doc_id])[doc_id].revision:
            self._ledger.recount(doc_id, lambda generation: self._count_vectors(doc_id, generation))
        return chunks

    def known_vectors(self, keys: Collection[str]) -> dict[str, Vectors]:
        wanted = list(keys)
        known: dict[str, Vectors] = {}
        for at in range(0, len(wanted), queries.PAGE_SIZE):
            search = queries.vectors_by_key(wanted[at : at + queries.PAGE_SIZE])
            [hits] = queries.run_searches(self._connection, self._alias, [search])
            known |= {hit["_source"]["vector_key"]: decode_vector(hit["_source"]["vector"]) for hit in hits}
        return known

    def put_record(self, record: DocumentRecord) -> None:
        self._ledger.put_record(record)

    def remove(self, doc_id: str) -> None:
        self._switch(doc_id, self._ledger.claim(doc_id), None)

    def records(self) -> Iterator[DocumentRecord]:
        return self._ledger.records()

    def chunks(self, doc_id: str) -> list[Chunk]:
        return self._current_chunks(doc_id)

    def close(self) -> None:
        self._connection.close()

    def _current_chunks(self, doc_id: str, *conditions: Json) -> list[Chunk]:
        generation, chunks = 0, []
        while (current := self._ledger.current([doc_id])[doc_id].generation) != generation:
            generation = current
            chunks = self._read(queries.in_generation(doc_id, generation, *conditions))
        return chunks

    def _read(self, query: Json) -> list[Chunk]:
        sources = queries.all_hits(self._connection, self._alias, query, "ordinal")
        return [chunk_from_source(source) for source in sources]

    def _count_vectors(self, doc_id: str, generation: int) -> int:
        body = {"query": queries.in_generation(doc_id, generation, {"term": {"has_vector": True}})}
        return int(self._connection.request("POST", f"/{self._alias}/_count", body)["count"])

    def _write(self, chunks: Sequence[Chunk], vectors: KeyedVectors, generation: int) -> None:
        analyzer = _analyzer(self.settings())

        def actions() -> Iterator[Json]:
            for chunk in chunks:
                keyed = vectors.get(chunk.ordinal)
                vector = (keyed[0], self._indices.vector_field.encode(keyed[1])) if keyed else None
                source = dump_json(chunk_source(chunk, generation, vector, analyzer))
                yield {"_id": f"{chunk.doc_id}:{generation}:{chunk.ordinal}", "_source": source}

        if refused := self._connection.bulk(self._alias, actions()):
            raise Refused(self._connection.location, refused[0]["status"], refused[0])

    def _switch(self, doc_id: str, generation: int, record: DocumentRecord | None) -> None:
        # Only in this order is one whole generation searchable at every moment.
        self._refresh()
        current = self._ledger.switch(doc_id, generation, record)
        if current > 1:
            self._delete(doc_id, {"lt": current})

    def _refresh(self) -> None:
        if self._connection.request("POST", f"/{self._alias}/_refresh")["_shards"]["failed"]:
            raise StoreError(f"{self._connection.location} could not make new chunks searchable.")

    def _delete(self, doc_id: str, generations: Json) -> None:
        body = {"query": queries.of_document(doc_id, generations)}
        self._connection.request(
            "POST", f"/{self._alias}/_delete_by_query", body, conflicts="proceed", refresh="true"
        )


def _analyzer(settings: StoreSettings | None) -> Analyzer:
    return settings.analyzer if settings else "builtin"
