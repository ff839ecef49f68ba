"""A `Library` confined to the documents that pass a filter.

Its calls are the library's own. They are confined because all that they can open is a `ScopedStore`.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from chunkwright.api.library import Library
from chunkwright.api.store_handle import StoreHandle
from chunkwright.model.errors import NoStoreError, UsageError
from chunkwright.model.fields import named_values
from chunkwright.model.paths import PathLike
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.model.where import Joined, Where, fixed_fields
from chunkwright.model.where_syntax import WhereGiven, required_where
from chunkwright.sources.given import Content, checked_id
from chunkwright.store import Store
from chunkwright.store.scoped import ID_TAKEN, ScopedStore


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
        self._library, self._scope = library, scope
        self._store = ScopedHandle(library._store, scope)

    def scoped(self, where: WhereGiven) -> Library:
        return LibraryView(self._library, Joined("and", (self._scope, required_where(where))))

    def add(self, data: Content, *, id: str | None = None, **options: Any) -> DocumentRecord:
        """The document takes the fields that the scope fixes."""
        if id is not None:  # the store would refuse it too, but only once its pictures had been saved
            with suppress(NoStoreError):
                for taken in self._library._store.open().records([checked_id(id)]):
                    if not self._scope.passes(taken.origin):
                        raise UsageError(ID_TAKEN.format(id))
        given = {} if options.get("meta") is None else named_values(options["meta"])
        return super().add(data, id=id, **options | {"meta": {**fixed_fields(self._scope), **given}})

    def close(self) -> None:
        pass

    # A sync reads folders and state that are not the scope's, and a broker's workers open the whole store.
    ingest = watch = crawl = watch_sites = import_from = _refuse
