"""The index of documents, which says whose chunks are current.

A server has no transactions. So each write of a document first claims the next generation, and
stamps its chunks with it. An entry's generation only ever rises, so chunks of a lower one can
always be deleted, and two writers at once never delete what the winner wrote.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from urllib.parse import quote

from chunkwright.model.errors import StoreError
from chunkwright.model.record import DocumentRecord
from chunkwright.store.codec import Json, record_from_json, record_to_json
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.queries import all_hits

MAX_CONFLICTS = 100


@dataclass(frozen=True, slots=True)
class Entry:
    claimed: int = 0
    generation: int = 0
    record: Json | None = None  # None before a first write ends, and after removal


@dataclass(frozen=True, slots=True)
class Current:
    generation: int
    stale: bool
    revision: str


class Ledger:
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection = connection
        self._alias = alias

    def claim(self, doc_id: str) -> int:
        return self._amend(
            doc_id, lambda entry: replace(entry, claimed=entry.claimed + 1), refresh=False
        ).claimed

    def switch(self, doc_id: str, generation: int, record: DocumentRecord | None) -> int:
        """Make a claimed generation current, unless a later one already is. Return the current one."""
        stored = record_to_json(record) if record else None

        def advance(entry: Entry) -> Entry:
            return (
                replace(entry, generation=generation, record=stored)
                if generation > entry.generation
                else entry
            )

        return self._amend(doc_id, advance).generation

    def put_record(self, record: DocumentRecord) -> None:
        def rewrite(entry: Entry) -> Entry:
            counted = replace(record, vector_count=(entry.record or {}).get("vector_count", 0))
            return replace(entry, record=record_to_json(counted))

        self._amend(record.doc_id, rewrite)

    def recount(self, doc_id: str, count_vectors: Callable[[int], int]) -> int:
        """Record how many vectors the current generation has, and return that generation."""

        def recounted(entry: Entry) -> Entry:
            counted = {"vector_count": count_vectors(entry.generation)}
            return replace(entry, record=entry.record and entry.record | counted)

        return self._amend(doc_id, recounted).generation

    def records(self) -> Iterator[DocumentRecord]:
        for source in all_hits(self._connection, self._alias, {"exists": {"field": "status"}}, "doc_id"):
            yield record_from_json(source["record"])

    def current(self, doc_ids: Collection[str]) -> dict[str, Current]:
        sources = {
            doc["_id"]: doc["_source"]
            for doc in self._get(doc_ids, _source_includes="generation,record.stale,record.revision")
        }
        found = {}
        for doc_id in doc_ids:
            source = sources.get(doc_id, {})
            record = source.get("record") or {}
            found[doc_id] = Current(
                source.get("generation", 0), record.get("stale", False), record.get("revision", "")
            )
        return found

    def _get(self, doc_ids: Collection[str], **params: str) -> list[Json]:
        """Unlike a search, this sees writes that are not yet refreshed."""
        if not doc_ids:
            return []
        body = {"ids": list(doc_ids)}
        docs = self._connection.request("POST", f"/{self._alias}/_mget", body, **params)["docs"]
        if failed := [doc for doc in docs if "error" in doc]:
            raise Refused(self._connection.location, 500, failed[0])
        return [doc for doc in docs if doc["found"]]

    def _amend(self, doc_id: str, change: Callable[[Entry], Entry], *, refresh: bool = True) -> Entry:
        path = f"/{self._alias}/_doc/{quote(doc_id, safe='')}"
        for _ in range(MAX_CONFLICTS):
            entry, unchanged = Entry(), {"op_type": "create"}
            for doc in self._get([doc_id]):
                source = doc["_source"]
                entry = Entry(source["claimed"], source["generation"], source["record"])
                unchanged = {"if_seq_no": str(doc["_seq_no"]), "if_primary_term": str(doc["_primary_term"])}
            entry = change(entry)
            body = {
                "doc_id": doc_id,
                "claimed": entry.claimed,
                "generation": entry.generation,
                "status": entry.record and entry.record["status"],
                "record": entry.record,
            }
            options = unchanged | {"require_alias": "true", "refresh": str(refresh).lower()}
            try:
                self._connection.request("PUT", path, body, **options)
                return entry
            except Refused as refusal:
                if refusal.status != 409:
                    raise
        raise StoreError(f"Too many processes are writing the same document to {self._connection.location}.")
