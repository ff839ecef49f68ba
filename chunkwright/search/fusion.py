"""Two rankings into one: the keywords' with the vectors', and that one with a reranker's."""

from collections.abc import Callable, Sequence

from chunkwright.model.chunk import Chunk
from chunkwright.model.ranking import Ranking
from chunkwright.model.trim import Trim
from chunkwright.store.protocol import Rankings, ScoredChunk

PassageScorer = Callable[[str, Sequence[str]], Sequence[float]]

KEYWORD_WEIGHT = 0.5
# Each candidate costs a pass through the model.
RERANK_DEPTH = 20
MODEL_SHARE = 0.7  # the first ranking knows things that the model does not, such as how rare a word is


def keyword_weight_of(ranking: Ranking) -> float:
    return KEYWORD_WEIGHT if ranking.keyword_weight is None else ranking.keyword_weight


def fuse(rankings: Rankings, depth: int, keyword_weight: float = KEYWORD_WEIGHT) -> list[ScoredChunk]:
    """By a mean of both scores, each scaled from 0 to 1. Each search was asked for `depth` candidates."""
    # Each scale starts at the best score that a chunk outside the ranking could have.
    # A short keyword ranking holds every match, so for it that is 0.
    keyword = scaled(rankings.keyword, floor=0.0 if len(rankings.keyword) < depth else None)
    vector = scaled(rankings.vector, floor=None)
    fused: dict[str, ScoredChunk] = {}
    for candidate in rankings.keyword + rankings.vector:
        chunk_id = candidate.chunk.id
        score = keyword.get(chunk_id, 0.0)
        # A chunk with no vector is unmeasured, not distant: its keyword score stands alone.
        if candidate.has_vector and vector:
            score = keyword_weight * score + (1 - keyword_weight) * vector.get(chunk_id, 0.0)
        fused[chunk_id] = candidate._replace(score=score)
    return sorted(fused.values(), key=lambda candidate: -candidate.score)


def scaled(ranking: list[ScoredChunk], floor: float | None) -> dict[str, float]:
    scores = {candidate.chunk.id: candidate.score for candidate in ranking}
    high = max(scores.values(), default=0.0)
    low = min(scores.values(), default=0.0) if floor is None else floor
    return {
        chunk_id: (score - low) / (high - low) if high > low else 1.0 for chunk_id, score in scores.items()
    }


def rerank(query: str, candidates: list[ScoredChunk], score_passages: PassageScorer) -> list[ScoredChunk]:
    """The same candidates, best first, scored by a model that reads query and passage together."""
    scores = score_passages(query, [_passage(candidate.chunk) for candidate in candidates])
    scored = [candidate._replace(score=score) for candidate, score in zip(candidates, scores, strict=True)]
    return sorted(scored, key=lambda candidate: -candidate.score)


def blended(first: list[ScoredChunk], reranked: list[ScoredChunk]) -> list[ScoredChunk]:
    """Both opinions of the same candidates, as one score from 0 to 1."""
    before, after = scaled(first, floor=min(0.0, first[-1].score)), scaled(reranked, floor=None)
    scored = [
        each._replace(score=MODEL_SHARE * after[each.chunk.id] + (1 - MODEL_SHARE) * before[each.chunk.id])
        for each in reranked
    ]
    return sorted(scored, key=lambda candidate: -candidate.score)


def _passage(chunk: Chunk) -> str:
    # A long table's markup would fill what the model reads.
    return Trim(grid=chunk.kind == "table").applied(chunk.title, chunk.section, chunk.text)
