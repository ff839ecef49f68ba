"""What one search asks for, and the cursor that leads to its next page."""

import json
import math
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import NamedTuple

from chunkwright.model.errors import UsageError
from chunkwright.model.ranking import Boost
from chunkwright.model.search_options import FILTERS, FilterOptions, RankOptions
from chunkwright.store.keywords import MAX_PHRASES
from chunkwright.store.protocol import MAX_HITS, Filters, Position
from chunkwright.store.terms import term_string


@dataclass(frozen=True, kw_only=True)
class SearchRequest(RankOptions):
    """`k` is that of the first page, which fixes how deep every page's ranking goes."""

    query: str
    filters: Filters
    boosts: tuple[Boost, ...]

    def __post_init__(self) -> None:
        _check_count("number of hits", self.k)
        if self.group is not None:
            _check_count("number of hits in a group", self.group)
        if self.recent is not None and not 0 < self.recent < math.inf:
            raise UsageError(f"The half-life of the boost must be more than 0 days, not {self.recent}.")
        if self.sort != "relevance" and (self.mode == "vector" or self.rerank or self.recent):
            raise UsageError(
                "Sorting by time lists keyword matches. It cannot go with vector mode, reranking or a boost."
            )

    @property
    def by_keyword_alone(self) -> bool:
        return self.mode == "keyword" or self.sort != "relevance"


def _check_count(name: str, count: int) -> None:
    if not 1 <= count <= MAX_HITS:
        raise UsageError(f"The {name} must be from 1 to {MAX_HITS:,}, not {count}.")


def make_filters(options: FilterOptions) -> Filters:
    given = {name: getattr(options, name) for name in FILTERS}
    phrases = tuple(dict.fromkeys(map(_phrase, given.pop("require"))))
    if len(phrases) > MAX_PHRASES:
        raise UsageError(f"A search can require at most {MAX_PHRASES} phrases.")
    return Filters(**given, phrases=phrases)


def _phrase(words: str) -> str:
    if phrase := term_string(words):
        return phrase
    raise UsageError(f"{words!r} cannot be required, since it has no word or number.")


class Cursor(NamedTuple):
    """Where a page of hits ended. It is plain data, so a store keeps nothing between pages."""

    first_k: int
    offset: int = 0  # hits, or groups, already given
    after: Position | None = None  # the last of them that came from the store's listing


def write_cursor(cursor: Cursor, request: SearchRequest) -> str:
    return urlsafe_b64encode(json.dumps([_fingerprint(request), *cursor]).encode()).decode()


def read_cursor(text: str, request: SearchRequest) -> Cursor:
    with suppress(ValueError):
        match json.loads(urlsafe_b64decode(text)):
            case [mark, int(first_k), int(offset), after] if mark == _fingerprint(request) and offset >= 0:
                match after:
                    case None:
                        return Cursor(first_k, offset)
                    case [int() | float() as place, str(doc_id), int(ordinal)]:
                        return Cursor(first_k, offset, (place, doc_id, ordinal))
    raise UsageError("The cursor is not from this search. Repeat the query and options that gave it.")


def _fingerprint(request: SearchRequest) -> str:
    return sha256(json.dumps(asdict(request) | {"k": None}, sort_keys=True).encode()).hexdigest()[:8]
