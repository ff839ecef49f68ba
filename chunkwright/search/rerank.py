"""A second opinion on the best candidates, from a model that reads query and passage together."""

from collections.abc import Callable, Sequence

from chunkwright.model.chunk import Chunk
from chunkwright.store.protocol import Candidate

PassageScorer = Callable[[str, Sequence[str]], Sequence[float]]

# Each candidate costs a pass through the model.
RERANK_DEPTH = 20


def rerank(query: str, candidates: list[Candidate], score_passages: PassageScorer) -> list[Candidate]:
    """The same candidates, best first, with the model's scores."""
    scores = score_passages(query, [_passage(candidate.chunk) for candidate in candidates])
    scored = [candidate._replace(score=score) for candidate, score in zip(candidates, scores, strict=True)]
    return sorted(scored, key=lambda candidate: -candidate.score)


def _passage(chunk: Chunk) -> str:
    return "\n".join(filter(None, [chunk.title, " > ".join(chunk.section), chunk.text]))
