"""What a quoted phrase asks for: keyword search requires it, and the others put its holders first."""

import math
from dataclasses import replace
from typing import NamedTuple

from chunkwright.model.errors import UsageError
from chunkwright.search.request import SearchRequest
from chunkwright.store.keywords import MAX_PHRASES, quoted_phrases, required_phrases
from chunkwright.store.protocol import Filters, Holding, ScoredChunk

SCORE_RANGE = 2.0  # a cosine's, which is wider than a fused score's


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
    if request.by_keyword_alone:
        return [Bucket(replace(request.filters, quoted=tuple(required_quotes(request))))]
    if not (quoted := quoted_phrases(request.query)):
        return [Bucket(request.filters)]
    holdings: tuple[Holding, ...] = ("all", "some", "none") if quoted[1:] else ("all", "none")
    step = SCORE_RANGE * math.prod(max(1.0, boost.weight) for boost in request.boosts)
    return [
        Bucket(replace(request.filters, quoted=quoted, holding=holding), step * (len(holdings) - place))
        for place, holding in enumerate(holdings, 1)
    ]
