"""A loopback chat server whose replies a test writes."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        self.server.asked.append(json.loads(request["messages"][-1]["content"]))
        reply = self.server.reply(self.server.asked[-1]["passage"])
        content = json.dumps(reply) if isinstance(reply, dict) else reply
        status, body = (
            reply if isinstance(reply, tuple) else (200, {"choices": [{"message": {"content": content}}]})
        )
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def scripted_chat(reply):
    """`reply` takes a passage, and gives the message's content, or a whole answer's status and body."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.asked, server.reply = [], [], reply
        server.model = f"http://127.0.0.1:{server.server_port}/v1#scripted"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
