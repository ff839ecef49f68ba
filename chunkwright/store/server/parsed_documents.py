"""Parsed documents, in parts beside the ledger's entries, where no search or listing has to carry them.

Like chunks, they are stamped with their generation, written before the switch, and deleted after the next.
"""

from base64 import b64decode
from collections.abc import Iterable

from chunkwright.store.batches import batched
from chunkwright.store.codec import dump_json, encoded_parts
from chunkwright.store.server import queries
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.ledger import Ledger

IS_PART = {"exists": {"field": "part"}}
PARTS_A_READ = 4


class ParsedDocuments:
    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection, self._alias = connection, alias
        self._ledger = Ledger(connection, alias)

    def write(self, documents: Iterable[tuple[str, int, bytes | None]]) -> None:
        actions = (
            {
                "_id": _part_id(doc_id, generation, part),
                "_source": dump_json(
                    {"doc_id": doc_id, "generation": generation, "part": part, "parsed": text}
                ),
            }
            for doc_id, generation, document in documents
            for part, text in enumerate(encoded_parts(document))
        )
        # A deletion misses what is not yet searchable.
        if refused := self._connection.bulk(self._alias, actions, refresh=True):
            raise Refused(self._connection.location, refused[0]["status"], refused[0])

    def read(self, doc_id: str, revision: str) -> bytes | None:
        tried = None
        while (entry := self._ledger.current([doc_id])[doc_id]).generation != tried:
            if entry.revision != revision or not entry.part_count:
                return None
            tried = entry.generation  # if parts are missing, it may have been written again since
            ids = [_part_id(doc_id, entry.generation, part) for part in range(entry.part_count)]
            found = {
                key: doc for some in batched(ids, PARTS_A_READ) for key, doc in self._ledger.get(some).items()
            }
            if len(found) == len(ids):
                return b"".join(b64decode(found[key]["_source"]["parsed"]) for key in ids)
        return None

    def delete(self, generations: Iterable[tuple[str, int]], *sides: str) -> None:
        queries.delete_generations(self._connection, self._alias, generations, sides, IS_PART)


def _part_id(doc_id: str, generation: int, part: int) -> str:
    return f"parsed:{doc_id}:{generation}:{part}"
