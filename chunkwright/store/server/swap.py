"""A server store's spares: pairs of numbered indices, among which the aliases move."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from dataclasses import replace

from chunkwright.model.errors import StoreError
from chunkwright.store.checks import DAMAGED_SPARE, REINDEXING
from chunkwright.store.codec import Json
from chunkwright.store.location import ServerLocation
from chunkwright.store.protocol import Spare, Store
from chunkwright.store.server import connect, open_server_store
from chunkwright.store.server.indices import Home
from chunkwright.store.server.lock import ServerLock
from chunkwright.store.server.sweep import totals_agree
from chunkwright.store.server.writer_aliases import add_writer_aliases, indices_behind, writer_alias


class ServerSpares:
    def __init__(self, location: ServerLocation) -> None:
        self._live = location
        self._connection = connect(location)
        self._lock = ServerLock(self._connection, location.index, "-reindex-lock")

    def locations(self, spare: Spare | None) -> tuple[str, ...]:
        return tuple(f"{node}/{self._location(spare).index}" for node in self._live.nodes)

    def locked(self) -> AbstractContextManager[None]:
        return self._lock.held(REINDEXING)

    def exists(self, spare: Spare) -> bool:
        location = self._location(spare)
        found = self._connection.request("GET", f"/{location.index}/_mapping", ignore_unavailable="true")
        metas = [index["mappings"].get("_meta", {}).get("chunkwright", {}) for index in found.values()]
        if any(meta.get("documents") != self._aliases(None)[1] for meta in metas):
            raise StoreError(f"{location} was not made by reindexing this store, and reindex needs its name.")
        return any("settings" in meta for meta in metas)

    def create_next(self) -> None:
        numbers = [
            re.search(r"[-_](\d{6})$", index) for index in self._indices(None) + self._indices("previous")
        ]
        home = Home(self._live.index, 1 + max((int(number[1]) for number in numbers if number), default=1))
        open_server_store(self._location("next"), create=True, home=home).close()

    def swap(self, spare: Spare, is_ready: Callable[[], bool]) -> bool:
        old, new = self._indices(None), self._indices(spare)
        if not len(old) == len(new) == 2:
            raise StoreError(f"{self._live} or its {spare} store lacks an alias, so nothing was swapped.")
        for each in (None, spare):  # so that no writer of an older release outlives the swap
            with closing(open_server_store(self._location(each), create=False)) as store:
                store.migrate()
        add_writer_aliases(self._connection, old)  # only an alias that exists can be removed
        replaced = self._indices("previous") if spare == "next" else []
        actions: list[Json] = [{"remove_index": {"index": index}} for index in replaced]
        for verb, indices, aliases in (
            ("remove", old, [writer_alias(index) for index in old]),
            ("remove", old, self._aliases(None)),
            ("remove", new, self._aliases(spare)),
            ("add", new, self._aliases(None)),
            ("add", old, self._aliases("previous")),
        ):
            actions += [{verb: {"index": i, "alias": a}} for i, a in zip(indices, aliases, strict=True)]
        self._connection.request("POST", f"/{','.join(old + new)}/_refresh")
        if not totals_agree(self._connection, *self._aliases(spare)):
            raise StoreError(DAMAGED_SPARE.format(spare))
        if not is_ready():
            return False
        self._require_lock()
        self._connection.request("POST", "/_aliases", {"actions": actions})
        self._connection.request("POST", f"/{','.join(old)}/_refresh")
        return True

    def discard(self, spare: Spare) -> None:
        if indices := self._indices(spare):
            self._require_lock()
            self._connection.request("DELETE", f"/{','.join(indices)}")

    def open(self, spare: Spare | None) -> Store:
        return open_server_store(self._location(spare), create=False)

    def close(self) -> None:
        self._connection.close()

    def _require_lock(self) -> None:
        if not self._lock.renew():
            raise StoreError(f"This run stalled, and another reindex has taken over {self._live}.")

    def _location(self, spare: Spare | None) -> ServerLocation:
        return replace(self._live, index=f"{self._live.index}-{spare}") if spare else self._live

    def _aliases(self, spare: Spare | None) -> list[str]:
        name = self._location(spare).index
        return [name, f"{name}-documents"]

    def _indices(self, spare: Spare | None) -> list[str]:
        found = indices_behind(self._connection, *self._aliases(spare))
        return [found[alias] for alias in self._aliases(spare) if alias in found]
