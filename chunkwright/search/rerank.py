"""A second opinion on the best candidates, from a model that reads query and passage together."""

from collections.abc import Callable, Sequence

from chunkwright.model.chunk import Chunk
from chunkwright.search.fusion import scaled
from chunkwright.store.protocol import Candidate

PassageScorer = Callable[[str, Sequence[str]], Sequence[float]]

# Each candidate costs a pass through the model.
RERANK_DEPTH = 20
MODEL_SHARE = 0.7  # the first ranking knows things that the model does not, such as how rare a word is


def rerank(query: str, candidates: list[Candidate], score_passages: PassageScorer) -> list[Candidate]:
    """The same candidates, best first, with the model's scores."""
    scores = score_passages(query, [_passage(candidate.chunk) for candidate in candidates])
    scored = [candidate._replace(score=score) for candidate, score in zip(candidates, scores, strict=True)]
    return sorted(scored, key=lambda candidate: -candidate.score)


def blended(first: list[Candidate], reranked: list[Candidate]) -> list[Candidate]:
    """Both opinions of the same candidates, as one score from 0 to 1."""
    before, after = scaled(first, floor=min(0.0, first[-1].score)), scaled(reranked, floor=None)
    scored = [
        each._replace(score=MODEL_SHARE * after[each.chunk.id] + (1 - MODEL_SHARE) * before[each.chunk.id])
        for each in reranked
    ]
    return sorted(scored, key=lambda candidate: -candidate.score)


def _passage(chunk: Chunk) -> str:
    return "\n".join(filter(None, [chunk.title, " > ".join(chunk.section), chunk.text]))
