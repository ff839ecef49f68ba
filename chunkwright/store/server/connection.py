"""What the store needs of a server's client, with every failure as a `StoreError`."""

import random
from collections.abc import Callable, Iterable, Iterator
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
AWAY = (502, 503, 504)  # from a node that is starting, or a proxy in front of it
OUTAGE_SECONDS = 90  # a node restarts and recovers its shards within this
PAUSE_SECONDS = 1.0
BUSY_PAUSES = (0.1, 0.3, 1.0, 3.0, 6.0)  # in seconds, at most
# The failure of one shard, or of one item of `_mget`, has no status of its own.
_BUSY = ("es_rejected_execution_exception", "rejected_execution_exception", "circuit_breaking_exception")

Result = TypeVar("Result")


class Connection(Protocol):
    location: ServerLocation

    def request(self, method: str, path: str, body: Json | list[Json] | None = None, **params: str) -> Json:
        """A list is sent as JSON lines."""

    def bulk(self, alias: str, actions: Iterable[Json], *, refresh: bool = False) -> list[Json]:
        """Write to an alias that must exist, and return the items that the server refused."""

    def vector_kind(self) -> str:
        """The best of `vector_fields.VECTOR_FIELDS` that this product has, given its plugins."""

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
        # The same document would be refused again, however well the server is.
        self.is_about_content = status in (400, 413) and self.kind != "index_closed_exception"
        cause = (details.get("root_cause") or [details])[0]
        if status == 401:
            reason = "it needs a valid API key, or user name and password"
        else:
            reason = cause.get("reason") or self.kind or "it gave no reason"
        is_full = "flood-stage" in reason or "read-only / allow delete" in reason
        self.is_busy = (status == 429 or cause.get("type") in _BUSY) and not is_full
        self.is_passing = self.is_busy or status in AWAY or self.kind in _CLOSING
        if is_full:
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


def retry_while_busy(location: ServerLocation, send: Callable[[], Json]) -> Json:
    """Sends a request again where the server had no room for it, or for a part of it."""

    def whole_answer() -> Json:
        answer = send()
        for refusal in _refused_parts(location, answer):
            if refusal.is_busy:
                raise refusal
        return answer

    for pause in BUSY_PAUSES:
        try:
            return whole_answer()
        except Refused as refusal:
            if not refusal.is_busy:
                raise
        sleep(pause * random.SystemRandom().uniform(0.5, 1))  # or all who were refused would return together
    return whole_answer()


def _refused_parts(location: ServerLocation, answer: Json) -> Iterator[Refused]:
    items = answer.get("responses") or answer.get("docs")
    # An answer by index, as of `_mapping`, has these keys for indices of those names.
    for part in items if isinstance(items, list) else [answer]:
        if "error" in part:
            yield Refused(location, part.get("status", 500), part)
        for failure in part.get("_shards", {}).get("failures", []):
            yield Refused(location, 500, {"error": failure.get("reason")})


def retry_through_outage(attempt: Callable[[], Result]) -> Result:
    """`attempt` must be safe to repeat from its start, wherever it was cut off."""
    deadline = None
    while True:
        try:
            return attempt()
        except (Unavailable, Refused) as error:
            deadline = deadline or monotonic() + OUTAGE_SECONDS
            may_pass = not isinstance(error, Refused) or error.is_passing
            if not may_pass or monotonic() >= deadline:
                raise
        sleep(PAUSE_SECONDS)
