"""The index of documents, which says whose chunks are current.

A server has no transactions. So each write of a document first claims the next generation, and
stamps its chunks with it. An entry's generation only ever rises, so chunks of a lower one can
always be deleted, and two writers at once never delete what the winner wrote.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from chunkwright.model.errors import StoreError
from chunkwright.model.record import DocumentRecord, Summary
from chunkwright.store.batches import batched
from chunkwright.store.codec import Json, dump_json, record_from_json, record_to_json, summary_from_json
from chunkwright.store.protocol import MAX_HITS
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.queries import PAGE_SIZE, all_hits, search_indices

MAX_CONFLICTS = 100
COUNTS = ("chunk_count", "vector_count")
_HAS_RECORD = {"exists": {"field": "status"}}
# An error in `_mget` has no status of its own.
_SHARD_AWAY = ("no_shard_available_action_exception", "illegal_index_shard_state_exception")


@dataclass(frozen=True, slots=True)
class Entry:
    claimed: int = 0
    generation: int = 0
    record: Json | None = None  # None before a first write ends, and after removal
    revoked: int = 0  # claims up to this can no longer become current, since a sweep took their chunks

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


class Ledger:
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection = connection
        self._alias = alias

    def claim(self, doc_ids: Collection[str]) -> dict[str, int]:
        entries = self.amend(
            doc_ids, lambda _, entry: replace(entry, claimed=entry.claimed + 1), refresh=False
        )
        return {doc_id: entry.claimed for doc_id, entry in entries.items()}

    def switch(self, claims: Mapping[str, int], records: Mapping[str, DocumentRecord]) -> dict[str, Entry]:
        """Make each claimed generation current, unless a later one already is, or it was revoked."""

        def advance(doc_id: str, entry: Entry) -> Entry:
            if claims[doc_id] <= max(entry.generation, entry.revoked):
                return entry
            return replace(entry, generation=claims[doc_id], record=record_to_json(records[doc_id]))

        return self.amend(records, advance)

    def remove(self, doc_ids: Collection[str]) -> dict[str, Entry]:
        def emptied(_: str, entry: Entry) -> Entry:
            return entry if entry == Entry() else Entry(entry.claimed + 1, entry.claimed + 1)

        return self.amend(doc_ids, emptied)

    def put_records(self, records: Sequence[DocumentRecord]) -> None:
        by_id = {record.doc_id: record for record in records}

        def rewrite(doc_id: str, entry: Entry) -> Entry:
            if by_id[doc_id].revision != entry.stored("revision", ""):
                return entry
            counted = {"vector_count": entry.stored("vector_count", 0)}
            return replace(entry, record=record_to_json(by_id[doc_id]) | counted)

        self.amend(by_id, rewrite)

    def records(self) -> Iterator[DocumentRecord]:
        for source in all_hits(self._connection, self._alias, _HAS_RECORD, "doc_id"):
            yield record_from_json(source["record"])

    def records_of(self, doc_ids: Collection[str]) -> list[DocumentRecord]:
        stored = [doc["_source"]["record"] for doc in self.get(doc_ids).values()]
        return [record_from_json(record) for record in stored if record]

    def summaries(self) -> list[Summary]:
        fields = [f"record.{name}" for name in Summary._fields]
        sources = all_hits(self._connection, self._alias, _HAS_RECORD, "doc_id", fields, MAX_HITS)
        return [summary_from_json(source["record"]) for source in sources]

    def current(self, doc_ids: Collection[str]) -> dict[str, Current]:
        docs = self.get(doc_ids, _source_includes="generation,record.stale,record.revision")
        found = {}
        for doc_id in doc_ids:
            source = docs[doc_id]["_source"] if doc_id in docs else {}
            record = source.get("record") or {}
            found[doc_id] = Current(
                source.get("generation", 0), record.get("stale", False), record.get("revision", "")
            )
        return found

    def replacements(self) -> float:
        """A figure that rises whenever a document is replaced, before its old chunks are deleted."""
        replaced = {"range": {"generation": {"gt": 1}}}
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
                changed = {doc_id: change(doc_id, _entry(docs.get(doc_id))) for doc_id in waiting}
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


def _entry(doc: Json | None) -> Entry:
    if doc is None:
        return Entry()
    source = doc["_source"]
    return Entry(source["claimed"], source["generation"], source["record"], source.get("revoked", 0))


def _action(doc_id: str, entry: Entry, doc: Json | None) -> Json | None:
    """The write of an entry, on condition that it is still as it was read. None where nothing changes."""
    source = {
        "doc_id": doc_id,
        "claimed": entry.claimed,
        "generation": entry.generation,
        "revoked": entry.revoked,
        "status": entry.stored("status", None),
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
