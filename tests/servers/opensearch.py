"""A real OpenSearch on loopback, with throwaway data: `python -m tests.servers.opensearch [PORT]`."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import urllib3

from tests.servers.tools import conda_package, is_root

VERSION = "3.5"
START_SECONDS = 300
# The server refuses to run as root.
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
# Tests are short, so the optimising compiler would cost more than it saves.
JVM_OPTIONS = ["-XX:TieredStopAtLevel=1"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_opensearch(port=None):
    prefix = conda_package("opensearch", VERSION)
    home = prefix / "libexec/opensearch"
    (home / "plugins").mkdir(exist_ok=True)
    port = port or free_port()
    with tempfile.TemporaryDirectory(prefix="chunkwright-opensearch-") as folder:
        scratch = Path(folder)
        _configure(home, scratch, port)
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(scratch / "config"),
            "OPENSEARCH_TMPDIR": folder,
        }
        command = [*(AS_NOBODY if is_root() else []), home / "bin/opensearch"]
        with (scratch / "output").open("wb") as output:
            server = subprocess.Popen(
                command, env=environment, cwd=scratch, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            url = f"http://127.0.0.1:{port}"
            _wait_until_up(server, url, scratch)
            yield url
        finally:
            server.kill()
            server.wait()


def _configure(home, scratch, port):
    config = Path(shutil.copytree(home / "config", scratch / "config"))
    # The stock options log garbage collection into the install.
    options = [line for line in (config / "jvm.options").read_text().splitlines() if "Xlog:gc" not in line]
    (config / "jvm.options").write_text("\n".join(options + JVM_OPTIONS))
    settings = {
        "cluster.name": scratch.name,
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": 0,
        "path.data": str(scratch / "data"),
        "path.logs": str(scratch / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (config / "opensearch.yml").write_text(json.dumps(settings))
    if is_root():
        for path in [scratch, *scratch.rglob("*")]:
            os.chown(path, 65534, 65534)


def _wait_until_up(server, url, scratch):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(urllib3.exceptions.HTTPError):
            health = urllib3.request("GET", f"{url}/_cluster/health", retries=False, timeout=5)
            # The name shows that this is our server, and not another on the same port.
            if health.status == 200 and health.json()["cluster_name"] == scratch.name:
                return
        time.sleep(0.25)
    raise RuntimeError(f"OpenSearch did not start:\n{(scratch / 'output').read_text()[-4000:]}")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        running_opensearch(int(sys.argv[1]) if sys.argv[1:] else None) as address,
    ):
        print(f"OpenSearch is at {address}. Ctrl-C stops it and deletes its data.", flush=True)
        signal.pause()
