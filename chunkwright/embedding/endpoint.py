"""Requests to an OpenAI-compatible server: only that host gets the text, and no error shows the key."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from urllib.request import getproxies, proxy_bypass

import urllib3

from chunkwright.embedding.protocol import TextTooLong
from chunkwright.model.errors import UsageError

CONNECT_SECONDS = 10
RETRIES = urllib3.Retry(total=5, connect=2, backoff_factor=1, allowed_methods=["POST"])
BUSY = (408, 429, 500, 502, 503, 504)
INVALID = (400, 413, 422)
# llama.cpp and Ollama answer 500 to a text that is too long, so these are told from a passing fault.
SURELY_TOO_LONG = ("too large to process", "context length")
TOO_LONG_HINTS = (*SURELY_TOO_LONG, "context size", "input length", "too long", "too large", "tokens")
QUOTED_CHARACTERS = 300


class RequestRefused(UsageError):
    """The cause may lie in what was sent, and not in the server, the model's name or the key."""


@dataclass
class Limits:
    """What a model's server has refused, so that it need refuse only once."""

    unwanted: frozenset[str] = frozenset()  # parameters
    texts_per_request: int | None = None


class Endpoint:
    """`name` is URL#MODEL, as `endpoint_name` gives it. An answer is cut off after `most_bytes`."""

    def __init__(self, name: str, key_variable: str, *, seconds: float, most_bytes: int) -> None:
        self.url, _, self.model = name.partition("#")
        self.limits = _limits(name)
        self._timeout, self._most_bytes = urllib3.Timeout(connect=CONNECT_SECONDS, read=seconds), most_bytes
        self._key_variable, self._key = key_variable, os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):  # the HTTP library's error would quote it
            raise UsageError(f"{key_variable} holds characters that a key cannot have.")

    def post(self, needed: Mapping[str, object], optional: Mapping[str, object]) -> bytes:
        """An `optional` parameter that a refusal names is left out, for good if that helps."""
        sent = {name: value for name, value in optional.items() if name not in self.limits.unwanted}
        while True:
            status, data = self._answer({"model": self.model, **needed, **sent})
            if status == 200:
                self.limits.unwanted |= optional.keys() - sent.keys()
                return data
            named = [name for name in sent if name.encode() in data]
            if status not in INVALID or not named:
                raise self._refusal(status, data)
            for name in named:
                del sent[name]

    def _answer(self, body: Mapping[str, object]) -> tuple[int, bytes]:
        retries = RETRIES
        try:
            while True:
                try:
                    response, data = self._send(body)
                except urllib3.exceptions.HTTPError as error:
                    retries = retries.increment("POST", self.url, error=error)
                    retries.sleep()
                    continue
                if response.status not in BUSY or _is_too_long(response.status, data) or not retries.total:
                    return response.status, data
                retries = retries.increment("POST", self.url)
                retries.sleep(response)
        except urllib3.exceptions.HTTPError as error:
            reason = self._quoted(str(getattr(error, "reason", error)))
            raise UsageError(f"Cannot reach {self.url}: {reason}") from None

    def _send(self, body: Mapping[str, object]) -> tuple[urllib3.BaseHTTPResponse, bytes]:
        response = _connections(self.url).request(
            "POST",
            self.url,
            json=body,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            retries=False,
            timeout=self._timeout,
            redirect=False,
            preload_content=False,
        )
        data = response.read(self._most_bytes)
        if len(data) == self._most_bytes:
            response.close()
        else:
            response.read()  # raises if the answer broke off
        response.release_conn()
        return response, data

    def _refusal(self, status: int, data: bytes) -> UsageError:
        answered = f"{self.url} answered {status}"
        if status in (401, 403):  # such answers often quote part of the key
            return UsageError(f"{answered}. Check the key in {self._key_variable}.")
        said = self._quoted(data.decode(errors="replace"))
        if _is_too_long(status, data):
            return TextTooLong(f"{answered}: {said}")
        return (RequestRefused if status in (*INVALID, 500) else UsageError)(f"{answered}: {said}")

    def _quoted(self, text: str) -> str:
        return " ".join((text.replace(self._key, "***") if self._key else text).split())[:QUOTED_CHARACTERS]


def _is_too_long(status: int, data: bytes) -> bool:
    hints = TOO_LONG_HINTS if status in INVALID else SURELY_TOO_LONG if status == 500 else ()
    return status == 413 or any(hint.encode() in data[:QUOTED_CHARACTERS].lower() for hint in hints)


@cache
def _limits(name: str) -> Limits:
    return Limits()


@cache
def _connections(url: str) -> urllib3.PoolManager:
    address = urllib3.util.parse_url(url)
    direct = address.host in ("localhost", "127.0.0.1", "[::1]") or proxy_bypass(address.host or "")
    if direct or not (proxy := getproxies().get(address.scheme or "")):
        return urllib3.PoolManager()
    login = urllib3.make_headers(proxy_basic_auth=urllib3.util.parse_url(proxy).auth)
    return urllib3.ProxyManager(proxy, proxy_headers=login)
