"""Two rankings into one, by the mean of their scores after each is scaled from 0 to 1."""

from chunkwright.store.protocol import Candidate, Rankings


def fuse(rankings: Rankings, depth: int) -> list[Candidate]:
    """`depth` is how many candidates each search was asked for."""
    # Each scale starts at the best score that a chunk outside the ranking could have.
    # A short keyword ranking holds every match, so for it that is 0.
    keyword = scaled(rankings.keyword, floor=0.0 if len(rankings.keyword) < depth else None)
    vector = scaled(rankings.vector, floor=None)
    fused: dict[str, Candidate] = {}
    for candidate in rankings.keyword + rankings.vector:
        chunk_id = candidate.chunk.id
        score = keyword.get(chunk_id, 0.0)
        # A chunk with no vector is unmeasured, not distant: its keyword score stands alone.
        if candidate.has_vector and vector:
            score = (score + vector.get(chunk_id, 0.0)) / 2
        fused[chunk_id] = candidate._replace(score=score)
    return sorted(fused.values(), key=lambda candidate: -candidate.score)


def scaled(ranking: list[Candidate], floor: float | None) -> dict[str, float]:
    scores = {candidate.chunk.id: candidate.score for candidate in ranking}
    high = max(scores.values(), default=0.0)
    low = min(scores.values(), default=0.0) if floor is None else floor
    return {
        chunk_id: (score - low) / (high - low) if high > low else 1.0 for chunk_id, score in scores.items()
    }
