"""From a question to ranked, explained hits."""

from collections.abc import Callable
from typing import Literal, get_args

from chunkwright.model.errors import UsageError
from chunkwright.search.fusion import fuse
from chunkwright.search.highlights import highlight, matches
from chunkwright.search.hit import Hit, Why
from chunkwright.search.rerank import RERANK_DEPTH, PassageScorer, rerank
from chunkwright.store.protocol import MAX_HITS, Candidate, Filters, Rankings, Store, Vectors
from chunkwright.store.terms import searchable_fields

Mode = Literal["hybrid", "keyword", "vector"]

# Fusion looks past the top k, since a chunk that is fair in both rankings may beat the best of one.
FUSION_DEPTH = 100


def search(
    store: Store,
    query: str,
    *,
    embed_query: Callable[[str], Vectors] | None = None,
    score_passages: PassageScorer | None = None,
    mode: Mode = "hybrid",
    k: int = 5,
    filters: Filters | None = None,
) -> list[Hit]:
    """`embed_query` is called only if the mode uses vectors and the store holds some."""
    if mode not in get_args(Mode):
        raise UsageError(f"The search mode must be one of {', '.join(get_args(Mode))}, not {mode!r}.")
    if not 1 <= k <= MAX_HITS:
        raise UsageError(f"The number of hits must be from 1 to {MAX_HITS:,}, not {k}.")
    # Bytes from a terminal that are not UTF-8 would stop a tokenizer or a server.
    query = query.encode(errors="replace").decode().strip()
    if not query:
        return []
    vector = None if mode == "keyword" else _embed(store, query, embed_query, required=mode == "vector")
    depth = max(k, FUSION_DEPTH) if mode == "hybrid" else max(k, RERANK_DEPTH)
    rankings = store.rank(None if mode == "vector" else query, vector, depth, filters or Filters())
    ranked = fuse(rankings, depth) if mode == "hybrid" else rankings.keyword or rankings.vector
    if score_passages and ranked:
        ranked = rerank(query, ranked[: max(k, RERANK_DEPTH)], score_passages)
    return _explain(query, ranked[:k], rankings)


def _embed(
    store: Store, query: str, embed_query: Callable[[str], Vectors] | None, *, required: bool
) -> Vectors | None:
    settings = store.settings()
    if settings is None or settings.dimensions is None:
        lack = "This store has no vectors. Ingest with vectors, or search by keyword."
    elif embed_query is None:
        lack = "A search by vector needs a model to embed the query."
    else:
        return embed_query(query)
    if required:
        raise UsageError(lack)
    return None


def _explain(query: str, candidates: list[Candidate], rankings: Rankings) -> list[Hit]:
    by_keyword, by_vector = (
        {found.chunk.id: (rank, found.score) for rank, found in enumerate(ranking, 1)} for ranking in rankings
    )
    hits = []
    for chunk, score, stale, _ in candidates:
        fields = searchable_fields(chunk)
        spans = {name: matches(query, text) for name, text in fields.items()}
        keyword_rank, keyword_score = by_keyword.get(chunk.id, (None, None))
        vector_rank, vector_score = by_vector.get(chunk.id, (None, None))
        terms = dict.fromkeys(fields[name][start:end] for name in fields for start, end in spans[name])
        matched = tuple(name for name in fields if spans[name])
        why = Why(keyword_rank, keyword_score, vector_rank, vector_score, matched, tuple(terms))
        hits.append(Hit(chunk, score, highlight(chunk.text, spans["text"]), why, stale))
    return hits
