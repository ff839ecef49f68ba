"""Three ways to keep and search vectors on a server. Each scores a hit as (1 + cosine) / 2."""

from base64 import b64decode, b64encode
from typing import Protocol

import numpy as np

from chunkwright.store.codec import Json
from chunkwright.store.protocol import MAX_HITS, Vectors

MIN_GRAPH_CANDIDATES = 200

# Both vectors have unit length, and the stored one is little-endian float32.
COSINE_SCRIPT = """
def stored = doc['vector'].value;
byte[] bytes = stored.bytes;
int at = stored.offset;
List query = params.query;
double cosine = 0;
for (int i = 0; i < query.size(); i++) {
  int bits = (bytes[at] & 255) | (bytes[at + 1] & 255) << 8
    | (bytes[at + 2] & 255) << 16 | bytes[at + 3] << 24;
  cosine += Float.intBitsToFloat(bits) * (double) query[i];
  at += 4;
}
return Math.max(0.0, (1 + cosine) / 2);
"""
INDEXED_VECTOR: Json = {"indexed": {"script": {"source": "doc['vector'].value"}}}  # of a `knn_vector`


class VectorField(Protocol):
    def mapping(self, dimensions: int) -> Json: ...

    def encode(self, vector: Vectors) -> object:
        return vector.tolist()

    def search(self, vector: Vectors, k: int, passing: Json) -> Json:
        """The part of a search's body that finds the nearest k of the chunks that match `passing`."""


class DenseVector(VectorField):
    def mapping(self, dimensions: int) -> Json:
        return {
            "type": "dense_vector",
            "dims": dimensions,
            "index": True,
            "similarity": "cosine",
            # Left unsaid, this is int8 from 8.14 and one bit from 9.1.
            "index_options": {"type": "hnsw"},
        }

    def search(self, vector: Vectors, k: int, passing: Json) -> Json:
        candidates = min(MAX_HITS, max(MIN_GRAPH_CANDIDATES, 2 * k))
        nearest = {"field": "vector", "query_vector": vector.tolist(), "k": k, "num_candidates": candidates}
        return {"knn": nearest | {"filter": passing}}


class KnnVector(VectorField):
    def mapping(self, dimensions: int) -> Json:
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        return {"type": "knn_vector", "dimension": dimensions, "method": method}

    def search(self, vector: Vectors, k: int, passing: Json) -> Json:
        # This engine explores only as many candidates as it is asked to return.
        nearest = {"vector": vector.tolist(), "k": max(MIN_GRAPH_CANDIDATES, k), "filter": passing}
        return {"query": {"knn": {"vector": nearest}}}


class ScriptedVector(VectorField):
    def mapping(self, dimensions: int) -> Json:
        return {"type": "binary", "doc_values": True}

    def encode(self, vector: Vectors) -> object:
        return b64encode(vector.tobytes()).decode()

    def search(self, vector: Vectors, k: int, passing: Json) -> Json:
        embedded = {"bool": {"filter": [passing, {"term": {"has_vector": True}}]}}
        script = {"source": COSINE_SCRIPT, "params": {"query": vector.tolist()}}
        return {"query": {"script_score": {"query": embedded, "script": script}}}


def decode_vector(stored: str | list[float]) -> Vectors:
    if isinstance(stored, str):
        return np.frombuffer(b64decode(stored), "<f4")
    return np.array(stored, "<f4").ravel()  # a script's value comes in a list


VECTOR_FIELDS: dict[str, VectorField] = {
    "dense_vector": DenseVector(),
    "knn_vector": KnnVector(),
    "script": ScriptedVector(),
}
