"""Vectors from a server that speaks OpenAI's embeddings API."""

import os
from collections.abc import Sequence
from functools import cache
from urllib.request import getproxies, proxy_bypass

import numpy as np
import urllib3

from chunkwright.embedding.protocol import Rows, TextTooLong, unit_rows
from chunkwright.model.errors import UsageError

KEY_VARIABLE = "CHUNKWRIGHT_EMBEDDING_KEY"
TEXTS_PER_REQUEST = 32  # the most that Text Embeddings Inference takes by default
TIMEOUT = urllib3.Timeout(connect=10, read=120)
RETRIES = urllib3.Retry(
    total=5,
    connect=2,
    backoff_factor=1,
    allowed_methods=["POST"],
    status_forcelist=[408, 429, 500, 502, 503, 504],
    raise_on_status=False,
)
TOO_LONG_HINTS = ("context length", "too long", "too large", "tokens")
QUOTED_CHARACTERS = 300


class RemoteEmbedder:
    def __init__(self, name: str) -> None:
        self._url, _, self._model = name.partition("#")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):  # the HTTP library's error would quote it
            raise UsageError(f"{KEY_VARIABLE} holds characters that a key cannot have.")

    def check_budget(self, max_tokens: int) -> None:
        """The API does not tell a model's limit, so this only proves the URL, the model and the key."""
        self._request(["."])

    def embed_query(self, query: str) -> Rows:
        return self._request([query]).ravel()

    def embed_documents(self, texts: Sequence[str]) -> Rows:
        starts = range(0, len(texts), TEXTS_PER_REQUEST)
        return np.concatenate([self._request(texts[start : start + TEXTS_PER_REQUEST]) for start in starts])

    def _request(self, texts: Sequence[str]) -> Rows:
        try:
            response = _connections(self._url).request(
                "POST",
                self._url,
                json={"model": self._model, "input": list(texts), "encoding_format": "float"},
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                retries=RETRIES,
                timeout=TIMEOUT,
                redirect=False,  # only the host that the user named gets the text
            )
        except urllib3.exceptions.HTTPError as error:
            reason = self._quoted(str(getattr(error, "reason", error)))
            raise UsageError(f"Cannot reach {self._url}: {reason}") from None
        if response.status != 200:
            raise self._refusal(response)
        return self._vectors(response, len(texts))

    def _vectors(self, response: urllib3.BaseHTTPResponse, count: int) -> Rows:
        try:
            items = response.json()["data"]
            by_index = {item.get("index", place): item["embedding"] for place, item in enumerate(items)}
            rows = np.array([by_index[index] for index in range(count)], dtype=np.float32)
            if len(items) == count and rows.ndim == 2 and np.isfinite(rows).all() and rows.any(axis=1).all():
                return unit_rows(rows)
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise UsageError(f"{self._url} did not answer with one vector for each text.")

    def _refusal(self, response: urllib3.BaseHTTPResponse) -> UsageError:
        answered = f"{self._url} answered {response.status}"
        if response.status in (401, 403):  # such answers often quote part of the key
            return UsageError(f"{answered}. Check the key in {KEY_VARIABLE}.")
        said = self._quoted(response.data.decode(errors="replace"))
        too_long = response.status in (400, 422) and any(hint in said.lower() for hint in TOO_LONG_HINTS)
        return (TextTooLong if too_long or response.status == 413 else UsageError)(f"{answered}: {said}")

    def _quoted(self, text: str) -> str:
        return " ".join((text.replace(self._key, "***") if self._key else text).split())[:QUOTED_CHARACTERS]


@cache
def _connections(url: str) -> urllib3.PoolManager:
    address = urllib3.util.parse_url(url)
    direct = address.host in ("localhost", "127.0.0.1", "[::1]") or proxy_bypass(address.host or "")
    if direct or not (proxy := getproxies().get(address.scheme or "")):
        return urllib3.PoolManager()
    login = urllib3.make_headers(proxy_basic_auth=urllib3.util.parse_url(proxy).auth)
    return urllib3.ProxyManager(proxy, proxy_headers=login)
