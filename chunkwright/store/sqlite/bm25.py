"""The best chunks by BM25.

FTS5 scores every chunk that holds any term, which for a common term is most of the store. So the rarer
terms choose a pool of chunks, and the commoner ones are then counted in that pool alone.
"""

import json
import math
from collections import Counter
from collections.abc import Iterable
from sqlite3 import Connection

from chunkwright.model.search_options import Order
from chunkwright.store.keywords import Keywords
from chunkwright.store.protocol import Filters, Position
from chunkwright.store.sqlite.filtering import Scored, matching
from chunkwright.store.terms import FIELD_WEIGHTS

BM25 = f"-bm25(terms, {', '.join(map(str, FIELD_WEIGHTS))})"
K1, B, LEAST_IDF = 1.2, 0.75, 1e-6  # as in FTS5, whose scores these are added to

# FTS5 scores about this many matches: a share of the store, and everything in a small one.
MATCH_SHARE, MIN_MATCHES = 0.06, 6_000
POOL_PER_HIT, MIN_POOL = 2, 200
NEIGHBOUR_BOOST = 0.1  # for a chunk that has all of the query's neighbouring words side by side
MAX_REMEMBERED = 100_000


class KeywordRanker:
    def __init__(self) -> None:
        self._writes: int | None = None
        self._frequencies: dict[str, int] = {}

    def best(self, db: Connection, keywords: Keywords, k: int, filters: Filters) -> Scored:
        writes, chunk_count, term_count = db.execute(
            "SELECT writes, chunk_count, term_count FROM store"
        ).fetchone()
        if writes != self._writes or len(self._frequencies) > MAX_REMEMBERED:
            self._writes, self._frequencies = writes, {}
        frequencies = {term: count for term in keywords.terms if (count := self._frequency(db, term))}
        size = max(MIN_POOL, POOL_PER_HIT * k)
        common = _common_terms(frequencies, max(MIN_MATCHES, MATCH_SHARE * chunk_count), size)
        pool = _pool(db, [term for term in frequencies if term not in common], keywords, size, filters)
        if common and len(pool) < size:  # a narrow filter: what passes it may hold only common terms
            common, pool = [], _pool(db, frequencies, keywords, size, filters)
        if pool and (common or keywords.neighbours):
            idfs = {term.encode(): _idf(frequencies[term], chunk_count) for term in common}
            pool = _rescored(db, dict(pool), idfs, keywords.neighbours, term_count / chunk_count)
        return pool[:k]

    def _frequency(self, db: Connection, term: str) -> int:
        # FTS5 counts by reading the term's whole list, and the long lists are those that queries share.
        if term not in self._frequencies:
            row = db.execute("SELECT doc FROM vocabulary WHERE term = ?", [term]).fetchone()
            self._frequencies[term] = row[0] if row else 0
        return self._frequencies[term]


def scored_phrases(terms: Iterable[str], keywords: Keywords) -> list[str]:
    """FTS5 weighs a phrase by how often it is asked for."""
    return [*terms, *Counter(keywords.phrases).elements()]


def _common_terms(frequencies: dict[str, int], budget: float, pool_size: int) -> list[str]:
    rarest_first, matches = sorted(frequencies, key=frequencies.__getitem__), 0
    for at, term in enumerate(rarest_first):
        fills_pool = at and frequencies[rarest_first[at - 1]] >= pool_size
        matches += frequencies[term]
        if fills_pool and matches > budget:
            return rarest_first[at:]
    return []


def _pool(db: Connection, terms: Iterable[str], keywords: Keywords, size: int, filters: Filters) -> Scored:
    if not (phrases := scored_phrases(terms, keywords)):
        return []
    condition, parameters = matching(phrases, filters)
    sql = f"SELECT rowid, {BM25} FROM terms WHERE {condition} ORDER BY 2 DESC, 1 LIMIT ?"
    return db.execute(sql, [*parameters, size]).fetchall()


def _rescored(
    db: Connection,
    pool: dict[int, float],
    idfs: dict[bytes, float],
    neighbours: list[str],
    mean_length: float,
) -> Scored:
    pairs = [f" {pair} ".encode() for pair in neighbours]
    sql = """SELECT rowid, CAST(title AS BLOB), CAST(section AS BLOB), CAST(text AS BLOB)
        FROM terms WHERE rowid IN (SELECT value FROM json_each(?))"""
    scored = []
    for key, *fields in db.execute(sql, [json.dumps(list(pool))]):
        score = pool[key] + (_partial_score(fields, idfs, mean_length) if idfs else 0)
        if pairs:
            whole = b" %b " % b" | ".join(fields)
            score *= 1 + NEIGHBOUR_BOOST * sum(pair in whole for pair in pairs) / len(pairs)
        scored.append((key, score))
    return sorted(scored, key=lambda found: (-found[1], found[0]))


def _partial_score(fields: list[bytes], idfs: dict[bytes, float], mean_length: float) -> float:
    found, length = [], 0
    for field, weight in zip(fields, FIELD_WEIGHTS, strict=True):
        terms = field.split()
        length += len(terms)
        found += list(filter(idfs.__contains__, terms)) * weight
    damping = K1 * (1 - B + B * length / mean_length)
    return (K1 + 1) * sum(idfs[term] * count / (count + damping) for term, count in Counter(found).items())


def _idf(frequency: int, chunk_count: int) -> float:
    return max(LEAST_IDF, math.log((chunk_count - frequency + 0.5) / (frequency + 0.5)))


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
