"""From a question to ranked, explained hits."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from chunkwright.model.declaration import Request
from chunkwright.model.errors import UsageError
from chunkwright.model.ranking import Boost
from chunkwright.model.search_options import RANK
from chunkwright.search.cursor import Cursor, read_cursor, write_cursor
from chunkwright.search.fusion import KEYWORD_WEIGHT, PassageScorer
from chunkwright.search.highlights import highlight, matches, matching_rows
from chunkwright.search.hit import Hit, Why
from chunkwright.search.quotes import required_quotes
from chunkwright.search.ranker import Ranker
from chunkwright.search.request import SearchRequest
from chunkwright.search.strength import Nearest, QueryModel, match_strength
from chunkwright.search.tuning import Tuning
from chunkwright.store.codec import decoded
from chunkwright.store.protocol import Filters, ScoredChunk, Store, Vectors
from chunkwright.store.terms import searchable_fields

MAX_RANKINGS = 4  # where a file is replaced during each, the last shows only its earlier revision

QueryEmbedder = Callable[[str], Vectors]


class Hits(list[Hit]):
    """One page. `cursor` leads to the next, and is None once the hits have run out."""

    cursor: str | None = None
    narrowed = False  # by a filter
    unmet_phrases: tuple[str, ...] = ()  # the quoted ones, where requiring them is why nothing was found
    strength = 0.0  # of the search's best match, comparable between searches

    @property
    def weak(self) -> bool:
        """Nothing matched well, so an application may decline to answer."""
        return self.strength < 1

    @property
    def note(self) -> str | None:
        """What the user should know of this result, in a sentence."""
        if not self.unmet_phrases:
            return (
                "Nothing matched well. These are only the nearest passages." if self and self.weak else None
            )
        phrases = " and ".join(f'"{phrase}"' for phrase in self.unmet_phrases)
        return (
            f"No passage holds {phrases}. Keyword search, and sorting by time, require a quoted phrase. "
            "Leave out the quotes to find the other matches."
        )


def search(
    store: Store,
    query: str,
    *,
    embed_query: QueryEmbedder | None = None,
    model: QueryModel | None = None,
    score_passages: PassageScorer | None = None,
    filters: Filters | None = None,
    boosts: tuple[Boost, ...] = (),
    keyword_weight: float = KEYWORD_WEIGHT,
    tuning: Tuning | None = None,
    cursor: str | None = None,
    **ranking: Any,
) -> Hits:
    """`embed_query` is called only if the search uses vectors. Giving `score_passages` turns on reranking.

    Without the `model` behind it, a match's strength is judged by words alone.
    `ranking` holds the other `RankOptions`.
    """
    # Bytes from a terminal that are not UTF-8 would stop a tokenizer or a server.
    query = query.encode(errors="replace").decode().strip()
    filters, ranking["rerank"] = filters or Filters(), score_passages is not None
    request = SearchRequest(query=query, filters=filters, boosts=boosts, **Request(RANK, ranking).given)
    place = Cursor(request.k) if cursor is None else read_cursor(cursor, request)
    if not query:
        return Hits()
    vector = _embed(store, request, embed_query)
    for _ in range(MAX_RANKINGS):
        ranker = Ranker(
            store, replace(request, k=place.first_k), vector, score_passages, keyword_weight, tuning
        )
        candidates, end = ranker.page(place, request.k)
        if not ranker.met_two_revisions:
            break
    hits = Hits(_explain(query, candidate, ranker) for candidate in candidates)
    hits.cursor = write_cursor(end, request) if end else None
    hits.narrowed = filters != Filters()
    if hits or cursor:
        cosines = [cosine for _, cosine in ranker.ranks.vector.values()]
        nearest = Nearest(cosines, vector, model) if cosines and vector is not None and model else None
        hits.strength = match_strength(query, ranker.ranks.leaders or [hit.chunk for hit in hits], nearest)
    else:
        hits.unmet_phrases = _unmet_phrases(store, request)
    return hits


def _unmet_phrases(store: Store, request: SearchRequest) -> tuple[str, ...]:
    quoted = required_quotes(request)
    is_cause = quoted and store.rank(request.query, None, 1, request.filters).keyword
    return tuple(quoted.values()) if is_cause else ()


def _embed(store: Store, request: SearchRequest, embed_query: QueryEmbedder | None) -> Vectors | None:
    if request.by_keyword_alone:
        return None
    settings = store.settings()
    if settings is None or settings.dimensions is None:
        lack = "This store has no vectors. Ingest with vectors, or search by keyword."
    elif embed_query is None:
        lack = "A search by vector needs a model to embed the query."
    else:
        return embed_query(request.query)
    if request.mode == "vector":
        raise UsageError(lack)
    return None


def _explain(query: str, candidate: ScoredChunk, ranker: Ranker) -> Hit:
    chunk, ranks = decoded(candidate.chunk), ranker.ranks
    fields = searchable_fields(chunk)
    spans = {name: matches(query, text) for name, text in fields.items()}
    keyword_rank, keyword_score = ranks.keyword.get(chunk.id, (None, None))
    vector_rank, vector_score = ranks.vector.get(chunk.id, (None, None))
    why = Why(
        keyword_rank,
        keyword_score,
        vector_rank,
        vector_score,
        fields=tuple(name for name in fields if spans[name]),
        terms=tuple(dict.fromkeys(fields[name][start:end] for name in fields for start, end in spans[name])),
        rerank_score=ranks.reranked.get(chunk.id),
    )
    copies = tuple(map(decoded, ranker.copies.of(chunk)))
    rows = matching_rows(query, chunk.table) if chunk.table else ()
    fragments = highlight(chunk.text, spans["text"])
    return Hit(chunk, candidate.score, fragments, why, candidate.stale, copies, rows)
