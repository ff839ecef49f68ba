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
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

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


class Node:
    def __init__(self, scratch, settings, jvm_options):
        self._prefix = conda_package("opensearch", VERSION)
        self._home, self._scratch, self._settings = self._prefix / "libexec/opensearch", scratch, settings
        self._server = None
        self.url = f"http://127.0.0.1:{settings['http.port']}"
        (self._home / "plugins").mkdir(exist_ok=True)
        self._configure(jvm_options)

    def start(self):
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(self._prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(self._scratch / "config"),
            "OPENSEARCH_TMPDIR": str(self._scratch),
        }
        with (self._scratch / "output").open("ab") as output:
            self._server = subprocess.Popen(
                [*(AS_NOBODY if is_root() else []), self._home / "bin/opensearch"],
                env=environment,
                cwd=self._scratch,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def kill(self):
        """Its data stays for the next `start`."""
        if self._server:
            self._server.kill()
            self._server.wait()

    def wait_for_cluster(self, size):
        """Until it has that many nodes, and every copy of every shard."""
        query = f"wait_for_nodes={size}&wait_for_status=green&timeout=1s"
        deadline = time.monotonic() + START_SECONDS
        while self._server.poll() is None and time.monotonic() < deadline:
            with suppress(urllib3.exceptions.HTTPError):
                health = urllib3.request(
                    "GET", f"{self.url}/_cluster/health?{query}", retries=False, timeout=5
                )
                # The name shows that this is our server, and not another on the same port.
                if health.status == 200 and health.json()["cluster_name"] == self._settings["cluster.name"]:
                    return
            time.sleep(0.25)
        raise RuntimeError(f"OpenSearch did not start:\n{(self._scratch / 'output').read_text()[-4000:]}")

    def _configure(self, jvm_options):
        config = Path(shutil.copytree(self._home / "config", self._scratch / "config"))
        # The stock options log garbage collection into the install.
        stock = [line for line in (config / "jvm.options").read_text().splitlines() if "Xlog:gc" not in line]
        (config / "jvm.options").write_text("\n".join([*stock, *jvm_options]))
        settings = self._settings | {
            "network.host": "127.0.0.1",
            "path.data": str(self._scratch / "data"),
            "path.logs": str(self._scratch / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (config / "opensearch.yml").write_text(json.dumps(settings))
        if is_root():
            for path in [self._scratch, *self._scratch.rglob("*")]:
                os.chown(path, 65534, 65534)


@contextmanager
def running_cluster(size, jvm_options=JVM_OPTIONS, first_port=None):
    """Yields the nodes. Each is named by its place among them, and knows only these peers."""
    name, peers = f"chunkwright-{uuid4().hex}", [free_port() for _ in range(size)]
    discovery = {
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in peers],
        "cluster.initial_cluster_manager_nodes": list(map(str, range(size))),
    }
    with ExitStack() as stack:
        nodes = []
        for number in range(size):
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="chunkwright-opensearch-"))
            settings = {
                "cluster.name": name,
                "node.name": str(number),
                "http.port": first_port + number if first_port else free_port(),
                "transport.port": peers[number],
            } | (discovery if size > 1 else {"discovery.type": "single-node", "transport.port": 0})
            nodes.append(node := Node(Path(folder), settings, jvm_options))
            stack.callback(node.kill)
            node.start()
        for node in nodes:
            node.wait_for_cluster(size)
        yield nodes


@contextmanager
def running_opensearch(port=None):
    with running_cluster(1, first_port=port) as [node]:
        yield node.url


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        running_opensearch(int(sys.argv[1]) if sys.argv[1:] else None) as address,
    ):
        print(f"OpenSearch is at {address}. Ctrl-C stops it and deletes its data.", flush=True)
        signal.pause()
