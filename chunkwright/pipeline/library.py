"""A store of documents, as the Python API and the commands use it."""

import os
from collections.abc import Sequence
from typing import Self

from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.pipeline.ingesting import Ingesting
from chunkwright.pipeline.searching import Searching
from chunkwright.pipeline.status import StoreStatus
from chunkwright.pipeline.transfer.moving import Moving
from chunkwright.pipeline.walk import PathLike
from chunkwright.store import ServerAuth, Store, open_store

DEFAULT_STORE = "chunkwright.db"


class Library(Ingesting, Searching, Moving):
    """`store` is a file, or the URL of a server's index, or one such URL for each node.

    The store is opened on first use, and only `ingest` and `import_from` create one. `model` is for a new
    store: one that holds vectors already uses their model, and refuses any other until it is reindexed.
    """

    def __init__(
        self,
        store: PathLike | Sequence[PathLike] | None = None,
        *,
        model: str | None = None,
        auth: ServerAuth | None = None,
    ) -> None:
        store = DEFAULT_STORE if store is None else store
        places = [store] if isinstance(store, str | os.PathLike) else store
        self._locations = [os.fspath(place) for place in places]
        self._model = model
        self._auth = auth
        self._store: Store | None = None
        self._writable = False

    def sample(self, count: int = 5, *, seed: int | None = None) -> list[Chunk]:
        if count < 1:
            raise UsageError("A sample needs at least one chunk.")
        return self._open().sample(count, seed)

    def status(self) -> StoreStatus:
        store = self._open()
        return StoreStatus(store.settings(), sorted(store.records(), key=lambda r: (r.source, r.file)))

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self, *, create: bool = False) -> Store:
        if create and self._store and self._store.swapped():
            self._follow_swap(self._store, self._store.settings())
            self.close()
        if self._store is None or (create and not self._writable):
            self.close()
            self._store, self._writable = open_store(self._locations, create=create, auth=self._auth), create
        return self._store
