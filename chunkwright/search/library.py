"""Search as a `Library` offers it: by declared options, with its models, and through a reindex's swap."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from chunkwright.embedding.names import Model
from chunkwright.embedding.protocol import LoadedEmbedder
from chunkwright.embedding.reranker import load_reranker
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import StoreError
from chunkwright.model.ranking import Ranking
from chunkwright.model.record import StoreSettings, StoreStatus
from chunkwright.model.search_options import RANK, SearchOptions
from chunkwright.search.fusion import PassageScorer, keyword_weight_of
from chunkwright.search.query import Hits, search
from chunkwright.search.request import make_filters
from chunkwright.search.strength import QueryModel
from chunkwright.search.tuning import stored_tuning
from chunkwright.store.protocol import Store, Vectors

EmbedderLoader = Callable[[Store, StoreSettings, Model | None], LoadedEmbedder]


class Searchable(Protocol):
    """What reviewing, evaluating and the query log ask of a `Library`, which stands above them."""

    def search(self, query: str, **options: Any) -> Hits: ...

    def sample(self, count: int = ..., *, seed: int | None = ...) -> list[Chunk]: ...

    def settings(self) -> StoreSettings | None: ...

    def status(self) -> StoreStatus: ...


class SwappableStore(Protocol):
    model: Model | None  # the one that the user named

    def open(self) -> Store: ...

    def settings(self) -> StoreSettings: ...


def search_library(
    handle: SwappableStore,
    query: str,
    options: SearchOptions,
    ranking: Ranking,
    load: EmbedderLoader,
    reranker: PassageScorer | None,
) -> Hits:
    find = partial(
        search,
        score_passages=(reranker or _score_passages) if options.rerank else None,
        filters=make_filters(options),
        boosts=ranking.boosts_for(options.audience),
        keyword_weight=keyword_weight_of(ranking),
        cursor=options.cursor,
        **{name: getattr(options, name) for name in RANK},
    )

    while True:
        settings, store = handle.settings(), handle.open()
        # A reindex may swap the vectors between the embedding of the query and its use.
        try:
            model = QueryModel(settings.model, partial(load, store, settings, handle.model))
            embed_query = partial(_embed_query, model)
            tuning = stored_tuning(store, settings) if options.mode == "hybrid" else None
            hits = find(store=store, query=query, embed_query=embed_query, model=model, tuning=tuning)
        except StoreError:
            if not store.swapped() or handle.settings().model == settings.model:
                raise
        else:
            if options.mode == "keyword" or handle.settings().model == settings.model:
                return hits


def _embed_query(model: QueryModel, text: str) -> Vectors:
    return model.load().embed_query(text)


def _score_passages(query: str, passages: Sequence[str]) -> list[float]:
    """The model loads only once there is something to rerank."""
    return load_reranker().scores(query, passages)
