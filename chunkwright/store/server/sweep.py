"""Clears up after writers that were killed: generations that are not current, and vectors not yet counted.

Nothing tells a dead writer from a slow one. So a claim is revoked before its chunks go, and a writer
that finds its claim revoked writes the document again.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from chunkwright.store.codec import Json
from chunkwright.store.protocol import MAX_HITS
from chunkwright.store.server.connection import Connection
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import COUNTS, IS_ENTRY, Entry
from chunkwright.store.server.parsed_documents import IS_PART
from chunkwright.store.server.queries import HAS_VECTOR, all_hits, search_indices
from chunkwright.store.server.writing import ServerWriter

GENERATIONS_A_PAGE = 5_000
_VECTORS = {"vectors": {"filter": HAS_VECTOR}}


def sweep(connection: Connection, indices: Indices, writer: ServerWriter) -> None:
    writer.chunks.refresh()
    if totals_agree(connection, indices.chunks, indices.documents):
        return
    held: dict[str, dict[int, int]] = defaultdict(dict)  # by document and generation, the count of vectors
    for index, query in ((indices.documents, IS_PART), (indices.chunks, {"match_all": {}})):
        for doc_id, generation, vector_count in _generations(connection, index, query):
            held[doc_id][generation] = vector_count
    fields = ("doc_id", "generation", "vector_count")
    entries = all_hits(connection, indices.documents, IS_ENTRY, "doc_id", fields, MAX_HITS)
    recorded = {entry["doc_id"]: {entry["generation"]: entry.get("vector_count")} for entry in entries}
    unsound = [doc_id for doc_id in held if held[doc_id] != recorded.get(doc_id)]

    def settled(doc_id: str, entry: Entry) -> Entry:
        latest = max(held[doc_id])
        if latest > entry.generation:
            entry = replace(entry, claimed=max(entry.claimed, latest), revoked=max(entry.revoked, latest))
        return entry.with_vectors(held[doc_id].get(entry.generation, 0))

    writer.delete(
        [
            (doc_id, generation)
            for doc_id, entry in writer.ledger.amend(unsound, settled).items()
            for generation in held[doc_id].keys() - {entry.generation}
        ]
    )


def totals_agree(connection: Connection, chunks: str, documents: str) -> bool:
    """A killed writer only ever leaves more than is recorded, so two faults cannot cancel out."""
    names = (*COUNTS, "part_count")
    counting = {"size": 0, "track_total_hits": True, "aggs": _VECTORS}
    sums: Json = {name: {"sum": {"field": name}} for name in names}
    summing = {"size": 0, "aggs": sums | {"parts": {"filter": IS_PART}}}
    held, recorded = search_indices(connection, [(chunks, counting), (documents, summing)])
    totals = [
        held["hits"]["total"]["value"],
        held["aggregations"]["vectors"]["doc_count"],
        recorded["aggregations"]["parts"]["doc_count"],
    ]
    return totals == [recorded["aggregations"][name]["value"] for name in names]


def _generations(connection: Connection, index: str, query: Json) -> Iterator[tuple[str, int, int]]:
    """Each document and generation among the matches, and how many of its matches have a vector."""
    sources = [{name: {"terms": {"field": name}}} for name in ("doc_id", "generation")]
    page: Json = {"sources": sources, "size": GENERATIONS_A_PAGE}
    while True:
        body = {"size": 0, "query": query, "aggs": {"held": {"composite": page, "aggs": _VECTORS}}}
        [answer] = search_indices(connection, [(index, body)])
        if not (buckets := answer["aggregations"]["held"]["buckets"]):
            return
        for bucket in buckets:
            yield bucket["key"]["doc_id"], bucket["key"]["generation"], bucket["vectors"]["doc_count"]
        page["after"] = answer["aggregations"]["held"]["after_key"]
