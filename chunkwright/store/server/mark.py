"""A mark of a store's server, which every account finds the same by whichever URL it comes."""

from contextlib import closing
from uuid import uuid4

from chunkwright.model.errors import StoreError
from chunkwright.store.location import ServerLocation
from chunkwright.store.server import connect
from chunkwright.store.server.creation import create_index
from chunkwright.store.server.elastic import describe_server
from chunkwright.store.server.indices import mappings_of
from chunkwright.store.server.writer_aliases import writer_alias

_SUFFIX = "-queues"


def server_mark(location: ServerLocation) -> str:
    """The cluster's UUID. Not every account may see it, so the first to ask notes it, or else makes one up.

    The note is an empty index of its own, since workers start before the store exists, and outlast it.
    """
    server = describe_server(location)
    if server.cluster == "_na_":
        raise StoreError(f"{location.nodes[0]} does not name its cluster. It may still be starting.")
    alias = writer_alias(location.index + _SUFFIX)
    with closing(connect(location, server)) as connection:
        if (found := mappings_of(connection, alias)) is None:
            note = {"mark": server.cluster or uuid4().hex, "is_made_up": not server.cluster}
            create_index(connection, location.index, _SUFFIX, alias, {"_meta": {"chunkwright_mark": note}})
            found = mappings_of(connection, alias) or {}
    if not (note := found.get("_meta", {}).get("chunkwright_mark")):
        raise StoreError(
            f"The index {location.index}{_SUFFIX} is in use for something else. Choose another name."
        )
    # A note that was restored from another cluster's snapshot must not join the two clusters' queues.
    return str(note["mark"]) if note["is_made_up"] or not server.cluster else server.cluster
