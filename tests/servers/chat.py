"""A loopback stand-in for an OpenAI-compatible chat server. It answers by quoting the first passage."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        passage = re.search(r"^\[1\] .*\n(.+)", request["messages"][-1]["content"], re.MULTILINE)
        if self.path != "/v1/chat/completions" or not request["model"] or not passage:
            self.send_error(400)
            return
        self.send_response(200)
        self.end_headers()
        message = {"role": "assistant", "content": f"{passage[1]} [1]"}
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def chat_server():
    """Yields its base URL."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
