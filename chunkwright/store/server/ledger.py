"""The index of documents, which says whose chunks are current.

A server has no transactions. So each write of a document first claims the next generation, and
stamps its chunks with it. An entry's generation only ever rises, so chunks of a lower one can
always be deleted, and two writers at once never delete what the winner wrote.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from chunkwright.model.errors import StoreError
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.model.where import Where
from chunkwright.store.batches import batched
from chunkwright.store.codec import (
    Json,
    dump_json,
    part_count,
    record_from_json,
    record_to_json,
    summary_from_json,
)
from chunkwright.store.labels import document_labels
from chunkwright.store.migrations import is_old, migrated_summary
from chunkwright.store.protocol import MAX_HITS, Written
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.filtering import where_query
from chunkwright.store.server.queries import PAGE_SIZE, all_hits, search_indices

MAX_CONFLICTS = 100
COUNTS = ("chunk_count", "vector_count")
IS_ENTRY = {"exists": {"field": "claimed"}}  # the index also holds notes, and parsed documents
_HAS_RECORD = {"exists": {"field": "status"}}
# An error in `_mget` has no status of its own.
_SHARD_AWAY = ("no_shard_available_action_exception", "illegal_index_shard_state_exception")


@dataclass(frozen=True, slots=True)
class Entry:
    claimed: int = 0
    generation: int = 0
    record: Json | None = None  # None before a first write ends, and after removal
    revoked: int = 0  # claims up to this can no longer become current, and their writers must start again
    part_count: int = 0  # of the parsed document

    @property
    def revision(self) -> str:
        return str(self.stored("revision", ""))

    def stored(self, name: str, absent: object) -> object:
        return self.record[name] if self.record else absent

    def with_vectors(self, count: int) -> "Entry":
        """A generation only gains vectors, so the higher of two counts is the later one."""
        if not self.record or count <= self.record["vector_count"]:
            return self
        return replace(self, record=self.record | {"vector_count": count})


@dataclass(frozen=True, slots=True)
class Current:
    generation: int
    stale: bool
    revision: str
    part_count: int


class Ledger:
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection = connection
        self._alias = alias

    def claim(self, doc_ids: Collection[str]) -> dict[str, int]:
        entries = self.amend(
            doc_ids, lambda _, entry: replace(entry, claimed=entry.claimed + 1), refresh=False
        )
        return {doc_id: entry.claimed for doc_id, entry in entries.items()}

    def switch(self, claims: Mapping[str, int], documents: Mapping[str, Written]) -> dict[str, Entry]:
        """Make each claim current, unless it is overtaken, revoked or may not replace what is there."""

        def advance(doc_id: str, entry: Entry) -> Entry:
            claim, written = claims[doc_id], documents[doc_id]
            if claim <= max(entry.generation, entry.revoked) or not written.may_replace(entry.revision):
                return entry
            if written.replaces is not None:
                # It has no news of the file, so an earlier claim that has must be made again, not dropped.
                entry = replace(entry, revoked=claim - 1)
            record, parts = record_to_json(written.record), part_count(written.document)
            return replace(entry, generation=claim, record=record, part_count=parts)

        return self.amend(documents, advance)

    def remove(self, doc_ids: Collection[str]) -> dict[str, Entry]:
        def emptied(_: str, entry: Entry) -> Entry:
            return entry if entry == Entry() else Entry(entry.claimed + 1, entry.claimed + 1)

        return self.amend(doc_ids, emptied)

    def put_records(self, records: Sequence[DocumentRecord]) -> None:
        by_id = {record.doc_id: record for record in records}

        def rewrite(doc_id: str, entry: Entry) -> Entry:
            if by_id[doc_id].revision != entry.revision:
                return entry
            counted = {"vector_count": entry.stored("vector_count", 0)}
            return replace(entry, record=record_to_json(by_id[doc_id]) | counted)

        self.amend(by_id, rewrite)

    def recorded(self) -> Iterator[Entry]:
        """All that have a record."""
        return map(_entry, all_hits(self._connection, self._alias, _HAS_RECORD, "doc_id"))

    def entries(self, doc_ids: Collection[str]) -> dict[str, Entry]:
        return {doc_id: _entry(doc["_source"]) for doc_id, doc in self.get(doc_ids).items()}

    def summaries(self, where: Where | None = None) -> list[Summary]:
        query = (
            {"bool": {"filter": [_HAS_RECORD, where_query(where, of_chunks=False)]}} if where else _HAS_RECORD
        )
        fields = [f"record.{name}" for name in (*Summary._fields, "reading.version")]
        sources = all_hits(self._connection, self._alias, query, "doc_id", fields, MAX_HITS)
        return [summary_from_json(migrated_summary(source["record"])) for source in sources]

    def current(self, doc_ids: Collection[str]) -> dict[str, Current]:
        docs = self.get(doc_ids, _source_includes="generation,part_count,record.stale,record.revision")
        found = {}
        for doc_id in doc_ids:
            source = docs[doc_id]["_source"] if doc_id in docs else {}
            record = source.get("record") or {}
            found[doc_id] = Current(
                source.get("generation", 0),
                record.get("stale", False),
                record.get("revision", ""),
                source.get("part_count", 0),
            )
        return found

    def replacements(self) -> float:
        """A number that rises whenever a document is replaced, before its old chunks are deleted."""
        replaced = {"bool": {"filter": [IS_ENTRY, {"range": {"generation": {"gt": 1}}}]}}
        body = {"size": 0, "query": replaced, "aggs": {"all": {"sum": {"field": "generation"}}}}
        [answer] = search_indices(self._connection, [(self._alias, body)])
        return float(answer["aggregations"]["all"]["value"])

    def get(self, doc_ids: Collection[str], **params: str) -> dict[str, Json]:
        """Unlike a search, this sees writes that are not yet refreshed."""
        if not doc_ids:
            return {}
        body = {"ids": list(doc_ids)}
        docs = self._connection.request("POST", f"/{self._alias}/_mget", body, **params)["docs"]
        if failed := next((doc for doc in docs if "error" in doc), None):
            status = 503 if failed["error"].get("type") in _SHARD_AWAY else 500
            raise Refused(self._connection.location, status, failed)
        return {doc["_id"]: doc for doc in docs if doc["found"]}

    def amend(
        self, doc_ids: Collection[str], change: Callable[[str, Entry], Entry], *, refresh: bool = True
    ) -> dict[str, Entry]:
        """Change each entry, starting again on any that another writer changed meanwhile."""
        entries: dict[str, Entry] = {}
        for waiting in batched(doc_ids, PAGE_SIZE):
            for _ in range(MAX_CONFLICTS):
                docs = self.get(waiting)
                changed = {
                    doc_id: change(doc_id, _entry(docs.get(doc_id, {}).get("_source", {})))
                    for doc_id in waiting
                }
                entries |= changed
                actions = [_action(doc_id, entry, docs.get(doc_id)) for doc_id, entry in changed.items()]
                refused = self._connection.bulk(self._alias, filter(None, actions), refresh=refresh)
                if failed := next((item for item in refused if item["status"] != 409), None):
                    raise Refused(self._connection.location, failed["status"], failed)
                if not (waiting := [item["_id"] for item in refused]):
                    break
            else:
                raise StoreError(
                    f"Too many processes are writing the same document to {self._connection.location}."
                )
        return entries


def _entry(source: Json) -> Entry:
    return Entry(**{name: source[name] for name in Entry.__slots__ if name in source})


def _action(doc_id: str, entry: Entry, doc: Json | None) -> Json | None:
    """The write of an entry, on condition that it is still as it was read. None where nothing changes."""
    record = None if not entry.record or is_old(entry.record) else record_from_json(entry.record)
    source = {
        "doc_id": doc_id,
        "claimed": entry.claimed,
        "generation": entry.generation,
        "revoked": entry.revoked,
        "part_count": entry.part_count,
        "status": entry.stored("status", None),
        "labels": record and document_labels(record),
        **{name: entry.stored(name, 0) for name in COUNTS},
        "record": entry.record,
    }
    if source == doc["_source"] if doc else entry == Entry():
        return None
    return {"_id": doc_id, "_source": dump_json(source)} | if_unchanged(doc)


def if_unchanged(doc: Json | None) -> Json:
    """The condition on a bulk action that its target is still as it was read, or still absent."""
    if doc is None:
        return {"_op_type": "create"}
    return {"if_seq_no": doc["_seq_no"], "if_primary_term": doc["_primary_term"]}
