"""Keyword queries, over the same terms that the embedded store indexes."""

from chunkwright.model.options import Analyzer
from chunkwright.store.codec import Json
from chunkwright.store.keywords import MAX_QUERY_TERMS, Keywords
from chunkwright.store.protocol import Order, Position
from chunkwright.store.terms import is_cjk

NEIGHBOUR_BOOST = 0.1

_FIRST_SORT: dict[Order, Json] = {
    "relevance": {"_score": {"order": "desc"}},
    "newest": {"modified": {"order": "desc"}},
    "oldest": {"modified": {"order": "asc"}},
}


def has_phrase(phrase: str, boost: float = 1) -> Json:
    return {"match_phrase": {"terms": {"query": phrase, "boost": boost}}}


def keyword_search(keywords: Keywords, analyzer: Analyzer, allowed: Json) -> Json:
    # `match` has no operators, so no text is a syntax error.
    terms, either = keywords.terms, []
    if analyzer == "ik":
        either.append({"match": {"words": " ".join(keywords.runs)[:MAX_QUERY_TERMS]}})
        terms = [term for term in terms if not is_cjk(term)]
    either.append({"match": {"terms": " ".join(terms)}})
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
