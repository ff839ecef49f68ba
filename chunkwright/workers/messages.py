"""What the parent and a worker say to each other. Each message from the parent gets one reply.

Shared items and their results pass through the parent still pickled, so it never imports a reader.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class Prepare(NamedTuple):
    function: Callable[[Any], object]
    job: Any


class Own(NamedTuple):
    """Answered by the job's result or failure, or by `Offered`."""

    function: Callable[..., object]
    job: Any


class Offered(NamedTuple):
    """Answered, as `More` is, by a range of items to do, or at the end by the helpers' results or failure."""

    function: bytes
    items: list[bytes]
    pages: bool


class More:
    pass


class Help(NamedTuple):
    """Answered by a pickled result for each item, or by a failure."""

    offer: int
    function: bytes
    items: list[bytes]
