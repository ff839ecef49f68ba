"""What a quoted phrase asks for: keyword search requires it, and the others put its holders first.

So do the words of a short CJK query, since a chunk with only one of their characters can score as well.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from chunkwright.model.errors import UsageError
from chunkwright.search.request import SearchRequest
from chunkwright.store.keywords import MAX_PHRASES, looked_up_words, quoted_phrases, required_phrases
from chunkwright.store.protocol import Filters, Holding, ScoredChunk

SCORE_RANGE = 2.0  # a cosine's, which is wider than a fused score's
BM25_RANGE = 100.0  # more than a few words can score


class Bucket(NamedTuple):
    """Chunks that are ranked among themselves, ahead of those of the next bucket."""

    filters: Filters
    lead: float = 0.0  # added to their scores, so that a caller who sorts by score keeps the order

    def raised(self, candidates: list[ScoredChunk]) -> list[ScoredChunk]:
        return [each._replace(score=each.score + self.lead) for each in candidates]


def required_quotes(request: SearchRequest) -> dict[str, str]:
    phrases = required_phrases(request.query) if request.by_keyword_alone else {}
    if len(phrases) > MAX_PHRASES:
        raise UsageError(f"A keyword search can have at most {MAX_PHRASES} quoted phrases.")
    return phrases


def buckets_of(request: SearchRequest) -> list[Bucket]:
    """No chunk is in two of them."""
    if (required := tuple(required_quotes(request))) or request.sort != "relevance":
        return [Bucket(replace(request.filters, quoted=required))]
    quoted = () if request.mode == "keyword" else quoted_phrases(request.query)
    if not quoted and request.mode != "vector":
        quoted = looked_up_words(request.query)
    if not quoted:
        return [Bucket(request.filters)]
    holdings: tuple[Holding, ...] = ("all", "some", "none") if quoted[1:] else ("all", "none")
    step = BM25_RANGE if request.mode == "keyword" else SCORE_RANGE
    step *= math.prod(max(1.0, boost.weight) for boost in request.boosts)
    return [
        Bucket(replace(request.filters, quoted=quoted, holding=holding), step * (len(holdings) - place))
        for place, holding in enumerate(holdings, 1)
    ]
