"""Searches that return only the chunks that the ledger calls current."""

import random
from collections.abc import Callable

from chunkwright.model.chunk import Chunk
from chunkwright.model.options import Analyzer
from chunkwright.model.record import StoreSettings
from chunkwright.model.search_options import Order
from chunkwright.model.where import Where
from chunkwright.store.checks import query_vector
from chunkwright.store.codec import Json
from chunkwright.store.keywords import Keywords, read_keywords
from chunkwright.store.protocol import (
    MAX_HITS,
    Filters,
    Listed,
    Position,
    Rankings,
    ScoredChunk,
    Vectors,
)
from chunkwright.store.server import queries
from chunkwright.store.server.connection import Connection
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import Ledger
from chunkwright.store.server.mapping import chunk_from_source
from chunkwright.store.server.migrations import chunks_where, unlabelled_titles
from chunkwright.store.server.queries import keyword_search, listing

MAX_SEARCH_ROUNDS = 20
AGREEING_ROUNDS = 3  # for a store of several shards in which some file is always being replaced


class ServerRetrieval:
    def __init__(self, connection: Connection, indices: Indices) -> None:
        self._connection = connection
        self._indices = indices
        self._alias = indices.chunks
        self._ledger = Ledger(connection, indices.documents)
        self._is_sharded = False  # as the last search found

    def rank(self, text: str | None, vector: Vectors | None, k: int, filters: Filters) -> Rankings:
        settings = self._indices.settings()
        query = None if vector is None else query_vector(settings, vector)
        keywords, analyzer = _read(text or "", settings)
        if not keywords and query is None:
            return Rankings([], [])

        def searches(allowed: Json) -> list[Json]:
            by_keyword = [keyword_search(keywords, analyzer, allowed)] if keywords else []
            by_vector = [] if query is None else [self._indices.vector_field.search(query, k, allowed)]
            return by_keyword + by_vector

        found = [[hit.candidate for hit in hits] for hits in self._search_current(searches, k, filters)]
        by_vector = [] if query is None else [hit._replace(score=2 * hit.score - 1) for hit in found[-1]]
        return Rankings(found[0] if keywords else [], by_vector)

    def matches(
        self, text: str, order: Order, after: Position | None, count: int, filters: Filters
    ) -> list[Listed]:
        keywords, analyzer = _read(text, self._indices.settings())
        if not keywords:
            return []
        [found] = self._search_current(
            lambda allowed: [listing(keywords, analyzer, order, after, allowed)], count, filters
        )
        return found

    def chunk(self, chunk_id: str) -> Chunk | None:
        [found] = self._search_current(
            lambda allowed: [{"query": {"bool": {"filter": [{"term": {"id": chunk_id}}, allowed]}}}],
            1,
            Filters(),
        )
        return found[0].candidate.chunk if found else None

    def sample(self, count: int, seed: int | None = None, where: Where | None = None) -> list[Chunk]:
        shuffle = random.Random(seed).getrandbits(31)
        [found] = self._search_current(
            lambda allowed: [queries.random_search(shuffle, allowed)], count, Filters(where=where)
        )
        return [hit.candidate.chunk for hit in found]

    def _search_current(
        self, searches: Callable[[Json], list[Json]], size: int, filters: Filters
    ) -> list[list[Listed]]:
        """Search, and where a document shows another generation, pin it to its current one and ask again.

        Shards are not searched at one instant, so one may lack a file's new chunks yet, and another its old
        ones already. With several, a search is therefore also repeated if any file was replaced meanwhile.
        """
        pinned: dict[str, int] = {}
        moved: set[str] = set()
        also_titled = unlabelled_titles(self._connection, self._indices, filters.titles)
        of_documents = chunks_where(self._connection, self._indices, filters.on_documents)
        replacements = self._ledger.replacements() if self._is_sharded else None
        rounds: list[set[str]] = []
        for rounds_left in reversed(range(MAX_SEARCH_ROUNDS)):
            if not rounds_left:
                # These are rewritten faster than we search, so a pin would name chunks that are gone.
                pinned = {doc_id: generation for doc_id, generation in pinned.items() if doc_id not in moved}
            allowed = queries.passing(filters, pinned, also_titled, of_documents)
            bodies = [body | {"size": min(size, MAX_HITS)} for body in searches(allowed)]
            answers = queries.search_indices(self._connection, [(self._alias, body) for body in bodies])
            results = [answer["hits"]["hits"] for answer in answers]
            self._is_sharded = is_sharded = answers[0]["_shards"]["total"] > 1
            before, replacements = replacements, self._ledger.replacements() if is_sharded else None
            rounds.append({hit["_id"] for hits in results for hit in hits})
            is_whole = before == replacements or rounds[-AGREEING_ROUNDS:] == rounds[-1:] * AGREEING_ROUNDS
            found = {_generation(hit) for hits in results for hit in hits}
            seen = found.union(pinned.items())
            current = self._ledger.current({doc_id for doc_id, _ in seen})
            moved = {doc_id for doc_id, generation in seen if generation != current[doc_id].generation}
            if is_whole and not moved:
                break
            pinned |= {doc_id: current[doc_id].generation for doc_id in moved}
        # The current generation; or, where the rounds ran out, the last that the search saw before it.
        chosen = {
            doc_id: generation
            for doc_id, generation in sorted(found)
            if generation <= current[doc_id].generation and current[doc_id].revision
        }
        return [
            [
                _listed(hit, current[hit["_source"]["doc_id"]].stale)
                for hit in hits
                if _generation(hit) in chosen.items()
            ]
            for hits in results
        ]


def _generation(hit: Json) -> tuple[str, int]:
    return hit["_source"]["doc_id"], hit["_source"]["generation"]


def _listed(hit: Json, stale: bool) -> Listed:
    source = hit["_source"]
    candidate = ScoredChunk(chunk_from_source(source), hit["_score"], stale, source["has_vector"])
    place = hit.get("sort", [hit["_score"]])[0]
    return Listed(candidate, (place, source["doc_id"], source["ordinal"]))


def _read(text: str, settings: StoreSettings | None) -> tuple[Keywords, Analyzer]:
    if settings is None:
        return read_keywords(text), "builtin"
    return read_keywords(text, settings.dictionary), settings.analyzer
