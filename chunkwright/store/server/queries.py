"""The searches that both servers understand."""

from collections.abc import Iterator, Mapping

from chunkwright.model.errors import StoreError
from chunkwright.store.codec import Json
from chunkwright.store.labels import required_labels
from chunkwright.store.protocol import Filters
from chunkwright.store.server.connection import Connection, Refused
from chunkwright.store.server.keyword_queries import has_phrase

PAGE_SIZE = 500
_COMMON = {"_source": {"excludes": ["vector", "labels", "terms", "words"]}, "track_total_hits": False}


def passing(filters: Filters, pinned: Mapping[str, int]) -> Json:
    """Chunks that pass the filters, and that are of the given generation where their document has one."""
    by_generation: dict[int, list[str]] = {}
    for doc_id, generation in pinned.items():
        by_generation.setdefault(generation, []).append(doc_id)
    excluded: list[Json] = [
        {"bool": {"filter": {"terms": {"doc_id": doc_ids}}, "must_not": {"term": {"generation": generation}}}}
        for generation, doc_ids in by_generation.items()
    ]
    if filters.without_documents:
        excluded.append({"terms": {"doc_id": list(filters.without_documents)}})
    required: list[Json] = [{"terms": {"labels": group}} for group in required_labels(filters)]
    facets = {"file_type": filters.types, "kind": filters.kinds}
    required += [{"terms": {name: list(values)}} for name, values in facets.items() if values]
    bounds = {"gte": filters.since, "lte": filters.until}
    required += [{"range": {"modified": {side: time}}} for side, time in bounds.items() if time]
    required += map(has_phrase, filters.phrases)
    return {"bool": {"filter": required or [{"match_all": {}}], "must_not": excluded}}


def random_search(seed: int, allowed: Json) -> Json:
    shuffle = [{"random_score": {"seed": seed, "field": "_seq_no"}}]
    return {"query": {"function_score": {"query": allowed, "functions": shuffle, "boost_mode": "replace"}}}


def of_document(doc_id: str, generations: Json) -> Json:
    """`generations` is a range, such as `{"lt": 3}`."""
    return {"bool": {"filter": [{"term": {"doc_id": doc_id}}, {"range": {"generation": generations}}]}}


def in_generation(doc_id: str, generation: int, *conditions: Json) -> Json:
    return {"bool": {"filter": [of_document(doc_id, {"gte": generation, "lte": generation}), *conditions]}}


def vectors_by_key(keys: list[str]) -> Json:
    return {
        "query": {"terms": {"vector_key": keys}},
        "collapse": {"field": "vector_key"},
        "_source": {"includes": ["vector_key", "vector"]},
        "size": len(keys),
    }


def run_searches(connection: Connection, index: str, bodies: list[Json]) -> list[list[Json]]:
    """The hits of each search, from one request."""
    lines = [line for body in bodies for line in ({}, _COMMON | body)]
    responses = connection.request("POST", f"/{index}/_msearch", lines)["responses"]
    for response in responses:
        if "error" in response:
            raise Refused(connection.location, response.get("status", 500), response)
        if response["timed_out"] or response["_shards"]["failed"]:
            raise StoreError(
                f"{connection.location} searched only part of the index. Check the cluster's health."
            )
    return [response["hits"]["hits"] for response in responses]


def all_hits(connection: Connection, index: str, query: Json, order: str) -> Iterator[Json]:
    """The source of every match, by a field that is unique among them."""
    body: Json = {"query": query, "sort": [order], "size": PAGE_SIZE}
    while True:
        [hits] = run_searches(connection, index, [body])
        yield from (hit["_source"] for hit in hits)
        if len(hits) < PAGE_SIZE:
            return
        body["search_after"] = hits[-1]["sort"]
