"""Keyword matches: the best by BM25, or all of them in order."""

from collections import Counter
from collections.abc import Iterable
from sqlite3 import Connection

import numpy as np

from chunkwright.model.search_options import Order
from chunkwright.store.keywords import Keywords
from chunkwright.store.protocol import Filters, Position
from chunkwright.store.sqlite.filtering import Scored, best_of, kth_best, matching, passing
from chunkwright.store.sqlite.postings import BM25, PostingIndex

NEIGHBOUR_BOOST = 0.1  # for a chunk that has all of the query's neighbouring words side by side
# In the time that a list gives one occurrence:
CHUNK_COST = 300  # to count the terms of one chunk, which unlike a list is not kept for the next search
BOUNDING_COST = 0.05  # for each chunk in the store, to see whether it could still be among the best


class KeywordRanker:
    """Exact, by MaxScore: the commonest terms are counted only in chunks that could still make the top."""

    def __init__(self) -> None:
        self._writes: int | None = None

    def best(self, db: Connection, keywords: Keywords, k: int, filters: Filters) -> Scored:
        (writes,) = db.execute("SELECT writes FROM store").fetchone()
        if writes != self._writes:
            self._index, self._writes = PostingIndex(db), writes
        index = self._index
        scores, weights = np.zeros(len(index.keys)), np.ones(len(index.keys))
        for pair in keywords.neighbours:
            weights[index.postings(db, pair).places] += NEIGHBOUR_BOOST / len(keywords.neighbours)
        weights *= passing(db, index.keys, filters)
        for phrase in scored_phrases((), keywords):
            index.postings(db, phrase).add_to(scores)
        terms = sorted(keywords.terms, key=lambda term: index.frequency(db, term))
        for at, term in enumerate(terms):
            cost = index.frequency(db, term).occurrences
            if cost > CHUNK_COST * k + BOUNDING_COST * len(scores):
                ceilings = (scores + sum(index.ceiling(db, later) for later in terms[at:])) * weights
                contenders = np.flatnonzero(ceilings > max(0, kth_best(scores * weights, k))).astype(np.int32)
                if cost > CHUNK_COST * len(contenders):
                    for found in index.postings_among(db, terms[at:], contenders):
                        found.add_to(scores)
                    break
            index.postings(db, term).add_to(scores)
        scores *= weights
        return best_of(index.keys[scores > 0], scores[scores > 0], k)


def scored_phrases(terms: Iterable[str], keywords: Keywords) -> list[str]:
    """A phrase weighs by how often it is asked for."""
    return [*terms, *Counter(keywords.phrases).elements()]


_SECONDS = "CAST(strftime('%s', modified) AS INTEGER)"
_ASCENDING = {"relevance": "-score", "newest": f"-{_SECONDS}", "oldest": _SECONDS}


def list_matches(
    db: Connection, keywords: Keywords, order: Order, after: Position | None, count: int, filters: Filters
) -> list[tuple[int, float, Position]]:
    """Every keyword match in one fixed order, a page at a time."""
    terms = keywords.terms if order == "relevance" else keywords.telling
    condition, parameters = matching(scored_phrases(terms, keywords), filters)
    # The LIMIT keeps the search out of the join, where BM25 cannot run. MATERIALIZED would need SQLite 3.35.
    sql = f"""WITH found AS (SELECT rowid AS key, {BM25} AS score FROM terms WHERE {condition} LIMIT -1)
        SELECT key, score, {_ASCENDING[order]} AS place, doc_id, ordinal
        FROM found CROSS JOIN chunks USING (key)
        {"WHERE (place, doc_id, ordinal) > (?, ?, ?)" if after else ""}
        ORDER BY place, doc_id, ordinal LIMIT ?"""
    rows = db.execute(sql, [*parameters, *(after or ()), count])
    return [(key, score, (place, doc_id, ordinal)) for key, score, place, doc_id, ordinal in rows]
