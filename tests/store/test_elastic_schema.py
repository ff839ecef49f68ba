"""The schema check has to be able to fail, or its silence on our requests would mean nothing."""

import pytest

from tests.servers.relay import Request


def searching(**body):
    return "POST", "/docs/_msearch", {}, [{}, body]


def mapping(**field):
    return "PUT", "/docs/_mapping", {}, {"properties": {"vector": field}}


@pytest.mark.parametrize(
    ("request_parts", "fault"),
    [
        (("POST", "/docs/_no_such", {}, None), "no such endpoint"),
        (("POST", "/docs/_refresh", {"force": "true"}, None), "force is not a known key"),
        (("PUT", "/docs/_doc/1", {"refresh": "soon"}, {}), "refresh is unknown"),
        (("PUT", "/docs/_bulk", {}, [{"index": {"id": "1"}}, {}]), "id is not a known key"),
        (("PUT", "/docs", {}, {"settings": {"knn": True}}), "knn is not a known key"),
        (searching(size="ten"), "size is not a number"),
        (searching(query={"multi_match": {"fields": ["text"]}}), "query is missing"),
        (searching(query={"bool": {"filter": [{"knn": {"vector": {"k": 1}}}]}}), "vector is not a known key"),
        (mapping(type="dense_vector", dimension=3), "dimension is not a known key"),
        (mapping(type="knn_vector"), "vector"),
    ],
)
def test_a_wrong_request_is_caught(elastic_schemas, request_parts, fault):
    method, path, query, body = request_parts
    for schema in elastic_schemas:
        [found] = schema.faults(Request(method, path, query, {}, body, 0))
        assert fault in found
