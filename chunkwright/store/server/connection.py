"""What the store needs of a server's client, with every failure as a `StoreError`."""

from collections.abc import Callable, Iterable
from time import monotonic, sleep
from typing import Any, Protocol, TypeVar

from chunkwright.model.errors import StoreError
from chunkwright.store.codec import Json
from chunkwright.store.location import ServerLocation

TIMEOUT_SECONDS = 60
BULK_OPTIONS: dict[str, Any] = {
    "chunk_size": 500,
    "max_chunk_bytes": 5 * 2**20,
    "max_retries": 6,
    "initial_backoff": 0.5,
    # The helpers retry an item's 429 only when they are told not to raise.
    "raise_on_error": False,
    "yield_ok": False,
}
# A node that is shutting down gives these with status 500.
_CLOSING = ("node_closed_exception", "already_closed_exception", "task_cancelled_exception")
_AWAY = (502, 503, 504)  # from a node that is starting, or a proxy in front of it
OUTAGE_SECONDS = 90  # a node restarts and recovers its shards within this
PAUSE_SECONDS = 1.0

Result = TypeVar("Result")


class Connection(Protocol):
    location: ServerLocation

    def request(self, method: str, path: str, body: Json | list[Json] | None = None, **params: str) -> Json:
        """A list is sent as JSON lines."""

    def bulk(self, alias: str, actions: Iterable[Json], *, refresh: bool = False) -> list[Json]:
        """Write to an alias that must exist, and return the items that the server refused."""

    def vector_kind(self) -> str:
        """The best of `vector_fields.VECTOR_FIELDS` that this server has."""

    def close(self) -> None: ...


class Unavailable(StoreError):
    """The server, or a shard of it, is away, and may come back."""


class Refused(StoreError):
    """The server answered with an error."""

    def __init__(self, location: ServerLocation, status: int, answer: object) -> None:
        error = answer.get("error") if isinstance(answer, dict) else None
        details = error if isinstance(error, dict) else {}
        self.status = status
        self.kind = details.get("type")
        self.is_closing = self.kind in _CLOSING
        # The same document would be refused again, however well the server is.
        self.is_about_content = status in (400, 413) and self.kind != "index_closed_exception"
        cause = (details.get("root_cause") or [details])[0]
        if status == 401:
            reason = "it needs a valid API key, or user name and password"
        else:
            reason = cause.get("reason") or self.kind or "it gave no reason"
        if "flood-stage" in reason or "read-only / allow delete" in reason:
            reason = f"{reason.rstrip(';')}. The server's disk is full. Make room and run again."
        message = f"{location} refused a request (HTTP {status}): {reason}"
        for value in location.headers.values():  # a proxy may quote the request
            message = message.replace(value.partition(" ")[2], "***")
        super().__init__(message)


def node_retries(location: ServerLocation) -> int:
    return max(3, len(location.nodes))


def unreachable(location: ServerLocation, cause: object, *, tls: bool) -> StoreError:
    advice = " If its certificate comes from your own authority, give that CA file." if tls else ""
    kind = StoreError if tls else Unavailable
    return kind(f"{', '.join(location.nodes)} cannot be reached: {str(cause).rstrip('.')}.{advice}")


def retry_through_outage(attempt: Callable[[], Result]) -> Result:
    """`attempt` must be safe to repeat from its start, wherever it was cut off."""
    deadline = None
    while True:
        try:
            return attempt()
        except (Unavailable, Refused) as error:
            deadline = deadline or monotonic() + OUTAGE_SECONDS
            is_final = isinstance(error, Refused) and error.status not in _AWAY and not error.is_closing
            if is_final or monotonic() >= deadline:
                raise
        sleep(PAUSE_SECONDS)
