"""A loopback server that speaks OpenAI's embeddings API, and remembers what it was sent."""

import json
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np

BROKEN_OFF = "an answer that ends before its stated length"
TOO_LONG = {
    "tiny": (400, "This model's maximum context length was exceeded."),
    "dashscope": (400, "Range of input length should be [1, 8192]"),
    "llama.cpp": (500, "input (702 tokens) is too large to process. increase the physical batch size"),
}


def vector_of(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=16)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        status, body = self.server.answers.pop(0) if self.server.answers else self._embed(request)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        if body == BROKEN_OFF:
            self.send_header("Content-Length", "1000")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _refusal(self, provider, texts, encoding):
        """In each provider's own words."""
        if provider == "dashscope" and len(texts) > 10:
            return 400, "Value error, batch size is invalid, it should not be larger than 10.: input.contents"
        if provider == "voyage" and encoding == "float":
            return 400, "Value 'float' supplied for argument 'encoding_format' is not valid"
        if provider == "modelscope" and not encoding:
            return 400, "encoding_format must be 'float' or 'base64', got ''"
        if any(len(text) > self.server.longest for text in texts):
            return TOO_LONG.get(provider, TOO_LONG["tiny"])
        return None

    def _embed(self, request):
        texts = request["input"]
        if refusal := self._refusal(request["model"], texts, request.get("encoding_format")):
            return refusal[0], {"error": {"message": refusal[1]}}
        self.server.embedded += [text for text in texts if text != "."]
        data = [{"index": index, "embedding": list(vector_of(text))} for index, text in enumerate(texts)]
        return 200, {"data": data[::-1]}

    def log_message(self, *arguments):
        pass


@contextmanager
def embedding_server():
    """`answers` holds the status and body of the next replies, in place of vectors.

    `like` names a model that behaves as a provider's does.
    """
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.embedded, server.answers, server.longest = [], [], [], 10_000
        server.like = lambda provider: f"http://127.0.0.1:{server.server_port}/v1#{provider}"
        server.model = server.like("tiny")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
