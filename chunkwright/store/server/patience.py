"""Waiting for a server that has gone away in the middle of a load."""

from collections.abc import Callable
from time import monotonic, sleep
from typing import TypeVar

from chunkwright.store.server.connection import Refused, Unavailable

OUTAGE_SECONDS = 90  # a node restarts and recovers its shards within this
PAUSE_SECONDS = 1.0
_AWAY = (502, 503, 504)  # from a node that is starting, or a proxy in front of it

Result = TypeVar("Result")


def patiently(attempt: Callable[[], Result]) -> Result:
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
