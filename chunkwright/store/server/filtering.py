"""A filter on documents as a query. Names and values reach the server only as labels or as terms."""

from chunkwright.model.where import BuiltInIs, FieldBetween, FieldIs, Joined, Where
from chunkwright.store.codec import Json
from chunkwright.store.labels import allowed_labels, label_range

_OCCURRENCES = {"and": "filter", "or": "should", "not": "must_not"}


def where_query(where: Where, *, of_chunks: bool) -> Json:
    """For the index of chunks, or else for that of documents."""
    if isinstance(where, Joined):
        parts = [where_query(part, of_chunks=of_chunks) for part in where.parts]
        return {"bool": {_OCCURRENCES[where.operator]: parts}}
    if isinstance(where, FieldBetween):
        first, end = label_range(where)
        return {"range": {"labels": {"gte": first, "lt": end}}} if first < end else {"match_none": {}}
    if isinstance(where, BuiltInIs) and of_chunks:
        return {"terms": {where.name: list(where.texts)}}
    assert isinstance(where, BuiltInIs | FieldIs)
    return {"terms": {"labels": allowed_labels(where)}}
