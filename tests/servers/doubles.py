"""Stand-ins for servers that the tests cannot install. A plain OpenSearch does the work behind them.

They translate headers, the greeting and the vector parts, and refuse what the real ones are known to refuse.
"""

import json
import re
from copy import deepcopy

import numpy as np

from chunkwright.store.server.vector_fields import ScriptedVector, decode_vector
from tests.servers.relay import Relay, Reply

SCRIPTED = ScriptedVector()


def refusal(status, kind, reason):
    error = {"type": kind, "reason": reason}
    return Reply(status, {"error": {"root_cause": [error], **error}, "status": status})


def creates_index(request):
    return request.method == "PUT" and "/_" not in request.path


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

    version, flavor = "8.19.0", "default"

    def __init__(self, upstream, schemas, tls=None):
        super().__init__(upstream, tls)
        self.faults = []
        self._schemas = schemas

    def answer(self, request):
        self.faults += [fault for schema in self._schemas for fault in schema.faults(request)]
        reply = super().answer(request)
        reply.headers["x-elastic-product"] = "Elasticsearch"
        return reply

    def forward(self, request):
        if request.path == "/":
            version = {"number": self.version, "build_flavor": self.flavor}
            return Reply(200, {"version": version, "cluster_uuid": "the-double"})
        return super().forward(request)

    def take_vector_search(self, search):
        if not (knn := search.pop("knn", None)):
            return None
        if not 1 <= knn["k"] <= knn["num_candidates"] <= 10_000:  # the schema has no ranges
            self.faults.append(f"k is {knn['k']} and num_candidates is {knn['num_candidates']}")
        return knn["query_vector"], knn["k"], knn["filter"]


class ServerlessDouble(ElasticDouble):
    """It has only the APIs that Elastic's schema marks so, and of our settings only one."""

    version, flavor = "8.11.0", "serverless"

    def forward(self, request):
        availability = self._schemas[-1].endpoint(request)["availability"]
        if availability.get("serverless", {"visibility": None}).get("visibility", "public") != "public":
            self.faults.append(f"{request.path} is not on Serverless")
            return refusal(
                410, "api_not_available_exception", "not available when running in serverless mode"
            )
        settings = request.body.get("settings", {}) if creates_index(request) else {}
        if request.method == "PUT" and request.path.endswith("/_settings"):
            settings = request.body
        if names := ",".join(f"index.{name}" for name in settings.keys() - {"refresh_interval"}):
            reason = f"Settings [{names}] are not available when running in serverless mode"
            return refusal(400, "illegal_argument_exception", reason)
        interval = re.fullmatch(r"(\d+)(ms|s)", settings.get("refresh_interval") or "")
        if interval and int(interval[1]) < {"ms": 5000, "s": 5}[interval[2]]:
            return refusal(400, "illegal_argument_exception", "should be either -1 or at least 5s")
        return super().forward(request)


class KnnPluginDouble(VectorDouble):
    """Before 2.17 it fails on an empty `terms`. From 3.0, its source has 1 for a vector, unless told not to.

    The real one does the latter only now and then.
    """

    version = "3.5.0"
    _masks_vectors = False

    def forward(self, request):
        version = tuple(map(int, self.version.split(".")))
        if request.path == "/":
            return Reply(200, {"version": {"distribution": "opensearch", "number": self.version}})
        request = deepcopy(request)
        if creates_index(request) and (settings := request.body["settings"]).pop("knn", False):
            derived = settings.pop("knn.derived_source.enabled", None)
            if derived is not None and version < (2, 19):
                return refusal(
                    400, "settings_exception", "unknown setting [index.knn.derived_source.enabled]"
                )
            self._masks_vectors = version >= (3,) and derived is not False
        if not request.path.endswith("/_msearch"):
            return super().forward(request)
        searches = request.body[1::2]
        if version < (2, 17) and re.search(r'"knn".*"terms": {"\w+": \[\]', json.dumps(searches)):
            return refusal(400, "query_shard_exception", "failed to create query: Rewrite first")
        scripts = [search.pop("script_fields", {}) for search in searches]
        reply = super().forward(request)
        for names, response in zip(scripts, reply.body.get("responses", []), strict=False):
            for hit in response.get("hits", {}).get("hits", []):
                if vector := hit["_source"].get("vector"):
                    hit["fields"] = {name: [decode_vector(vector).tolist()] for name in names}
                    hit["_source"]["vector"] = 1 if self._masks_vectors else decode_vector(vector).tolist()
        return reply

    def take_vector_search(self, search):
        knn = search.get("query", {}).get("knn", {}).get("vector")
        return knn and (knn["vector"], knn["k"], knn["filter"])
