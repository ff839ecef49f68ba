"""A search result, with what a reader needs to check it."""

from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

from chunkwright.model.chunk import Chunk
from chunkwright.store.protocol import Rankings, ScoredChunk

LEADERS = 5


@dataclass(frozen=True, slots=True)
class Why:
    """Ranks count from 1. A rank and its score are None where that search did not return the chunk."""

    keyword_rank: int | None
    keyword_score: float | None
    vector_rank: int | None
    vector_score: float | None
    fields: tuple[str, ...]  # which of name, title, section and text hold words of the query
    terms: tuple[str, ...]  # those words, as the chunk writes them
    rerank_score: float | None = None


@dataclass(frozen=True, slots=True)
class Ranks:
    """What each step of a search made of each chunk, by the chunk's id."""

    keyword: dict[str, tuple[int, float]] = field(default_factory=dict)
    vector: dict[str, tuple[int, float]] = field(default_factory=dict)
    reranked: dict[str, float] = field(default_factory=dict)
    leaders: list[Chunk] = field(default_factory=list)  # the first few of each ranking

    def note(self, rankings: Rankings) -> None:
        for places, ranking in ((self.keyword, rankings.keyword), (self.vector, rankings.vector)):
            places.update((found.chunk.id, (rank, found.score)) for rank, found in enumerate(ranking, 1))
            self.leaders.extend(found.chunk for found in ranking[:LEADERS])

    def note_reranked(self, candidates: list[ScoredChunk]) -> None:
        self.reranked.update((found.chunk.id, found.score) for found in candidates)


@dataclass(frozen=True, slots=True)
class Hit:
    chunk: Chunk
    score: float
    highlights: tuple[str, ...]  # escaped HTML, whose only tag is <mark>
    why: Why
    stale: bool
    copies: tuple[Chunk, ...] = ()  # the same passage in other places that pass the filters
    rows: tuple[int, ...] = ()  # those of its table, below the header, that best match the query

    @property
    def citation(self) -> str:
        return cite(self.chunk)

    def to_json(self) -> dict[str, Any]:
        return self.chunk.to_json() | {
            "score": self.score,
            "highlights": list(self.highlights),
            "why": asdict(self.why) | {"fields": list(self.why.fields), "terms": list(self.why.terms)},
            "stale": self.stale,
            "copies": list(map(_place_json, self.copies)),
            "rows": list(self.rows),
        }


def _place_json(chunk: Chunk) -> dict[str, Any]:
    place = {name: getattr(chunk, name) for name in ("id", "doc_id", "source", "file", "anchor")}
    return place | {"pages": list(chunk.pages), "citation": cite(chunk)}


def cite(chunk: Chunk) -> str:
    """Such as `report.pdf, Results > Costs, pp. 3-4`."""
    place = _page_ranges(chunk.pages) if chunk.pages else chunk.anchor
    return ", ".join(filter(None, [chunk.file, " > ".join(chunk.section), place]))


def _page_ranges(pages: tuple[int, ...]) -> str:
    distinct = sorted(set(pages))
    runs = [[page for _, page in run] for _, run in groupby(enumerate(distinct), lambda at: at[1] - at[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"p. {ranges}" if len(distinct) == 1 else f"pp. {ranges}"
