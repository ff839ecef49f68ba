"""Where a page of hits ended. It is plain data, so a store keeps nothing between pages."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from dataclasses import asdict
from hashlib import sha256
from typing import NamedTuple

from chunkwright.model.errors import UsageError
from chunkwright.search.request import Request
from chunkwright.store.protocol import Position


class Cursor(NamedTuple):
    first_k: int
    tier: int = 0
    offset: int = 0  # hits of that tier, or groups, already given
    after: Position | None = None  # the last of them that came from the store's listing


def write_cursor(cursor: Cursor, request: Request) -> str:
    return urlsafe_b64encode(json.dumps([_fingerprint(request), *cursor]).encode()).decode()


def read_cursor(text: str, request: Request) -> Cursor:
    with suppress(ValueError):
        match json.loads(urlsafe_b64decode(text)):
            case [mark, int(first_k), int(tier), int(offset), after] if (
                mark == _fingerprint(request) and min(tier, offset) >= 0
            ):
                match after:
                    case None:
                        return Cursor(first_k, tier, offset)
                    case [int() | float() as place, str(doc_id), int(ordinal)]:
                        return Cursor(first_k, tier, offset, (place, doc_id, ordinal))
    raise UsageError("The cursor is not from this search. Repeat the query and options that gave it.")


def _fingerprint(request: Request) -> str:
    return sha256(json.dumps(asdict(request) | {"k": None}, sort_keys=True).encode()).hexdigest()[:8]
