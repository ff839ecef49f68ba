"""The half of `Library` that searches."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from chunkwright.embedding.names import canonical_name
from chunkwright.embedding.reranker import load_reranker
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from chunkwright.model.chunk import Chunk, MetaValue
from chunkwright.model.errors import StoreError, UsageError
from chunkwright.model.ranking import Ranking
from chunkwright.model.record import StoreSettings
from chunkwright.pipeline.metadata import checked_meta
from chunkwright.pipeline.settings import Requested, resolve_settings
from chunkwright.pipeline.vectors import store_embedder
from chunkwright.search import Context, Hit, Hits, Mode, pack, search, widen
from chunkwright.search.filters import Moment, Names, make_filters, several
from chunkwright.store import Store, Vectors
from chunkwright.store.checks import merge_settings
from chunkwright.store.protocol import Order


class Searching(ABC):
    ranking: Ranking
    _model: str | None

    def search(
        self,
        query: str,
        *,
        mode: Mode = "hybrid",
        k: int = 5,
        files: Names | None = None,
        meta: Mapping[str, MetaValue] | None = None,
        types: Names | None = None,
        kinds: Names | None = None,
        sites: Names | None = None,
        authors: Names | None = None,
        titles: Names | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        require: Names | None = None,
        audience: Names = (),
        rerank: bool = False,
        sort: Order = "relevance",
        recent: float | None = None,
        group: int | None = None,
        cursor: str | None = None,
    ) -> Hits:
        """A list of the best `k` passages that pass the filters. Its `cursor` leads to the next ones.

        A filter of None is no filter, and an empty one passes nothing. A hit holds every phrase of `require`.
        `recent` is the half-life in days of a boost for newer files. With `group`, `k` counts documents,
        and each gives up to that many passages.
        """
        if not isinstance(meta, Mapping | None):
            raise UsageError(f"meta must map each field's name to its value, not be {meta!r}.")
        filters = make_filters(
            files=files,
            meta=checked_meta(meta or {}),
            types=types,
            kinds=kinds,
            sites=sites,
            authors=authors,
            titles=titles,
            since=since,
            until=until,
            require=require,
        )
        find = partial(
            search,
            query=query,
            score_passages=_score_passages if rerank else None,
            mode=mode,
            k=k,
            filters=filters,
            sort=sort,
            recent=recent,
            group=group,
            cursor=cursor,
            boosts=self.ranking.boosts_for(several(audience)),
        )
        while True:
            settings, store = self._settings(), self._open()
            model = settings.model
            # A reindex may swap the vectors between the embedding of the query and its use.
            try:
                hits = find(store, embed_query=partial(_embed_query, store, settings, self._model))
            except StoreError:
                if not store.swapped() or self._settings().model == model:
                    raise
            else:
                if mode == "keyword" or self._settings().model == model:
                    return hits

    def widen(self, hit: Hit | Chunk, *, neighbours: int = 1, section: bool = False) -> list[Chunk]:
        """The hit's chunk with its neighbours on each side, or else with its whole section."""
        chunk = hit.chunk if isinstance(hit, Hit) else hit
        return widen(self._open(), chunk, neighbours=neighbours, section=section)

    def pack(self, passages: Iterable[Hit | Chunk], max_tokens: int) -> Context:
        """As many passages as fit, numbered for citing. Tokens are counted by the store's tokenizer."""
        return pack(passages, max_tokens, token_counter(locate_tokenizer(self._settings().tokenizer)))

    @abstractmethod
    def _open(self, *, create: bool = False) -> Store: ...

    def _follow_swap(self, store: Store, stored: StoreSettings | None) -> None:
        """A model that was named before a reindex gives way to the new one."""
        if self._model and stored and stored.model != canonical_name(self._model) and store.swapped():
            self._model = None

    def _settings(self) -> StoreSettings:
        stored = self._open().settings()
        self._follow_swap(self._open(), stored)
        return merge_settings(stored, resolve_settings(Requested(self._model), stored))


def _embed_query(store: Store, settings: StoreSettings, requested: str | None, text: str) -> Vectors:
    return store_embedder(store, settings, requested).embed_query(text)


def _score_passages(query: str, passages: Sequence[str]) -> list[float]:
    """The model loads only once there is something to rerank."""
    return load_reranker().scores(query, passages)
