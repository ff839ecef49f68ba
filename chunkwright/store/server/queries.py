"""The searches that both servers understand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from chunkwright.model.options import Analyzer
from chunkwright.model.search_options import Order
from chunkwright.store.batches import batched
from chunkwright.store.codec import Json
from chunkwright.store.keywords import Keywords
from chunkwright.store.labels import required_facets, title_label
from chunkwright.store.protocol import Filters, Position
from chunkwright.store.server.connection import Connection, Refused, Unavailable
from chunkwright.store.terms import is_cjk

PAGE_SIZE = 500
HAS_VECTOR: Json = {"term": {"has_vector": True}}
_COMMON = {"_source": {"excludes": ["vector", "labels", "terms", "words"]}, "track_total_hits": False}


def passing(
    filters: Filters, pinned: Mapping[str, int], also_titled: Json | None, of_documents: Json | None
) -> Json:
    """Chunks that pass the filters, and that are of the given generation where their document has one.

    Those that match `also_titled` pass the filter on titles too. `of_documents` is the query for `where`.
    """
    if filters.passes_nothing:
        return {"bool": {"filter": [{"match_none": {}}]}}
    excluded: list[Json] = [
        {"bool": {"filter": {"terms": {"doc_id": doc_ids}}, "must_not": {"term": {"generation": generation}}}}
        for generation, doc_ids in _by_generation(pinned.items()).items()
    ]
    if filters.without_documents:
        excluded.append({"terms": {"doc_id": list(filters.without_documents)}})
    required: list[Json] = [{"terms": {"labels": group}} for group in required_facets(filters)]
    if of_documents:
        required.append(of_documents)
    if filters.titles:
        labelled = {"terms": {"labels": list(map(title_label, filters.titles))}}
        required.append({"bool": {"should": [labelled, also_titled]}} if also_titled else labelled)
    facets = {"file_type": filters.types, "kind": filters.kinds}
    required += [{"terms": {name: list(values)}} for name, values in facets.items() if values]
    bounds = {"gte": filters.since, "lte": filters.until}
    required += [{"range": {"modified": {side: time}}} for side, time in bounds.items() if time]
    required += map(has_phrase, filters.phrases)
    quoted = list(map(has_phrase, filters.quoted))
    if filters.holding == "all":
        required += quoted
    elif filters.holding == "some":
        required.append({"bool": {"should": quoted}})
        excluded.append({"bool": {"filter": quoted}})
    else:
        excluded += quoted
    return {"bool": {"filter": required or [{"match_all": {}}], "must_not": excluded}}


def random_search(seed: int, allowed: Json) -> Json:
    shuffle = [{"random_score": {"seed": seed, "field": "_seq_no"}}]
    return {"query": {"function_score": {"query": allowed, "functions": shuffle, "boost_mode": "replace"}}}


def of_generations(generations: Iterable[tuple[str, int]], *sides: str) -> Json:
    """Each document's chunks on these sides of a generation, such as "lt", or else those of that one."""
    return {
        "bool": {
            "should": [
                {
                    "bool": {
                        "filter": [
                            {"terms": {"doc_id": doc_ids}},
                            {"range": {"generation": dict.fromkeys(sides or ("gte", "lte"), generation)}},
                        ]
                    }
                }
                for generation, doc_ids in _by_generation(generations).items()
            ]
        }
    }


def delete_generations(
    connection: Connection,
    index: str,
    generations: Iterable[tuple[str, int]],
    sides: Sequence[str],
    *only: Json,
) -> None:
    for some in batched(generations, PAGE_SIZE):
        body = {"query": {"bool": {"filter": [of_generations(some, *sides), *only]}}}
        connection.request("POST", f"/{index}/_delete_by_query", body, conflicts="proceed", refresh="true")


def in_generation(doc_id: str, generation: int, *conditions: Json) -> Json:
    return {"bool": {"filter": [of_generations([(doc_id, generation)]), *conditions]}}


def _by_generation(generations: Iterable[tuple[str, int]]) -> dict[int, list[str]]:
    # Most documents share a few generations, which keeps a query under a server's limit on clauses.
    grouped: dict[int, list[str]] = {}
    for doc_id, generation in generations:
        grouped.setdefault(generation, []).append(doc_id)
    return grouped


def vectors_by_key(keys: list[str]) -> Json:
    return {
        "query": {"terms": {"vector_key": keys}},
        "collapse": {"field": "vector_key"},
        "_source": {"includes": ["vector_key", "vector"]},
        "size": len(keys),
    }


def run_searches(connection: Connection, index: str, bodies: list[Json]) -> list[list[Json]]:
    """The hits of each search, from one request."""
    answers = search_indices(connection, [(index, body) for body in bodies])
    return [answer["hits"]["hits"] for answer in answers]


def search_indices(connection: Connection, searches: Sequence[tuple[str, Json]]) -> list[Json]:
    """The whole answer to each search of an index, from one request."""
    first = searches[0][0]
    lines = [
        line
        for index, body in searches
        for line in ({} if index == first else {"index": index}, _COMMON | body)
    ]
    responses: list[Json] = connection.request("POST", f"/{first}/_msearch", lines)["responses"]
    for response in responses:
        if "error" in response:
            raise Refused(connection.location, response.get("status", 500), response)
        _require_whole(connection, response)
    return responses


def count(connection: Connection, index: str, query: Json | None = None) -> int:
    answer = connection.request("POST", f"/{index}/_count", {"query": query or {"match_all": {}}})
    _require_whole(connection, answer)
    return int(answer["count"])


def _require_whole(connection: Connection, answer: Json) -> None:
    shards = answer["_shards"]
    # A shard with no copy on any node is not counted as failed.
    if answer.get("timed_out") or shards["failed"] or shards["successful"] < shards["total"]:
        raise Unavailable(
            f"{connection.location} searched only part of the index. Check the cluster's health."
        )


def all_hits(
    connection: Connection,
    index: str,
    query: Json,
    order: str | list[str],
    fields: Sequence[str] = (),
    size: int = 0,
) -> Iterator[Json]:
    """The source of every match, or these fields of it, in an order in which no two of them tie."""
    body: Json = {
        "query": query,
        "sort": [order] if isinstance(order, str) else order,
        "size": size or PAGE_SIZE,
    }
    if fields:
        body["_source"] = {"includes": list(fields)}
    while True:
        [hits] = run_searches(connection, index, [body])
        yield from (hit["_source"] for hit in hits)
        if len(hits) < body["size"]:
            return
        body["search_after"] = hits[-1]["sort"]


MAX_MATCHED_TERMS = 240  # three such queries and the phrases stay under a server's 1,024 clauses
NEIGHBOUR_BOOST = 0.1
PAIRS_UNDER_IK = 0.3  # so that its words decide the order wherever they match

_FIRST_SORT: dict[Order, Json] = {
    "relevance": {"_score": {"order": "desc"}},
    "newest": {"modified": {"order": "desc"}},
    "oldest": {"modified": {"order": "asc"}},
}


def has_phrase(phrase: str, boost: float = 1) -> Json:
    return {"match_phrase": {"terms": {"query": phrase, "boost": boost}}}


def _has_any(field: str, words: list[str], most_terms: int, boost: float = 1) -> Json:
    """Neither query has operators, so no text is a syntax error."""
    text = " ".join(words)
    if most_terms <= MAX_MATCHED_TERMS:
        return {"match": {field: {"query": text, "boost": boost}}}
    # The server takes the rarest terms, which make nearly all of a score.
    every = {"min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1}
    rarest = {"fields": [field], "like": text, "max_query_terms": MAX_MATCHED_TERMS, "boost": boost}
    return {"more_like_this": rarest | every}


def keyword_search(keywords: Keywords, analyzer: Analyzer, allowed: Json) -> Json:
    terms = keywords.terms
    either: list[Json] = []
    if analyzer == "ik":
        either.append(_has_any("words", keywords.runs, sum(map(len, keywords.runs))))
        # IK cuts a query otherwise than a text: 三十日 is one word there, and two here.
        net = list(filter(is_cjk, keywords.telling))
        either.append(_has_any("terms", net, len(net), PAIRS_UNDER_IK))
        terms = [term for term in terms if not is_cjk(term)]
    either.append(_has_any("terms", terms, len(terms)))
    either += [has_phrase(phrase, weight) for phrase, weight in keywords.phrases.items()]
    boosts = [has_phrase(pair, NEIGHBOUR_BOOST) for pair in keywords.neighbours]
    return {"query": {"bool": {"must": {"bool": {"should": either}}, "should": boosts, "filter": allowed}}}


def listing(
    keywords: Keywords, analyzer: Analyzer, order: Order, after: Position | None, allowed: Json
) -> Json:
    if order != "relevance":
        keywords = keywords._replace(terms=keywords.telling)
    page: Json = {"sort": [_FIRST_SORT[order], "doc_id", "ordinal"], "track_scores": True}
    return (
        keyword_search(keywords, analyzer, allowed) | page | ({"search_after": list(after)} if after else {})
    )
