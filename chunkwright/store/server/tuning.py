"""A store's tuning, in parts beside the ledger's entries. The `_meta` names the current ones."""

from base64 import b64decode
from hashlib import sha256

from chunkwright.store.codec import Json, dump_json, encoded_parts, part_count
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import Ledger


class StoredTuning:
    def __init__(self, connection: Connection, indices: Indices) -> None:
        self._connection, self._indices = connection, indices
        self._ledger = Ledger(connection, indices.documents)
        self._held: tuple[list[str], bytes | None] = ([], None)

    def read(self) -> bytes | None:
        held, ids = self._held, _part_ids(self._indices.meta)
        while ids != held[0]:
            found = {key: doc for part in ids for key, doc in self._ledger.get([part]).items()}
            parts = (b64decode(found[key]["_source"]["parsed"]) for key in ids if key in found)
            held = ids, b"".join(parts) if ids else None
            if len(found) == len(ids):
                self._held = held
            else:  # it may have been replaced meanwhile
                ids = _part_ids(self._indices.read_meta())
        return held[1]

    def write(self, tuning: bytes | None) -> None:
        old = _part_ids(self._indices.read_meta())
        mark = {"tuning": tuning and {"digest": sha256(tuning).hexdigest(), "parts": part_count(tuning)}}
        ids = _part_ids(mark)
        parts = zip(ids, encoded_parts(tuning), strict=True)
        self._send([{"_id": key, "_source": dump_json({"parsed": text})} for key, text in parts])
        self._indices.change_meta(mark)
        self._send([{"_op_type": "delete", "_id": key} for key in old if key not in ids])

    def _send(self, actions: list[Json]) -> None:
        for refused in self._connection.bulk(self._indices.documents, actions):
            if refused["status"] != 404:
                raise Refused(self._connection.location, refused["status"], refused)


def _part_ids(meta: Json) -> list[str]:
    mark = meta.get("tuning") or {"parts": 0}
    return [f"tuning:{mark['digest']}:{part}" for part in range(mark["parts"])]
