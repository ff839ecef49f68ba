"""Stand-ins for servers that the tests cannot install. A plain OpenSearch does the work behind them.

They translate headers, the server's greeting and the vector parts, and nothing else.
"""

from copy import deepcopy

import numpy as np

from chunkwright.store.server.vector_fields import ScriptedVector
from tests.servers.relay import Relay, Reply

SCRIPTED = ScriptedVector()


class VectorDouble(Relay):
    """Turns a native vector field into an exact, scripted one."""

    def forward(self, request):
        request = deepcopy(request)
        if request.path.endswith("/_mapping") and request.body and "properties" in request.body:
            request.body["properties"]["vector"] = SCRIPTED.mapping(0)
        elif request.path.endswith("/_bulk"):
            for source in request.body[1::2]:
                if "vector" in source:
                    source["vector"] = SCRIPTED.encode(np.array(source["vector"], "<f4"))
        elif request.path.endswith("/_msearch"):
            for search in request.body[1::2]:
                if nearest := self.take_vector_search(search):
                    vector, k, passing = nearest
                    search.update(SCRIPTED.search(np.array(vector), k, passing), size=min(k, search["size"]))
        return super().forward(request)


class ElasticDouble(VectorDouble):
    """Every request is checked against Elastic's schemas. `faults` collects what they rule out."""

    def __init__(self, upstream, schemas, tls=None):
        super().__init__(upstream, tls)
        self.version = "8.19.0"
        self.faults = []
        self._schemas = schemas

    def answer(self, request):
        self.faults += [fault for schema in self._schemas for fault in schema.faults(request)]
        reply = super().answer(request)
        reply.headers["x-elastic-product"] = "Elasticsearch"
        return reply

    def forward(self, request):
        if request.path == "/":
            return Reply(200, {"version": {"number": self.version, "build_flavor": "default"}})
        return super().forward(request)

    def take_vector_search(self, search):
        if not (knn := search.pop("knn", None)):
            return None
        if not 1 <= knn["k"] <= knn["num_candidates"] <= 10_000:  # the schema has no ranges
            self.faults.append(f"k is {knn['k']} and num_candidates is {knn['num_candidates']}")
        return knn["query_vector"], knn["k"], knn["filter"]


class KnnPluginDouble(VectorDouble):
    def forward(self, request):
        if request.path == "/_nodes/plugins":
            return Reply(200, {"nodes": {"only": {"plugins": [{"name": "opensearch-knn"}]}}})
        if request.method == "PUT" and "settings" in request.body:
            request = deepcopy(request)
            request.body["settings"].pop("knn", None)
        return super().forward(request)

    def take_vector_search(self, search):
        knn = search["query"].get("knn", {}).get("vector")
        return knn and (knn["vector"], knn["k"], knn["filter"])
