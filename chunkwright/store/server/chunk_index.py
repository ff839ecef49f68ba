"""Writes to the index of chunks, and reads of one generation in it."""

from collections.abc import Iterable, Iterator, Sequence

from chunkwright.model.chunk import Chunk
from chunkwright.store.batches import batched
from chunkwright.store.codec import Json, dump_json
from chunkwright.store.protocol import KeyedVectors, Vectors
from chunkwright.store.server import queries
from chunkwright.store.server.connection import Connection, Refused, Unavailable
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.mapping import chunk_key, chunk_source
from chunkwright.store.server.vector_fields import INDEXED_VECTOR, decode_vector

Generation = tuple[str, int]  # of a document


class ChunkIndex:
    def __init__(self, connection: Connection, indices: Indices) -> None:
        self._connection = connection
        self._indices = indices
        self._alias = indices.chunks

    def write(self, generations: Iterable[tuple[Sequence[Chunk], KeyedVectors, int]]) -> None:
        """The chunks are searchable on return."""
        settings = self._indices.settings()

        def actions() -> Iterator[Json]:
            for chunks, vectors, generation in generations:
                for chunk in chunks:
                    keyed = vectors.get(chunk.ordinal)
                    vector = (keyed[0], self._indices.vector_field.encode(keyed[1])) if keyed else None
                    source = chunk_source(
                        chunk, generation, vector, settings.analyzer if settings else "builtin"
                    )
                    yield {
                        "_id": chunk_key(chunk, generation),
                        "_source": dump_json(source),
                    }

        if refused := self._connection.bulk(self._alias, actions()):
            raise Refused(self._connection.location, refused[0]["status"], refused[0])
        self.refresh()

    def read(self, generation: Generation, *conditions: Json, fields: Sequence[str] = ()) -> list[Json]:
        query = queries.in_generation(*generation, *conditions)
        return list(queries.all_hits(self._connection, self._alias, query, "ordinal", fields))

    def vectors(self, sources: Sequence[Json]) -> list[Vectors]:
        """Where OpenSearch gives 1 for a vector that it left out of a source, its index has the real one."""
        masked = {each["vector_key"] for each in sources if not isinstance(each["vector"], str | list)}
        indexed: Json = {}
        for keys in batched(masked, queries.PAGE_SIZE):
            search = queries.vectors_by_key(keys) | {"script_fields": INDEXED_VECTOR}
            [hits] = queries.run_searches(self._connection, self._alias, [search])
            indexed |= {hit["_source"]["vector_key"]: hit["fields"]["indexed"] for hit in hits}
        if masked - indexed.keys():
            raise Unavailable(f"{self._connection.location} changed while its vectors were read. Try again.")
        return [decode_vector(indexed.get(each["vector_key"]) or each["vector"]) for each in sources]

    def count_vectors(self, generation: Generation) -> int:
        embedded = queries.in_generation(*generation, queries.HAS_VECTOR)
        return queries.count(self._connection, self._alias, embedded)

    def refresh(self) -> None:
        shards = self._connection.request("POST", f"/{self._alias}/_refresh")["_shards"]
        if shards["failed"] or not shards["successful"]:  # a shard that is recovering counts as neither
            raise Unavailable(f"{self._connection.location} could not make new chunks searchable.")

    def delete(self, generations: Iterable[Generation], *sides: str) -> None:
        queries.delete_generations(self._connection, self._alias, generations, sides)
