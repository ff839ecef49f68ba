"""A real S3-compatible server on loopback: rclone, over a folder whose subfolders are the buckets."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.servers.opensearch import free_port
from tests.servers.tools import conda_package

VERSION = "1.73"
START_SECONDS = 60
KEY, SECRET = "test-key-4711", "test/secret+0815"


@contextmanager
def running_s3(folder):
    """Yields the variables that lead a client there, and to no other address."""
    port, absent = free_port(), str(folder / "absent")
    command = [conda_package("rclone", VERSION) / "bin/rclone", "serve", "s3", folder, "--config", ""]
    command += ["--addr", f"127.0.0.1:{port}", "--auth-key", f"{KEY},{SECRET}", "--dir-cache-time", "0s"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_until_up(server, port)
            yield {
                "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
                "AWS_ACCESS_KEY_ID": KEY,
                "AWS_SECRET_ACCESS_KEY": SECRET,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
                "AWS_CONFIG_FILE": absent,
                "AWS_SHARED_CREDENTIALS_FILE": absent,
                "NO_PROXY": "127.0.0.1",
            }
        finally:
            server.kill()


def _wait_until_up(server, port):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise RuntimeError("rclone did not start")
