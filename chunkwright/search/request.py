"""What one search asks for."""

import math
from dataclasses import dataclass

from chunkwright.model.errors import UsageError
from chunkwright.model.ranking import Boost
from chunkwright.model.search_options import FILTERS, FilterOptions, RankOptions
from chunkwright.store.keywords import MAX_PHRASES, MAX_QUERY_CHARACTERS
from chunkwright.store.protocol import MAX_HITS, Filters
from chunkwright.store.terms import term_string


@dataclass(frozen=True, kw_only=True)
class SearchRequest(RankOptions):
    """`k` is that of the first page, which fixes how deep every page's ranking goes."""

    query: str
    filters: Filters
    boosts: tuple[Boost, ...]

    def __post_init__(self) -> None:
        if len(self.query) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"A query can have at most {MAX_QUERY_CHARACTERS:,} characters.")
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
