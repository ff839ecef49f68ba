"""Keeps a writer to the two indices that it opened.

Reads go to the store's aliases, and so follow a swap. Writes go to an alias of each index's own, which the
swap removes in the same step. So no write that was meant for the old indices can reach the new ones.
"""

from collections.abc import Iterable

from chunkwright.model.errors import StoreError
from chunkwright.store.checks import SWAPPED
from chunkwright.store.codec import Json
from chunkwright.store.server.connection import Connection, Refused


def writer_alias(index: str) -> str:
    return f"{index}-writer"


def indices_behind(connection: Connection, *aliases: str) -> dict[str, str]:
    """The index of every alias that the indices with these aliases have."""
    found = connection.request("GET", f"/{','.join(aliases)}/_alias", ignore_unavailable="true")
    return {alias: index for index, entry in found.items() for alias in entry["aliases"]}


def add_writer_aliases(connection: Connection, indices: Iterable[str]) -> None:
    actions = [{"add": {"index": index, "alias": writer_alias(index)}} for index in indices]
    connection.request("POST", "/_aliases", {"actions": actions})


class PinnedConnection:
    def __init__(self, connection: Connection) -> None:
        self.location = connection.location
        self._inner = connection
        self._indices: dict[str, str] = {}
        self._has_writers = False

    def bind(self, *aliases: str) -> None:
        found = indices_behind(self._inner, *aliases)
        self._indices = {alias: found[alias] for alias in aliases if alias in found}
        self._has_writers = all(writer_alias(index) in found for index in self._indices.values())

    def swapped(self) -> bool:
        now = indices_behind(self._inner, *self._indices) if self._indices else {}
        return any(now.get(alias, index) != index for alias, index in self._indices.items())

    def request(self, method: str, path: str, body: Json | list[Json] | None = None, **params: str) -> Json:
        alias, _, rest = path.removeprefix("/").partition("/")
        if alias not in self._indices or not (method == "PUT" or rest == "_delete_by_query"):
            return self._inner.request(method, path, body, **params)
        try:
            return self._inner.request(method, f"/{self._writer(alias)}/{rest}", body, **params)
        except Refused as refusal:
            if refusal.status == 404:
                self._stop_if_swapped()
            raise

    def bulk(self, alias: str, actions: Iterable[Json], *, refresh: bool = False) -> list[Json]:
        refused = self._inner.bulk(self._writer(alias), actions, refresh=refresh)
        if any(item["status"] == 404 for item in refused):
            self._stop_if_swapped()
        return refused

    def vector_kind(self) -> str:
        return self._inner.vector_kind()

    def close(self) -> None:
        self._inner.close()

    def _writer(self, alias: str) -> str:
        if alias not in self._indices:
            return alias
        if not self._has_writers:
            self._stop_if_swapped()
            add_writer_aliases(self._inner, self._indices.values())
            self._stop_if_swapped()  # or these would be aliases of the previous store
            self._has_writers = True
        return writer_alias(self._indices[alias])

    def _stop_if_swapped(self) -> None:
        if self.swapped():
            raise StoreError(SWAPPED)
