"""The two stores that a reindex keeps beside the live one: the next, and after a swap the previous."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from chunkwright.store.location import ServerAuth, is_url, parse_server
from chunkwright.store.protocol import Spare, Store
from chunkwright.store.sqlite.swap import FileSpares


class Spares(Protocol):
    """A store that only happens to have a spare's name raises a `StoreError`, and is never touched."""

    def locations(self, spare: Spare | None) -> tuple[str, ...]:
        """As `--store` takes them, without credentials. None is the live store."""

    def locked(self) -> AbstractContextManager[None]:
        """Held for any change to the spares. Raises if another holds it, and lapses if its holder dies."""

    def exists(self, spare: Spare) -> bool: ...

    def create_next(self) -> None: ...

    def swap(self, spare: Spare, is_ready: Callable[[], bool]) -> bool:
        """At one stroke, make this spare live, and the live store the previous in place of any other.

        `is_ready` is asked at the last moment. If it says no, nothing changes, and False is returned.
        """

    def discard(self, spare: Spare) -> None: ...

    def open(self, spare: Spare | None) -> Store: ...

    def close(self) -> None: ...


def open_spares(locations: Sequence[str], auth: ServerAuth | None) -> Spares:
    """`locations` are those of a store that has been opened."""
    if not is_url(locations[0]):
        return FileSpares(Path(locations[0]).expanduser())

    from chunkwright.store.server.swap import ServerSpares

    return ServerSpares(parse_server(locations, auth or ServerAuth()))
