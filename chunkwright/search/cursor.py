"""What leads to a search's next page. It is plain data, so a store keeps nothing between pages.

A write between pages moves the hits, so a cursor says which were given, and not only how many. To stay short,
it names the latest, and holds a checksum of the earlier ones.
"""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from hashlib import sha256
from typing import NamedTuple, TypeVar

from chunkwright.model.errors import UsageError
from chunkwright.search.request import SearchRequest
from chunkwright.store.protocol import Position

MAX_NAMED = 100
MARK_BYTES = 5

T = TypeVar("T")


class Cursor(NamedTuple):
    first_k: int
    named: tuple[int, ...] = ()  # the marks of the latest hits, or groups, that were given
    earlier: int = 0  # how many came before those
    checksum: int = 0  # of their marks
    after: Position | None = None  # in a listing by time, which needs none of the above

    @property
    def given(self) -> int:
        return self.earlier + len(self.named)

    def turn(
        self, ranked: Sequence[T], count: int, names: Callable[[T], Sequence[str]]
    ) -> tuple[list[T], "Cursor | None"]:
        """The best that were not given yet, and the next cursor. A hit has its own name, then its copies'."""
        named = set(self.named)
        rest = [each for each in ranked if not named or named.isdisjoint(map(_mark, names(each)))]
        if _checksum(_mark(names(each)[0]) for each in rest[: self.earlier]) != self.checksum:
            raise UsageError(
                "The store has changed the first hits of this search. Repeat it without a cursor."
            )
        page = rest[self.earlier :][:count]
        if len(rest) <= self.earlier + count:
            return page, None
        marks = (*self.named, *(_mark(names(each)[0]) for each in page))
        older, latest = marks[:-MAX_NAMED], marks[-MAX_NAMED:]
        return page, Cursor(
            self.first_k, latest, self.earlier + len(older), _checksum([self.checksum, *older])
        )


def write_cursor(cursor: Cursor, request: SearchRequest) -> str:
    marks = b"".join(mark.to_bytes(MARK_BYTES) for mark in (cursor.checksum, *cursor.named))
    place = json.dumps([_fingerprint(request), cursor.first_k, cursor.earlier, cursor.after])
    return urlsafe_b64encode(marks + b"\n" + place.encode()).decode()  # cut short, it is no JSON


def read_cursor(text: str, request: SearchRequest) -> Cursor:
    with suppress(ValueError):
        marks, place = urlsafe_b64decode(text).rsplit(b"\n", 1)
        checksum, *named = (
            int.from_bytes(marks[at:][:MARK_BYTES]) for at in range(0, len(marks), MARK_BYTES)
        )
        match json.loads(place):
            case [mark, int(first_k), int(earlier), after] if mark == _fingerprint(request) and earlier >= 0:
                match after:
                    case None:
                        return Cursor(first_k, tuple(named), earlier, checksum)
                    case [int() | float() as time, str(doc_id), int(ordinal)]:
                        return Cursor(first_k, after=(time, doc_id, ordinal))
    raise UsageError("The cursor is not from this search. Repeat the query and options that gave it.")


def _mark(name: str) -> int:
    return int.from_bytes(sha256(name.encode(errors="replace")).digest()[:MARK_BYTES])


def _checksum(marks: Iterable[int]) -> int:
    return sum(marks) % (1 << 8 * MARK_BYTES)


def _fingerprint(request: SearchRequest) -> str:
    return sha256(json.dumps(asdict(request) | {"k": None}, sort_keys=True).encode()).hexdigest()[:8]
