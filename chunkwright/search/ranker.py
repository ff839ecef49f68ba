"""The order of one search's hits.

Phrases part the chunks into buckets. Each has a head, where the best candidates are fused, boosted
and reranked, and a tail of all other matches in the store's own order. A passage's later copies join its
first. Every page makes the order again from its start, and leaves out what its cursor says was given.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from chunkwright.search.boosts import boosted, favor_brief, favor_named, favor_recent
from chunkwright.search.copies import Copies, Passage, collapsed, has_passages
from chunkwright.search.cursor import Cursor
from chunkwright.search.fusion import RERANK_DEPTH, PassageScorer, blended, fuse, rerank
from chunkwright.search.hit import Ranks
from chunkwright.search.quotes import buckets_of
from chunkwright.search.request import SearchRequest
from chunkwright.search.tuning import Tuning, nearest_chunks
from chunkwright.store.protocol import MAX_HITS, Filters, Rankings, ScoredChunk, Store, Vectors

# The head goes past the top k, since a chunk that is fair in both rankings may beat the best of one.
FUSION_DEPTH = 100
BOOSTED_DEPTH = 300  # every department of a campus may have a notice of the same name
LOOKAHEAD = 10  # passages past the last hit, since its copies may score a little less for their files' names
DEEPER = 4  # times as many candidates are asked for, where the last were too few


class Ranker:
    def __init__(
        self,
        store: Store,
        request: SearchRequest,
        vector: Vectors | None,
        score_passages: PassageScorer | None,
        keyword_weight: float,
        tuning: Tuning | None = None,
    ) -> None:
        self._store = store
        self._request = request
        self._vector = vector
        self._score_passages = score_passages
        self._keyword_weight = keyword_weight
        self._tuning = tuning
        self._depth = max(request.k, request.group or 0, BOOSTED_DEPTH if request.boosts else FUSION_DEPTH)
        self._buckets = buckets_of(request)
        self.ranks = Ranks()
        self.copies = Copies()
        self._revisions: dict[str, str] = {}  # the first that was met of each document
        self.met_two_revisions = False

    def page(self, cursor: Cursor, count: int) -> tuple[list[ScoredChunk], Cursor | None]:
        """It looks one hit further, so that no cursor leads to an empty page."""
        request, end = self._request, cursor.given + count
        if request.group:
            groups = self._groups(end + 1, request.group)
        elif request.sort == "relevance":
            groups = [[candidate] for candidate in self._best(end)]
        else:  # each copy has a time of its own
            filters = self._buckets[0].filters
            listed = self._store.matches(request.query, request.sort, cursor.after, count + 1, filters)
            following = cursor._replace(after=listed[count - 1].position) if len(listed) > count else None
            return [match.candidate for match in listed[:count]], following
        shown, following = cursor.turn(groups, count, self._names)
        return list(chain(*shown)), following

    def _names(self, group: list[ScoredChunk]) -> list[str]:
        first = group[0].chunk
        return [first.doc_id] if self._request.group else [first.id, *self.copies.ids_of(first)]

    def _best(self, count: int) -> list[ScoredChunk]:
        """More than this many different passages, if there are more."""
        found: list[ScoredChunk] = []
        for bucket in self._buckets:
            head, is_cut = self._head(bucket.filters)
            found += bucket.raised(self._unseen(chain(*head)))
            tail = self._tail(bucket.filters)
            while is_cut and len(found) < count + LOOKAHEAD and (more := next(tail, None)):
                found += bucket.raised(self._unseen(more))
            if len(found) > count:
                break
        return found

    def _unseen(self, candidates: Iterable[ScoredChunk]) -> list[ScoredChunk]:
        """The store is asked several times, and a file may be replaced between two of its answers."""
        found = []
        for each in candidates:
            if self._revisions.setdefault(each.chunk.doc_id, each.chunk.revision) == each.chunk.revision:
                found.append(each)
            else:
                self.met_two_revisions = True
        return self.copies.unseen(found)

    def _head(self, filters: Filters) -> tuple[list[Passage], bool]:
        """The best passages, and whether the store may have more."""
        request = self._request
        if request.sort != "relevance":
            listed = self._store.matches(request.query, request.sort, None, self._depth, filters)
            return collapsed(match.candidate for match in listed), len(listed) == self._depth
        ranked, rankings, is_cut = self.untuned(filters)
        if self._tuning and self._vector is not None and ranked:
            nearest = partial(nearest_chunks, self._store, filters)
            ranked = self._tuning.reorder(request.query, self._vector, ranked, rankings, nearest)
        return self._reranked(collapsed(self._boosted(ranked))), is_cut

    def untuned(self, filters: Filters) -> tuple[list[ScoredChunk], Rankings, bool]:
        """The best candidates before any boost, the rankings behind them, and whether there may be more."""
        rankings, depth = self._rankings(filters)
        self.ranks.note(rankings)
        if self._request.mode == "hybrid":
            ranked = self._weighed(fuse(rankings, depth, self._keyword_weight))
        else:
            ranked = rankings.keyword or rankings.vector
        return ranked, rankings, depth in map(len, rankings)

    def _rankings(self, filters: Filters) -> tuple[Rankings, int]:
        """With the depth that it took to get past the copies of the first few passages."""
        request = self._request
        text = None if request.mode == "vector" else request.query
        wanted = max(request.k, request.group or 0, RERANK_DEPTH if request.rerank else 0) + LOOKAHEAD
        wanted = min(wanted, self._depth)
        for depth in _depths(self._depth):
            rankings = self._store.rank(text, self._vector, depth, filters)
            if all(len(each) < depth or has_passages(each, wanted) for each in rankings):
                break
        return rankings, depth

    def _reranked(self, passages: list[Passage]) -> list[Passage]:
        if not (self._score_passages and passages):
            return passages
        cut = max(self._request.k, RERANK_DEPTH)
        firsts = [passage[0] for passage in passages[:cut]]
        copies = {first.chunk.id: others for first, *others in passages[:cut]}
        reranked = rerank(self._request.query, firsts, self._score_passages)
        self.ranks.note_reranked(reranked)
        ranked = self._boosted(self._weighed(blended(firsts, reranked)))
        return [[first, *copies[first.chunk.id]] for first in ranked] + passages[cut:]

    def _weighed(self, ranked: list[ScoredChunk]) -> list[ScoredChunk]:
        return favor_brief(favor_named(ranked, self._request.query))

    def _boosted(self, ranked: list[ScoredChunk]) -> list[ScoredChunk]:
        if self._request.boosts:
            ranked = boosted(ranked, self._request.boosts, self._request.query)
        return favor_recent(ranked, self._request.recent) if self._request.recent else ranked

    def _tail(self, filters: Filters) -> Iterator[list[ScoredChunk]]:
        """The store's own order from its start, in growing runs that may overlap."""
        request, depths = self._request, _depths(min(MAX_HITS, DEEPER * self._depth))
        if request.mode == "vector":
            for depth in depths:
                rankings = self._store.rank(None, self._vector, depth, filters)
                self.ranks.note(rankings)
                yield rankings.vector
                if len(rankings.vector) < depth:
                    break
            return
        after = None
        while listed := self._store.matches(
            request.query, "relevance", after, next(depths, MAX_HITS), filters
        ):
            after, found = listed[-1].position, [match.candidate for match in listed]
            # These lie below the whole fused scale.
            yield [each._replace(score=0.0) for each in found] if request.mode == "hybrid" else found

    def _groups(self, count: int, size: int) -> list[list[ScoredChunk]]:
        """One long document can fill a head, so the search is repeated without the documents already seen.

        A document whose best passages were all shown from others is only listed among their copies.
        """
        seen: tuple[str, ...] = ()
        groups: list[list[ScoredChunk]] = []
        is_cut = True
        while is_cut and len(groups) < count + (len(seen) > len(groups)):  # one more, to end a run of copies
            documents: dict[str, list[ScoredChunk]] = {}
            for bucket in self._buckets:
                head, is_cut = self._head(replace(bucket.filters, without_documents=seen))
                for candidate in bucket.raised(list(chain(*head))):
                    documents.setdefault(candidate.chunk.doc_id, []).append(candidate)
                if is_cut:  # it may have more documents, which come before the next's
                    break
            seen += tuple(documents)
            shown = (self._unseen(chain(*collapsed(found)[:size])) for found in documents.values())
            groups += filter(None, shown)
        return groups


def _depths(first: int) -> Iterator[int]:
    depth = first
    while depth < MAX_HITS:
        yield depth
        depth *= DEEPER
    yield MAX_HITS
