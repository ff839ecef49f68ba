"""Lets a caller stop a call on another thread, at points where Ctrl-C would leave the store whole too."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

Result = TypeVar("Result")

_NEVER = Event()
_cancelled: ContextVar[Event] = ContextVar("cancelled", default=_NEVER)


class Cancelled(BaseException):
    """Like KeyboardInterrupt, it must not pass for a file's failure."""


def run_until(cancelled: Event, call: Callable[[], Result]) -> Result:
    token = _cancelled.set(cancelled)
    try:
        checkpoint()
        return call()
    finally:
        _cancelled.reset(token)


def checkpoint() -> None:
    if _cancelled.get().is_set():
        raise Cancelled


def stop_heeding() -> None:
    """The rest of this call runs to its end."""
    _cancelled.set(_NEVER)


def pause(seconds: float) -> None:
    """A sleep that a cancellation ends."""
    if _cancelled.get().wait(seconds):
        raise Cancelled
