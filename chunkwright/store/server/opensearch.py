"""The OpenSearch client, from the `opensearch` extra."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from opensearchpy import OpenSearch, exceptions
from opensearchpy.helpers import streaming_bulk

from chunkwright.store.codec import Json, dump_json
from chunkwright.store.location import ServerLocation
from chunkwright.store.server.connection import (
    BULK_OPTIONS,
    TIMEOUT_SECONDS,
    Refused,
    node_retries,
    retry_while_busy,
    unreachable,
)


class OpenSearchConnection:
    def __init__(self, location: ServerLocation) -> None:
        self.location = location
        self._client = OpenSearch(
            list(location.nodes),
            headers=location.headers,
            verify_certs=True,
            ca_certs=location.ca_file,
            timeout=TIMEOUT_SECONDS,
            max_retries=node_retries(location),
            retry_on_timeout=True,
        )

    def request(self, method: str, path: str, body: Json | list[Json] | None = None, **params: str) -> Json:
        payload = "".join(f"{dump_json(line)}\n" for line in body) if isinstance(body, list) else body

        def send() -> Json:
            with self._errors():
                return dict(self._client.transport.perform_request(method, path, params=params, body=payload))

        return retry_while_busy(self.location, send)

    def bulk(self, alias: str, actions: Iterable[Json], *, refresh: bool = False) -> list[Json]:
        with self._errors():
            refused = streaming_bulk(
                self._client, actions, index=alias, require_alias=True, refresh=refresh, **BULK_OPTIONS
            )
            return [result for _, item in refused for result in item.values()]

    def vector_kind(self) -> str:
        return "knn_vector"

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.ConnectionError as error:
            tls = isinstance(error, exceptions.SSLError)
            raise unreachable(self.location, error.error, tls=tls) from error
        except exceptions.TransportError as error:
            raise Refused(self.location, int(error.status_code), error.info) from None
        except exceptions.OpenSearchException as error:
            raise unreachable(self.location, error, tls=False) from error
