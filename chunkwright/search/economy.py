"""A model's context is small, so of two passages that match alike, the one that wastes less of it wins."""

from collections import Counter

from chunkwright.store.protocol import Candidate

FREE_TOKENS = 100
LENGTH_EXPONENT = 0.25  # a passage of 400 tokens keeps 71% of its score
SAME_PLACE = 0.75  # for each better passage from the same section of the same page


def economised(candidates: list[Candidate]) -> list[Candidate]:
    """They come best first, with scores from 0 to 1."""
    seen: Counter[tuple[object, ...]] = Counter()
    weighed = []
    for candidate in candidates:
        chunk = candidate.chunk
        place = (chunk.doc_id, chunk.section, chunk.pages)
        # A table is long for its markup and its other rows, and is no worse an answer for that.
        tokens = FREE_TOKENS if chunk.kind == "table" else max(FREE_TOKENS, chunk.tokens)
        weight = (FREE_TOKENS / tokens) ** LENGTH_EXPONENT * SAME_PLACE ** seen[place]
        seen[place] += bool(chunk.pages)
        weighed.append(candidate._replace(score=candidate.score * weight))
    return sorted(weighed, key=lambda candidate: -candidate.score)
