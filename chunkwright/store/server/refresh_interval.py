"""The chunk index's refresh interval, which a bulk load relaxes.

The relaxed value is one that nobody would choose, so it is never taken for the user's own. Theirs
is noted before each load and never erased, so any process can restore it, in any order.
"""

from chunkwright.store.codec import Json, dump_json
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import Ledger

RELAXED = "60013ms"
_SETTING = "index.refresh_interval"
_NOTE = "index-settings"  # its id among the documents' entries


class RefreshInterval:
    def __init__(self, connection: Connection, indices: Indices, ledger: Ledger) -> None:
        self._connection = connection
        self._indices = indices
        self._ledger = ledger

    def relax(self) -> None:
        if (own := self._read()) in (RELAXED, "-1"):
            return
        note = {"_id": _NOTE, "_source": dump_json({"index_settings": {"refresh_interval": own}})}
        if refused := self._connection.bulk(self._indices.documents, [note]):
            raise Refused(self._connection.location, refused[0]["status"], refused[0])
        try:
            self._write(RELAXED)
        except Refused as refusal:
            if refusal.status not in (400, 403):  # the server or the account rules it out, and can still load
                raise

    def restore(self) -> None:
        if self._read() == RELAXED:
            note = self._ledger.get([_NOTE]).get(_NOTE)
            self._write(note["_source"]["index_settings"]["refresh_interval"] if note else None)

    def _read(self) -> str | None:
        path = f"/{self._indices.chunks}/_settings/{_SETTING}"
        indices = self._connection.request("GET", path, flat_settings="true")
        return next((index["settings"].get(_SETTING) for index in indices.values()), None)

    def _write(self, interval: str | None) -> None:
        change: Json = {"refresh_interval": interval}
        self._connection.request("PUT", f"/{self._indices.chunks}/_settings", change)
