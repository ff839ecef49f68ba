"""Errors whose messages are written for users."""

from collections.abc import Iterator
from contextlib import contextmanager


class ChunkwrightError(Exception):
    pass


class ReadError(ChunkwrightError):
    """One file cannot be read. The message names the cause, and other files go on."""


class EmptyError(ReadError):
    """The file is sound, and has nothing to read."""


class UsageError(ChunkwrightError):
    """The request cannot be carried out as it was given."""


class StoreError(ChunkwrightError):
    """The store cannot be used."""


class NoStoreError(StoreError):
    """Nothing has been ingested there yet."""


class NotFoundError(UsageError):
    """The store has no such document, chunk or page."""


class SourceError(ChunkwrightError):
    """A stored document's file has moved or changed, or its page cannot be drawn."""


class MissingExtraError(UsageError, ImportError):
    """Commands print it as wrong usage, and programs can catch it as any failed import."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"This needs an extra: pip install 'chunkwright[{extra}]' ({error})"
        ) from error
