"""A `Library`'s hold on its store: opened on first use, and followed through a reindex's swap."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import get_args
from urllib.parse import urlsplit

from chunkwright.embedding.names import Model, model_name
from chunkwright.model.declaration import Request
from chunkwright.model.errors import NoStoreError, UsageError
from chunkwright.model.paths import PathLike
from chunkwright.model.record import StoreSettings
from chunkwright.store import ServerAuth, Store, is_url, open_store
from chunkwright.store.checks import merge_settings
from chunkwright.store.protocol import Spare
from chunkwright.store.sqlite.scrubbing import scrub
from chunkwright.store.swap import Spares, open_spares
from chunkwright.sync.settings import resolve_settings

SQLITE_FILE_ENDINGS = ("", "-wal", "-shm", "-journal")


def locations_of(store: PathLike | Sequence[PathLike]) -> list[str]:
    return [os.fspath(place) for place in ([store] if isinstance(store, str | os.PathLike) else store)]


class StoreHandle:
    """`model` is the one that the user named."""

    def __init__(
        self, locations: list[str], auth: ServerAuth | None, model: Model | None, data: PathLike | None = None
    ) -> None:
        self.locations, self.auth, self.model, self._data = locations, auth, model, data
        self._store: Store | None = None
        self._opened: list[Store] = []
        self._writable = False
        self._opening = RLock()

    @property
    def is_server(self) -> bool:
        return all(map(is_url, self.locations))

    def data_folder(self, given: PathLike | None = None) -> Path:
        store = self.locations[0]
        name = Path(urlsplit(store).path).name if is_url(store) else store
        return Path(given or self._data or f"{name}-data").expanduser().resolve()

    def open(self, *, create: bool = False) -> Store:
        with self._opening:
            if create and self._store and self._store.swapped():
                self._follow_swap(self._store, self._store.settings())
                self._writable = False
            if self._store is None or (create and not self._writable):
                opened = open_store(self.locations, create=create, auth=self.auth)
                # Another thread may still be searching the one that this replaces.
                self._opened.append(opened)
                self._store, self._writable = opened, create
            return self._store

    @contextmanager
    def to_sync(self, *, dry_run: bool) -> Iterator[Store]:
        """A dry run creates no store, and plans against an empty one."""
        with ExitStack() as stack:
            try:
                store = stack.enter_context(self.untouched()) if dry_run else self.open(create=True)
            except NoStoreError:
                if not dry_run:
                    raise
                scratch = stack.enter_context(TemporaryDirectory())
                store = stack.enter_context(closing(open_store([f"{scratch}/0"], create=True)))
            yield store

    @contextmanager
    def scrubbing(self, request: Request) -> Iterator[None]:
        """Around a run that may replace text with what a transform leaves of it."""
        if transforms := callable(request.given.get("transform")):
            self._require_no_plain_spare()
        try:
            yield
        finally:
            if transforms:
                self.scrub()

    def scrub(self) -> None:
        if not self.is_server:
            scrub(Path(self.locations[0]).expanduser())

    def untouched(self) -> AbstractContextManager[Store]:
        """Not even upgraded, which would lock out the release that wrote it."""
        return closing(open_store(self.locations, create=False, auth=self.auth, migrate=False))

    @contextmanager
    def spares(self) -> Iterator[Spares]:
        self.open()
        with closing(open_spares(self.locations, self.auth)) as spares, spares.locked():
            yield spares

    def discard(self, spare: Spare) -> None:
        if spare not in get_args(Spare):
            raise UsageError(f"Only the next or the previous store can be discarded, not {spare!r}.")
        with self.spares() as spares:
            if not spares.exists(spare):
                raise UsageError(f"There is no store at {spares.locations(spare)[0]}.")
            spares.discard(spare)

    def settings(self) -> StoreSettings:
        """Raises StoreError if the model that was named is not the store's."""
        stored = self.open().settings()
        self._follow_swap(self.open(), stored)
        named = self.model if isinstance(self.model, str) else None  # an object is asked only for vectors
        return merge_settings(stored, resolve_settings(stored, named))

    def files(self) -> set[Path]:
        files = [Path(place).expanduser().resolve() for place in self.locations if not is_url(place)]
        return {Path(f"{file}{ending}") for file in files for ending in SQLITE_FILE_ENDINGS}

    def close(self) -> None:
        with self._opening:
            while self._opened:
                self._opened.pop().close()
            self._store = None

    def _require_no_plain_spare(self) -> None:
        if (stored := self.open().settings()) is None or stored.transformed:
            return
        with closing(open_spares(self.locations, self.auth)) as spares:
            if spare := next(filter(spares.exists, get_args(Spare)), None):
                raise UsageError(
                    f"A reindex's {spare} store would keep what the transform removes. "
                    f"First run: chunkwright reindex --discard {spare}"
                )

    def _follow_swap(self, store: Store, stored: StoreSettings | None) -> None:
        """A model that was named before a reindex gives way to the new one."""
        if not (self.model and stored) or self.model == stored.model:
            return
        if store.swapped() and model_name(self.model, stored.model) != stored.model:
            self.model = None
