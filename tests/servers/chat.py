"""A loopback stand-in for an OpenAI-compatible chat server. By default it quotes the first passage."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answer(request["messages"][-1]["content"])
        if self.path != "/v1/chat/completions" or not request["model"] or not answer:
            self.send_error(400)
            return
        self.send_response(200)
        self.end_headers()
        message = {"role": "assistant", "content": answer}
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *arguments):
        pass


def first_passage(prompt):
    passage = re.search(r"^\[1\] .*\n(.+)", prompt, re.MULTILINE)
    return passage and f"{passage[1]} [1]"


@contextmanager
def chat_server(answer=first_passage):
    """Yields its base URL."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer = answer
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
