"""Clears up after writers that were killed: chunks that are not current, and vectors not yet counted.

Nothing tells a dead writer from a slow one. So a claim is revoked before its chunks go, and a writer
that finds its claim revoked writes the document again.
"""

from collections import defaultdict
from dataclasses import replace

from chunkwright.store.codec import Json
from chunkwright.store.protocol import MAX_HITS
from chunkwright.store.server.chunk_index import ChunkIndex
from chunkwright.store.server.connection import Connection
from chunkwright.store.server.indices import Indices
from chunkwright.store.server.ledger import COUNTS, Entry, Ledger
from chunkwright.store.server.queries import HAS_VECTOR, all_hits, search_indices

GENERATIONS_A_PAGE = 5_000
_VECTORS = {"vectors": {"filter": HAS_VECTOR}}


def sweep(connection: Connection, indices: Indices, ledger: Ledger, chunks: ChunkIndex) -> None:
    chunks.refresh()
    if totals_agree(connection, indices.chunks, indices.documents):
        return
    indices.upgrade()
    held = _vectors_by_generation(connection, indices)
    fields = ("doc_id", "generation", "vector_count")
    entries = all_hits(
        connection, indices.documents, {"exists": {"field": "doc_id"}}, "doc_id", fields, MAX_HITS
    )
    # An entry of format 1 has no counts of its own, and gains them here.
    recorded = {entry["doc_id"]: {entry["generation"]: entry.get("vector_count")} for entry in entries}
    unsound = [doc_id for doc_id in held if held[doc_id] != recorded.get(doc_id)]

    def settled(doc_id: str, entry: Entry) -> Entry:
        latest = max(held[doc_id])
        if latest > entry.generation:
            entry = replace(entry, claimed=max(entry.claimed, latest), revoked=max(entry.revoked, latest))
        return entry.with_vectors(held[doc_id].get(entry.generation, 0))

    chunks.delete(
        (doc_id, generation)
        for doc_id, entry in ledger.amend(unsound, settled).items()
        for generation in held[doc_id].keys() - {entry.generation}
    )


def totals_agree(connection: Connection, chunks: str, documents: str) -> bool:
    """A killed writer only ever leaves more than is recorded, so two faults cannot cancel out."""
    counting = {"size": 0, "track_total_hits": True, "aggs": _VECTORS}
    summing = {"size": 0, "aggs": {name: {"sum": {"field": name}} for name in COUNTS}}
    held, recorded = search_indices(connection, [(chunks, counting), (documents, summing)])
    totals = [held["hits"]["total"]["value"], held["aggregations"]["vectors"]["doc_count"]]
    return totals == [recorded["aggregations"][name]["value"] for name in COUNTS]


def _vectors_by_generation(connection: Connection, indices: Indices) -> dict[str, dict[int, int]]:
    """For each document, the generations that have chunks, and how many of those have a vector."""
    held: dict[str, dict[int, int]] = defaultdict(dict)
    sources = [{name: {"terms": {"field": name}}} for name in ("doc_id", "generation")]
    page: Json = {"sources": sources, "size": GENERATIONS_A_PAGE}
    while True:
        body = {"size": 0, "aggs": {"held": {"composite": page, "aggs": _VECTORS}}}
        [answer] = search_indices(connection, [(indices.chunks, body)])
        if not (buckets := answer["aggregations"]["held"]["buckets"]):
            return held
        for bucket in buckets:
            held[bucket["key"]["doc_id"]][bucket["key"]["generation"]] = bucket["vectors"]["doc_count"]
        page["after"] = answer["aggregations"]["held"]["after_key"]
