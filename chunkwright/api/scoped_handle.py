"""A view's hold on its library's store. All that it can open is a `ScopedStore`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from chunkwright.api.store_handle import StoreHandle
from chunkwright.model.errors import NoStoreError, UsageError
from chunkwright.model.fields import named_values
from chunkwright.model.paths import PathLike
from chunkwright.model.record import StoreSettings
from chunkwright.model.where import Joined, Where, fixed_fields
from chunkwright.store import Store
from chunkwright.store.scoped import ScopedStore, stored_revisions


def refuse_in_a_view(*_: object, **__: object) -> NoReturn:
    raise UsageError("That acts on the whole store, so a scoped view cannot do it. Use the library itself.")


class ScopedHandle(StoreHandle):
    _whole: StoreHandle
    _scope: Where

    def __init__(self, outer: StoreHandle, scope: Where) -> None:
        if isinstance(outer, ScopedHandle):
            scope = Joined("and", (outer._scope, scope))
            outer = outer._whole
        self._whole, self._scope = outer, scope

    def __getattr__(self, name: str) -> Any:
        """Such as the model. What is private to the handle holds the whole store."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._whole, name)

    def open(self, *, create: bool = False) -> ScopedStore:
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
        """The library closes its own."""

    spares = refuse_in_a_view

    def with_fixed_fields(self, meta: Mapping[str, object] | None) -> dict[str, object]:
        return {**fixed_fields(self._scope), **named_values({} if meta is None else meta)}

    def refuse_taken(self, doc_id: str) -> None:
        with suppress(NoStoreError):
            stored_revisions(self._whole.open(), self._scope, [doc_id])
