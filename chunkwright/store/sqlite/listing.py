"""Every keyword match in one fixed order, a page at a time."""

from sqlite3 import Connection

from chunkwright.store.keywords import Keywords
from chunkwright.store.protocol import Filters, Order, Position
from chunkwright.store.sqlite.bm25 import BM25, scored_phrases
from chunkwright.store.sqlite.filtering import matching

_SECONDS = "CAST(strftime('%s', modified) AS INTEGER)"
_ASCENDING = {"relevance": "-score", "newest": f"-{_SECONDS}", "oldest": _SECONDS}


def list_matches(
    db: Connection, keywords: Keywords, order: Order, after: Position | None, count: int, filters: Filters
) -> list[tuple[int, float, Position]]:
    terms = keywords.terms if order == "relevance" else keywords.telling
    condition, parameters = matching(scored_phrases(terms, keywords), filters)
    sql = f"""WITH found AS MATERIALIZED (SELECT rowid AS key, {BM25} AS score FROM terms WHERE {condition})
        SELECT key, score, {_ASCENDING[order]} AS place, doc_id, ordinal
        FROM found CROSS JOIN chunks USING (key)
        {"WHERE (place, doc_id, ordinal) > (?, ?, ?)" if after else ""}
        ORDER BY place, doc_id, ordinal LIMIT ?"""
    rows = db.execute(sql, [*parameters, *(after or ()), count])
    return [(key, score, (place, doc_id, ordinal)) for key, score, place, doc_id, ordinal in rows]
