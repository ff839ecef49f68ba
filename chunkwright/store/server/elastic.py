"""The official Elasticsearch client."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from elasticsearch import ApiError, Elasticsearch, SSLError, TransportError, UnsupportedProductError
from elasticsearch.helpers import streaming_bulk

from chunkwright.model.errors import StoreError
from chunkwright.store.codec import Json
from chunkwright.store.location import ServerLocation
from chunkwright.store.server.connection import (
    AWAY,
    BULK_OPTIONS,
    TIMEOUT_SECONDS,
    Refused,
    node_retries,
    retry_while_busy,
    unreachable,
)

GREETING_SECONDS = 10
# How each refuses the greeting to an account that has privileges only on indices.
_NO_MONITOR = {
    "Elasticsearch": "action [cluster:monitor/main] is unauthorized",
    "OpenSearch": "no permissions for [cluster:monitor/main]",
}


class ElasticConnection:
    def __init__(self, location: ServerLocation) -> None:
        self.location = location
        self._client = _client(location)

    def request(self, method: str, path: str, body: Json | list[Json] | None = None, **params: str) -> Json:
        headers = {"accept": "application/json"}
        if body is not None:
            headers["content-type"] = "application/x-ndjson" if isinstance(body, list) else "application/json"

        def send() -> Json:
            with _errors(self.location):
                answer = self._client.perform_request(method, path, params=params, headers=headers, body=body)
            return dict(answer.body)

        return retry_while_busy(self.location, send)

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


class Server(NamedTuple):
    """The version and the cluster's UUID are empty for an account that may not ask for them."""

    product: str
    version: str = ""
    cluster: str = ""


def describe_server(location: ServerLocation) -> Server:
    try:
        greeting = retry_while_busy(location, lambda: _greeting(location))
    except Refused as refusal:
        for product, wording in _NO_MONITOR.items():
            if refusal.status == 403 and wording in str(refusal):
                return Server(product)
        raise
    cluster = str(greeting.get("cluster_uuid", ""))
    match greeting.get("version"):
        case {"distribution": "opensearch", "number": str(version)}:
            return Server("OpenSearch", version, cluster)
        case {"build_flavor": "serverless"}:  # it may call itself 8.11.0, and is always the latest
            return Server("Elasticsearch", "Serverless", cluster)
        case {"number": str(version)}:
            return Server("Elasticsearch", version, cluster)
    raise StoreError(f"{location.nodes[0]} is neither Elasticsearch nor OpenSearch.")


def _greeting(location: ServerLocation) -> Json:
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
    return body if isinstance(body, dict) else {}


def _client(location: ServerLocation) -> Elasticsearch:
    tls: dict[str, Any] = {"ca_certs": location.ca_file} if location.ca_file else {}
    return Elasticsearch(
        list(location.nodes),
        headers=location.headers,
        request_timeout=TIMEOUT_SECONDS,
        max_retries=node_retries(location),
        retry_on_timeout=True,
        retry_on_status=AWAY,  # its default would repeat a 429 with no pause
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
