"""The official Elasticsearch client."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from elasticsearch import ApiError, Elasticsearch, SSLError, TransportError, UnsupportedProductError
from elasticsearch.helpers import streaming_bulk

from chunkwright.model.errors import StoreError
from chunkwright.store.codec import Json
from chunkwright.store.location import ServerLocation
from chunkwright.store.server.connection import (
    BULK_OPTIONS,
    TIMEOUT_SECONDS,
    Refused,
    node_retries,
    unreachable,
)

GREETING_SECONDS = 10


class ElasticConnection:
    def __init__(self, location: ServerLocation) -> None:
        self.location = location
        self._client = _client(location)

    def request(self, method: str, path: str, body: Json | list[Json] | None = None, **params: str) -> Json:
        headers = {"accept": "application/json"}
        if body is not None:
            headers["content-type"] = "application/x-ndjson" if isinstance(body, list) else "application/json"
        with _errors(self.location):
            return dict(
                self._client.perform_request(method, path, params=params, headers=headers, body=body).body
            )

    def bulk(self, alias: str, actions: Iterable[Json], *, refresh: bool = False) -> list[Json]:
        with _errors(self.location):
            refused = streaming_bulk(
                self._client, actions, index=alias, require_alias=True, refresh=refresh, **BULK_OPTIONS
            )
            return [result for _, item in refused for result in item.values()]

    def vector_kind(self) -> str:
        return "dense_vector"

    def close(self) -> None:
        self._client.close()


def describe_server(location: ServerLocation) -> tuple[str, str]:
    """The product and its version."""
    match _greeting(location):
        case {"version": {"distribution": "opensearch", "number": str(version)}}:
            return "OpenSearch", version
        case {"version": {"number": str(version)}}:
            return "Elasticsearch", version
    raise StoreError(f"{location.nodes[0]} is neither Elasticsearch nor OpenSearch.")


def cluster_id(location: ServerLocation) -> str:
    match _greeting(location):
        case {"cluster_uuid": str(uuid)} if uuid != "_na_":
            return uuid
    raise StoreError(f"{location.nodes[0]} does not name its cluster. It may still be starting.")


def _greeting(location: ServerLocation) -> object:
    # Asked through the client's transport, since the client itself talks only to Elasticsearch.
    with closing(_client(location)) as client, _errors(location):
        meta, body = client.transport.perform_request(
            "GET",
            "/",
            headers={"accept": "application/json", **location.headers},
            request_timeout=GREETING_SECONDS,
            max_retries=len(location.nodes) - 1,
            retry_on_timeout=True,
        )
    if meta.status >= 400:
        raise Refused(location, meta.status, body)
    return body


def _client(location: ServerLocation) -> Elasticsearch:
    tls: dict[str, Any] = {"ca_certs": location.ca_file} if location.ca_file else {}
    return Elasticsearch(
        list(location.nodes),
        headers=location.headers,
        request_timeout=TIMEOUT_SECONDS,
        max_retries=node_retries(location),
        retry_on_timeout=True,
        **tls,
    )


@contextmanager
def _errors(location: ServerLocation) -> Iterator[None]:
    try:
        yield
    except UnsupportedProductError as error:
        raise StoreError(f"{location} does not identify itself as Elasticsearch.") from error
    except ApiError as error:
        raise Refused(location, error.meta.status, error.body) from None
    except TransportError as error:
        raise unreachable(location, error.message, tls=isinstance(error, SSLError)) from error
