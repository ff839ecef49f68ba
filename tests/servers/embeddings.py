"""A loopback server that speaks OpenAI's embeddings API, and remembers what it was sent."""

import json
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np


def vector_of(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=16)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        status, body = self.server.answers.pop(0) if self.server.answers else self._embed(request["input"])
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _embed(self, texts):
        if any(len(text) > self.server.longest for text in texts):
            return 400, {"error": {"message": "This model's maximum context length was exceeded."}}
        self.server.embedded += [text for text in texts if text != "."]
        data = [{"index": index, "embedding": list(vector_of(text))} for index, text in enumerate(texts)]
        return 200, {"data": data[::-1]}

    def log_message(self, *arguments):
        pass


@contextmanager
def embedding_server():
    """`answers` holds the status and body of the next replies, in place of vectors."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.embedded, server.answers, server.longest = [], [], [], 10_000
        server.model = f"http://127.0.0.1:{server.server_port}/v1#tiny"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
