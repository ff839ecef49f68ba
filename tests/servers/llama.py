"""A real llama.cpp server on loopback, with a small chat model or embedding model."""

import subprocess
import time
from contextlib import contextmanager, suppress

import urllib3

from tests.servers.gguf_models import write_chat_model, write_embedding_model
from tests.servers.opensearch import free_port
from tests.servers.tools import conda_package, install_once

VERSION = "9222"
START_SECONDS = 120
KEY = "llama-key-4711"


def running_chat_model():
    return _running("smollm2-135m", write_chat_model, "--ctx-size", "2048")


def running_embedding_model():
    """It reads 512 tokens, and is given room for 128, as its default of 512 is less than most models read."""
    return _running("minilm-l6", write_embedding_model, "--embeddings", "--ubatch-size", "128")


@contextmanager
def _running(name, write, *flags):
    """Yields the model's name, as URL#MODEL."""

    def convert(folder):
        folder.mkdir()
        write(folder / "model.gguf")

    port = free_port()
    command = [conda_package("llama.cpp", VERSION, "llama.cpp=*=cpu*") / "bin/llama-server", *flags]
    command += ["--model", install_once(f"gguf-{name}", convert) / "model.gguf", "--api-key", KEY]
    command += ["--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--parallel", "1"]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, **quiet) as server:
        try:
            _wait_until_up(server, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1#{name}"
        finally:
            server.kill()


def _wait_until_up(server, url):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(urllib3.exceptions.HTTPError):
            if urllib3.request("GET", url, retries=False).status == 200:
                return
        time.sleep(0.05)
    raise RuntimeError("llama.cpp did not start")
