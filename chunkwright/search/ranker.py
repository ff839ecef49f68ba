"""The order of one search's hits.

Quoted phrases part the chunks into buckets. Each has a head, where the best candidates are fused, boosted
and reranked, and a tail of all other matches in the store's own order. Every page makes the same head, so
pages neither skip nor repeat a hit.
"""

from dataclasses import replace

from chunkwright.search.boosts import boosted, favor_brief, favor_recent
from chunkwright.search.fusion import RERANK_DEPTH, PassageScorer, blended, fuse, rerank
from chunkwright.search.hit import Ranks
from chunkwright.search.quotes import buckets_of
from chunkwright.search.request import Cursor, SearchRequest
from chunkwright.store.protocol import MAX_HITS, Filters, ScoredChunk, Store, Vectors

# The head goes past the top k, since a chunk that is fair in both rankings may beat the best of one.
FUSION_DEPTH = 100
BOOSTED_DEPTH = 300  # every department of a campus may have a notice of the same name


class Ranker:
    def __init__(
        self,
        store: Store,
        request: SearchRequest,
        vector: Vectors | None,
        score_passages: PassageScorer | None,
    ) -> None:
        self._store = store
        self._request = request
        self._vector = vector
        self._score_passages = score_passages
        self._depth = max(request.k, request.group or 0, BOOSTED_DEPTH if request.boosts else FUSION_DEPTH)
        self._buckets = buckets_of(request)
        self.ranks = Ranks()

    def page(self, cursor: Cursor, count: int) -> tuple[list[ScoredChunk], Cursor | None]:
        if size := self._request.group:
            groups = self._groups(cursor.offset + count)[cursor.offset :]
            end = cursor._replace(offset=cursor.offset + count) if len(groups) == count else None
            return [candidate for group in groups for candidate in group[:size]], end
        found: list[ScoredChunk] = []
        for bucket in self._buckets[cursor.bucket :]:
            more, cursor = self._within(bucket.filters, cursor, count - len(found))
            found += bucket.raised(more)
            if len(found) == count:
                return found, cursor._replace(offset=cursor.offset + len(more))
            cursor = Cursor(cursor.first_k, cursor.bucket + 1)
        return found, None

    def _within(self, filters: Filters, cursor: Cursor, count: int) -> tuple[list[ScoredChunk], Cursor]:
        request = self._request
        head = self._head(filters) if request.sort == "relevance" else []
        found = head[cursor.offset : cursor.offset + count]
        if len(found) < count and (request.sort != "relevance" or len(head) >= self._depth):
            tail = self._farther if request.mode == "vector" else self._other_matches
            rest, cursor = tail(filters, {each.chunk.id for each in head}, cursor, count - len(found))
            found += rest
        return found, cursor

    def _head(self, filters: Filters) -> list[ScoredChunk]:
        request = self._request
        if request.sort != "relevance":
            listed = self._store.matches(request.query, request.sort, None, self._depth, filters)
            return [match.candidate for match in listed]
        text = None if request.mode == "vector" else request.query
        rankings = self._store.rank(text, self._vector, self._depth, filters)
        self.ranks.note(rankings)
        if request.mode == "hybrid":
            ranked = favor_brief(fuse(rankings, self._depth))
        else:
            ranked = rankings.keyword or rankings.vector
        ranked = self._boosted(ranked)
        if self._score_passages and ranked:
            cut = max(request.k, RERANK_DEPTH)
            reranked = rerank(request.query, ranked[:cut], self._score_passages)
            self.ranks.note_reranked(reranked)
            ranked = self._boosted(favor_brief(blended(ranked[:cut], reranked))) + ranked[cut:]
        return ranked

    def _boosted(self, ranked: list[ScoredChunk]) -> list[ScoredChunk]:
        if self._request.boosts:
            ranked = boosted(ranked, self._request.boosts, self._request.query)
        return favor_recent(ranked, self._request.recent) if self._request.recent else ranked

    def _other_matches(
        self, filters: Filters, head: set[str], cursor: Cursor, count: int
    ) -> tuple[list[ScoredChunk], Cursor]:
        request, after = self._request, cursor.after
        found: list[ScoredChunk] = []
        while len(found) < count:
            asked = min(MAX_HITS, count - len(found) + len(head))
            listed = self._store.matches(request.query, request.sort, after, asked, filters)
            for candidate, position in listed:
                if len(found) < count:
                    after = position
                    found += [] if candidate.chunk.id in head else [candidate]
            if len(listed) < asked:
                break
        if head and request.mode == "hybrid":  # these lie below the whole fused scale
            found = [candidate._replace(score=0.0) for candidate in found]
        return found, cursor._replace(after=after)

    def _farther(
        self, filters: Filters, head: set[str], cursor: Cursor, count: int
    ) -> tuple[list[ScoredChunk], Cursor]:
        start = max(0, cursor.offset - len(head))
        depth = min(MAX_HITS, len(head) + start + count)
        rankings = self._store.rank(None, self._vector, depth, filters)
        self.ranks.note(rankings)
        return [found for found in rankings.vector if found.chunk.id not in head][
            start : start + count
        ], cursor

    def _groups(self, count: int) -> list[list[ScoredChunk]]:
        """One long document can fill a head, so the search is repeated without the documents already seen."""
        groups: dict[str, list[ScoredChunk]] = {}
        while len(groups) < count:
            seen = tuple(groups)
            for bucket in self._buckets:
                head = self._head(replace(bucket.filters, without_documents=seen))
                for candidate in bucket.raised(head):
                    groups.setdefault(candidate.chunk.doc_id, []).append(candidate)
                if len(head) >= self._depth:  # it may have more documents, which come before the next's
                    break
            else:
                break
        return list(groups.values())[:count]
