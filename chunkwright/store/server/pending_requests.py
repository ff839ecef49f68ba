"""What queued runs have asked for a document, so that the latest holds in whatever order their tasks run.

A note among the ledger's entries holds it. It is pending until a write that began after the note becomes
current, since that write either obeyed the note or came from a later run.
"""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

from chunkwright.store.batches import batched
from chunkwright.store.codec import Json, dump_json
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.ledger import Ledger, if_unchanged
from chunkwright.store.server.queries import PAGE_SIZE


class Pending(NamedTuple):
    asked: Json | None  # None where nothing was ever noted
    generation: int
    claimed: int
    note: Json | None  # as it was read


class PendingRequests:
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection, self._alias = connection, alias
        self._ledger = Ledger(connection, alias)

    def add(self, doc_ids: Collection[str], asked: Json) -> None:
        for waiting in batched(doc_ids, PAGE_SIZE):
            some = list(waiting)
            while waiting:
                found = self.read(waiting)
                waiting = self._put(
                    found, {key: {"asked": (found[key].asked or {}) | asked} for key in found}
                )
            # Only claims that are read after the note is there cover every writer that has missed it.
            found = self.read(some)
            self._put(
                found, {key: {"asked": each.asked, "after": each.claimed} for key, each in found.items()}
            )

    def clear(self, doc_id: str, pending: Pending) -> None:
        """Unless a later run has added to it since it was read."""
        if pending.note and pending.note["_source"]["record"]["asked"] != "{}":
            self._put({doc_id: pending}, {doc_id: {"asked": {}}})

    def read(self, doc_ids: Collection[str]) -> dict[str, Pending]:
        ids = [*doc_ids, *map(_note_id, doc_ids)]
        docs = self._ledger.get(ids, _source_includes="generation,claimed,record.asked,record.after")
        return {doc_id: _pending(docs.get(doc_id), docs.get(_note_id(doc_id))) for doc_id in doc_ids}

    def _put(self, found: Mapping[str, Pending], notes: Mapping[str, Json]) -> list[str]:
        """Returns the documents whose notes changed meanwhile, and were left so."""
        actions = [
            {
                "_id": _note_id(doc_id),
                "_source": dump_json({"record": note | {"asked": dump_json(note["asked"])}}),
            }
            | if_unchanged(found[doc_id].note)
            for doc_id, note in notes.items()
        ]
        refused = self._connection.bulk(self._alias, actions)
        if failed := next((item for item in refused if item["status"] != 409), None):
            raise Refused(self._connection.location, failed["status"], failed)
        conflicts = {item["_id"] for item in refused}
        return [doc_id for doc_id in notes if _note_id(doc_id) in conflicts]


def _note_id(doc_id: str) -> str:
    return f"asked:{doc_id}"


def _pending(entry: Json | None, note: Json | None) -> Pending:
    generation, claimed = (entry["_source"][name] if entry else 0 for name in ("generation", "claimed"))
    if note is None:
        return Pending(None, generation, claimed, None)
    stored = note["_source"]["record"]
    is_done = generation > stored.get("after", generation)
    # It is kept as text, since a server that filters a source may drop an empty value.
    return Pending({} if is_done else json.loads(stored["asked"]), generation, claimed, note)
