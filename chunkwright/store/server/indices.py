"""A store's two indices, each behind an alias, and what the chunk index's `_meta` says of the store."""

from dataclasses import asdict
from typing import NamedTuple

from chunkwright.model.errors import NoStoreError, StoreError
from chunkwright.model.options import Analyzer
from chunkwright.model.record import StoreSettings
from chunkwright.store.codec import FORMAT_VERSION, Json, check_format, settings_from_json
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.creation import REPLICAS, WHOLE_SOURCE, create_index, refused_settings
from chunkwright.store.server.mapping import CHUNK_PROPERTIES, ENTRY_PROPERTIES, IK_WORDS
from chunkwright.store.server.queries import count
from chunkwright.store.server.vector_fields import VECTOR_FIELDS


class Home(NamedTuple):
    """The name and number of new indices. Those of a reindex are named for the store that they will be."""

    name: str
    number: int


def mappings_of(connection: Connection, name: str) -> Json | None:
    """None where there is no such index or alias, and empty for an alias of several."""
    try:
        indices = list(connection.request("GET", f"/{name}/_mapping").values())
    except Refused as refusal:
        if refusal.status == 404:
            return None
        raise
    return indices[0]["mappings"] if len(indices) == 1 else {}


class Indices:
    meta: Json  # as it was last read

    def __init__(self, connection: Connection, *, create: bool, home: Home | None = None) -> None:
        self._connection = connection
        self.chunks = connection.location.index
        self._home = home or Home(self.chunks, 1)
        if create and mappings_of(connection, self.chunks) is None:
            self._create()
        meta = self.read_meta()
        is_spare = self.chunks.endswith(("-next", "-previous"))
        self.documents: str = f"{self.chunks}-documents" if is_spare else meta["documents"]
        self.vector_field = VECTOR_FIELDS[meta["vectors"]]

    def settings(self) -> StoreSettings | None:
        meta = self.read_meta()
        self.vector_field = VECTOR_FIELDS[meta["vectors"]]  # a swap may have changed it
        stored = meta.get("settings")
        return settings_from_json(stored) if stored else None

    def write_settings(self, settings: StoreSettings) -> None:
        size = settings.dimensions
        fields = None if size is None else {"vector": self.vector_field.mapping(size)}
        self.change_meta({"settings": asdict(settings)}, fields)

    def change_meta(self, values: Json, new_fields: Json | None = None) -> None:
        meta = self.read_meta() | values
        change = {"_meta": {"chunkwright": meta}} | ({"properties": new_fields} if new_fields else {})
        self._connection.request("PUT", f"/{self.chunks}/_mapping", change)
        self.meta = meta

    def change_analyzer(self, analyzer: Analyzer) -> None:
        location = self._connection.location
        if count(self._connection, self.chunks):
            raise StoreError(
                f"{location} holds chunks, so its analyzer is fixed. Change it with chunkwright reindex."
            )
        if analyzer != "ik":
            return
        try:
            self._connection.request("PUT", f"/{self.chunks}/_mapping", {"properties": {"words": IK_WORDS}})
        except Refused as refusal:
            if refusal.status != 400 or "ik_" not in str(refusal):
                raise
            raise StoreError(
                f"{location} has no IK plugin. Install analysis-ik on every node, or give --analyzer builtin."
            ) from refusal

    def read_meta(self) -> Json:
        location = self._connection.location
        mappings = mappings_of(self._connection, self.chunks)
        if mappings is None:
            raise NoStoreError(f"There is no store at {location}. Ingest some files first.")
        meta: Json | None = mappings.get("_meta", {}).get("chunkwright")
        if meta is None:
            raise StoreError(f"{location} is not a Chunkwright store. Choose another index name.")
        check_format(meta["format"], location)
        self.meta = meta
        return meta

    def _create(self) -> None:
        documents = f"{self.chunks}-documents"
        entries = {"_meta": {"chunkwright_documents": self._home.name}, "properties": ENTRY_PROPERTIES}
        if (found := mappings_of(self._connection, documents)) is None:
            self._create_index(documents, REPLICAS, entries)
        elif found.get("_meta") != entries["_meta"]:
            raise StoreError(f"The index {documents} is in use for something else. Choose another name.")
        elif count(self._connection, documents) and not mappings_of(self._connection, self.chunks):
            # Those records would tell the next ingest that nothing has changed.
            raise StoreError(
                f"{self._connection.location} has lost its chunks. "
                f"To start again, delete the index behind {documents} too."
            )
        else:  # an older release may have made it
            self.map_entries(documents)
        # The chunk index comes last, since the store exists once it does.
        try:
            self._create_chunks(self._connection.vector_kind())
        except Refused as refusal:
            # Asking for the list of plugins would need a privilege on the whole cluster.
            if "knn" not in refused_settings(refusal):
                raise
            self._create_chunks("script")

    def _create_chunks(self, vectors: str) -> None:
        meta = {"format": FORMAT_VERSION, "vectors": vectors, "documents": f"{self._home.name}-documents"}
        settings = REPLICAS | ({"knn": True} | WHOLE_SOURCE if vectors == "knn_vector" else {})
        self._create_index(
            self.chunks, settings, {"_meta": {"chunkwright": meta}, "properties": CHUNK_PROPERTIES}
        )

    def map_entries(self, documents: str) -> None:
        self._connection.request("PUT", f"/{documents}/_mapping", {"properties": ENTRY_PROPERTIES})

    def _create_index(self, alias: str, settings: Json, mappings: Json) -> None:
        suffix = f"{alias.removeprefix(self.chunks)}-{self._home.number:06}"
        strict = {"dynamic": "strict"} | mappings
        create_index(self._connection, self._home.name, suffix, alias, strict, settings)
        if mappings_of(self._connection, alias) is None:
            raise StoreError(
                f"The index {self._home.name}{suffix} is in use for something else. Choose another name."
            )
