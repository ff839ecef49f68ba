"""A store of documents, as the Python API and the commands use it."""

import os
from collections.abc import Sequence
from threading import RLock
from typing import Self

from chunkwright.model.ranking import Ranking
from chunkwright.pipeline.browsing import Browsing
from chunkwright.pipeline.crawl.crawling import Crawling
from chunkwright.pipeline.pages import Painter
from chunkwright.pipeline.searching import Searching
from chunkwright.pipeline.transfer.moving import Moving
from chunkwright.pipeline.walk import PathLike
from chunkwright.store import ServerAuth, Store, open_store

DEFAULT_STORE = "chunkwright.db"


class Library(Crawling, Searching, Browsing, Moving):
    """`store` is a file, or the URL of a server's index, or one such URL for each node.

    The store is opened on first use, and only `ingest`, `crawl` and `import_from` create one. `model` is for
    a new store: one that holds vectors already uses their model, and refuses any other until it is reindexed.
    Threads can share one.
    """

    def __init__(
        self,
        store: PathLike | Sequence[PathLike] | None = None,
        *,
        model: str | None = None,
        auth: ServerAuth | None = None,
        ranking: Ranking | None = None,
    ) -> None:
        store = DEFAULT_STORE if store is None else store
        places = [store] if isinstance(store, str | os.PathLike) else store
        self._locations = [os.fspath(place) for place in places]
        self.ranking = ranking or Ranking()
        self._model = model
        self._auth = auth
        self._store: Store | None = None
        self._stores: list[Store] = []
        self._writable = False
        self._opening = RLock()
        self._painter = Painter()

    def close(self) -> None:
        self._painter.close()
        with self._opening:
            while self._stores:
                self._stores.pop().close()
            self._store = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self, *, create: bool = False) -> Store:
        with self._opening:
            if create and self._store and self._store.swapped():
                self._follow_swap(self._store, self._store.settings())
                self._writable = False
            if self._store is None or (create and not self._writable):
                opened = open_store(self._locations, create=create, auth=self._auth)
                # Another thread may still be searching the one that this replaces.
                self._stores.append(opened)
                self._store, self._writable = opened, create
            return self._store
