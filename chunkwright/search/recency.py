"""A boost for recent files, which settles near ties and never outweighs a much better match."""

from datetime import datetime, timedelta

from chunkwright.store.protocol import Candidate

NEWEST_BOOST = 0.25


def favour_recent(candidates: list[Candidate], half_life_days: float) -> list[Candidate]:
    """Age counts back from the newest candidate, so an old archive is boosted too and results repeat."""
    times = [datetime.fromisoformat(candidate.chunk.modified) for candidate in candidates]
    newest = max(times, default=datetime.min)
    boosted = []
    for candidate, modified in zip(candidates, times, strict=True):
        boost = NEWEST_BOOST * 0.5 ** ((newest - modified) / timedelta(days=1) / half_life_days)
        # A cosine or a reranker's score can be negative.
        boosted.append(candidate._replace(score=candidate.score + boost * abs(candidate.score)))
    return sorted(boosted, key=lambda candidate: -candidate.score)
