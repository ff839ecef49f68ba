"""Where chunks are kept: one protocol over SQLite, Elasticsearch and OpenSearch."""

from collections.abc import Sequence
from pathlib import Path

from chunkwright.model.errors import UsageError
from chunkwright.store.location import ServerAuth, is_url, parse_server
from chunkwright.store.protocol import Filters, KeyedVectors, Store, Vectors, Written
from chunkwright.store.sqlite import SqliteStore

__all__ = ["Filters", "KeyedVectors", "ServerAuth", "Store", "Vectors", "Written", "is_url", "open_store"]


def open_store(
    locations: Sequence[str], *, create: bool, auth: ServerAuth | None = None, migrate: bool = True
) -> Store:
    """Open one file, or one index given by a URL for each of its server's nodes.

    Without `migrate`, a store of an older format stays as it is, for as long as it is only read.
    """
    if isinstance(locations, str):
        locations = [locations]
    if locations and all(map(is_url, locations)):
        from chunkwright.store.server import open_server_store

        return open_server_store(parse_server(locations, auth or ServerAuth()), create=create)
    if len(locations) != 1 or not locations[0]:
        raise UsageError("A store is one file, or the URLs of one server's nodes.")
    return SqliteStore(Path(locations[0]).expanduser(), create=create, migrate=migrate)
