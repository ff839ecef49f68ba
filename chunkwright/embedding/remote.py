"""Vectors from a server that speaks OpenAI's embeddings API."""

import json
import re
from collections.abc import Sequence

import numpy as np

from chunkwright.embedding.endpoint import Endpoint
from chunkwright.embedding.names import EMBEDDING_KEY_VARIABLE
from chunkwright.embedding.protocol import Rows, unit_rows
from chunkwright.model.errors import UsageError

TEXTS_PER_REQUEST = 32  # the most that Text Embeddings Inference takes by default
ANSWER_SECONDS = 120
ANSWER_BYTES = 2**26
FLOATS = {"encoding_format": "float"}  # ModelScope needs it, and Voyage refuses it
# As DashScope words it, and as Text Embeddings Inference and SiliconFlow do.
_MOST_TEXTS = re.compile(r"batch size.*?(?:larger than|maximum allowed batch size) (\d+)", re.IGNORECASE)


class RemoteEmbedder:
    def __init__(self, name: str) -> None:
        self._server = Endpoint(name, EMBEDDING_KEY_VARIABLE, seconds=ANSWER_SECONDS, most_bytes=ANSWER_BYTES)

    def check_budget(self, max_tokens: int) -> None:
        """The API does not tell a model's limit, so this only proves the URL, the model and the key."""
        self._request(["."])

    def embed_query(self, query: str) -> Rows:
        return self._request([query]).ravel()

    def embed_documents(self, texts: Sequence[str]) -> Rows:
        limits, parts = self._server.limits, []
        while batch := texts[: limits.texts_per_request or TEXTS_PER_REQUEST]:
            try:
                parts.append(self._request(batch))
                texts = texts[len(batch) :]
            except UsageError as refusal:
                stated = _MOST_TEXTS.search(str(refusal))
                if not (stated and 0 < int(stated[1]) < len(batch)):
                    raise
                limits.texts_per_request = int(stated[1])
        return np.concatenate(parts)

    def _request(self, texts: Sequence[str]) -> Rows:
        answer, count = self._server.post({"input": list(texts)}, FLOATS), len(texts)
        try:
            items = json.loads(answer)["data"]
            by_index = {item.get("index", place): item["embedding"] for place, item in enumerate(items)}
            rows = np.array([by_index[index] for index in range(count)], dtype=np.float32)
            if len(items) == count and rows.ndim == 2 and np.isfinite(rows).all() and rows.any(axis=1).all():
                return unit_rows(rows)
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise UsageError(f"{self._server.url} did not answer with one vector for each text.")
