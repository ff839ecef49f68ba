"""The store on Elasticsearch or OpenSearch. Only the client and the vector field differ between them."""

import re

from chunkwright.model.errors import StoreError
from chunkwright.store.location import ServerLocation
from chunkwright.store.server.connection import Connection
from chunkwright.store.server.elastic import ElasticConnection, Server, describe_server
from chunkwright.store.server.indices import Home, Indices
from chunkwright.store.server.store import ServerStore
from chunkwright.store.server.writer_aliases import PinnedConnection

# Before 2.17, OpenSearch's k-NN fails on a filter that it must rewrite, such as an empty `terms`.
OLDEST = {"Elasticsearch": (8, 12), "OpenSearch": (2, 17)}


def open_server_store(location: ServerLocation, *, create: bool, home: Home | None = None) -> ServerStore:
    connection = PinnedConnection(connect(location))
    try:
        indices = Indices(connection, create=create, home=home)
        connection.bind(indices.chunks, indices.documents)
        return ServerStore(connection, indices)
    except BaseException:
        connection.close()
        raise


def connect(location: ServerLocation, server: Server | None = None) -> Connection:
    product, version, _ = server or describe_server(location)
    oldest = OLDEST[product]
    if (numbers := re.findall(r"\d+", version)) and tuple(map(int, numbers[:2])) < oldest:
        raise StoreError(
            f"{location} is on {product} {version}. Chunkwright needs {oldest[0]}.{oldest[1]} or later."
        )
    if product == "Elasticsearch":
        return ElasticConnection(location)
    try:
        from chunkwright.store.server.opensearch import OpenSearchConnection
    except ModuleNotFoundError as error:
        raise StoreError(
            f"{location} is on OpenSearch, whose client is not installed. "
            "Install Chunkwright's `opensearch` extra, or run: pip install opensearch-py"
        ) from error
    return OpenSearchConnection(location)
