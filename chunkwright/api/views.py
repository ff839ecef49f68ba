"""A `Library` confined to the documents that pass a filter.

Its calls are the library's own. They are confined because all that they can open is a `ScopedStore`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from chunkwright.api.library import Library
from chunkwright.api.store_handle import StoreHandle
from chunkwright.model.errors import UsageError
from chunkwright.model.paths import PathLike
from chunkwright.model.record import StoreSettings
from chunkwright.model.where import Where
from chunkwright.store import Store
from chunkwright.store.scoped import ScopedStore


def _refuse(*_: object, **__: object) -> NoReturn:
    raise UsageError("That acts on the whole store, so a scoped view cannot do it. Use the library itself.")


class ScopedHandle(StoreHandle):
    def __init__(self, whole: StoreHandle, scope: Where) -> None:
        self._whole, self._scope = whole, scope

    def __getattr__(self, name: str) -> Any:
        """Such as the model. What is private to the handle holds the whole store."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._whole, name)

    def open(self, *, create: bool = False) -> Store:
        return ScopedStore(self._whole.open(create=create), self._scope)

    @contextmanager
    def untouched(self) -> Iterator[Store]:
        with self._whole.untouched() as store:
            yield ScopedStore(store, self._scope)

    def settings(self) -> StoreSettings:
        return self._whole.settings()

    def data_folder(self, given: PathLike | None = None) -> Path:
        return self._whole.data_folder(given)

    def close(self) -> None:
        pass

    spares = _refuse


class LibraryView(Library):
    """It borrows the library's connection and workers, so it costs nothing to make or to close."""

    def __init__(self, library: Library, scope: Where) -> None:
        vars(self).update(vars(library))
        self._store = ScopedHandle(library._store, scope)

    def close(self) -> None:
        pass

    # A sync reads folders and state that are not the scope's, and a broker's workers open the whole store.
    ingest = watch = crawl = watch_sites = import_from = _refuse
