"""A lock among machines: one record in an index of its own, which its holder keeps rewriting.

A rival takes it only after watching it stand still, so no two clocks have to agree.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from time import monotonic, sleep
from uuid import uuid4

from chunkwright.model.errors import StoreError
from chunkwright.store.codec import Json, dump_json
from chunkwright.store.server.connection import Connection, Refused, retry_through_outage
from chunkwright.store.server.creation import create_index
from chunkwright.store.server.ledger import Ledger, if_unchanged
from chunkwright.store.server.writer_aliases import indices_behind, writer_alias

RENEW_SECONDS = 1.0
LEASE_SECONDS = 30.0
_ID = "lease"


class ServerLock:
    def __init__(self, connection: Connection, store: str, suffix: str) -> None:
        self._connection, self._store, self._suffix = connection, store, suffix
        self._alias = writer_alias(store + suffix)
        self._holder = uuid4().hex
        self._renewing = Lock()

    @contextmanager
    def held(self, refusal: str) -> Iterator[None]:
        if not retry_through_outage(self._acquire):
            raise StoreError(refusal)
        done = Event()
        renewer = Thread(target=self._keep, args=[done], daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            with suppress(StoreError):  # it lapses by itself
                if self.renew():
                    for index in set(indices_behind(self._connection, self._alias).values()):
                        self._connection.request("DELETE", f"/{index}")

    def renew(self) -> bool:
        """Whether it is still ours. If so, it stays ours for `LEASE_SECONDS`."""
        with self._renewing:
            found = self._read()
            return self._is_ours(found) and self._write(found)

    def _keep(self, done: Event) -> None:
        while not done.wait(RENEW_SECONDS):
            with suppress(StoreError):  # the server may come back
                self.renew()

    def _acquire(self) -> bool:
        first, deadline = self._read(), monotonic() + LEASE_SECONDS
        while first and not self._is_ours(first) and monotonic() < deadline:
            sleep(RENEW_SECONDS / 4)
            if self._read() != first:
                return False
        if not first:
            create_index(self._connection, self._store, self._suffix, self._alias, {"enabled": False})
        return self._write(first)

    def _is_ours(self, found: Json | None) -> bool:
        return found is not None and found["_source"]["holder"] == self._holder

    def _read(self) -> Json | None:
        try:
            return Ledger(self._connection, self._alias).get([_ID]).get(_ID)
        except Refused as refusal:
            if refusal.kind != "index_not_found_exception":
                raise
            return None

    def _write(self, found: Json | None) -> bool:
        action = {"_id": _ID, "_source": dump_json({"holder": self._holder})} | if_unchanged(found)
        refused = self._connection.bulk(self._alias, [action])
        if refused and refused[0]["status"] != 409:
            raise Refused(self._connection.location, refused[0]["status"], refused[0])
        # A write whose answer was lost is sent again, and then conflicts with itself.
        return not refused or self._is_ours(self._read())
