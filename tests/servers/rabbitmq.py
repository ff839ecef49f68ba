"""A real RabbitMQ on loopback and private ports, with throwaway data: `python -m tests.servers.rabbitmq`."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kombu import Connection

from tests.servers.opensearch import free_port
from tests.servers.tools import conda_package

VERSION = "4.2"
START_SECONDS = 180
PASSWORD = "h0rse-battery"
ONE_QUIET_CORE = "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"
# Files that a test holds outlast this, as a scan outlasts the stock 30 minutes.
IMPATIENT = "-rabbit consumer_timeout 1000 -rabbit channel_tick_interval 500"


class RabbitMQ:
    def __init__(self, scratch):
        self._prefix = conda_package("rabbitmq-server", VERSION)
        self._scratch = scratch
        self._server = None
        self.port, self._epmd_port = free_port(), free_port()
        self.url = f"amqp://tester:{PASSWORD}@127.0.0.1:{self.port}"
        settings = {
            "listeners.tcp.1": f"127.0.0.1:{self.port}",
            "distribution.listener.interface": "127.0.0.1",
            "default_user": "tester",
            "default_pass": PASSWORD,
        }
        (scratch / "rabbitmq.conf").write_text("".join(f"{key} = {settings[key]}\n" for key in settings))
        self._environment = os.environ | {
            "PATH": f"{self._prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(scratch),  # for Erlang's cookie
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(self._epmd_port),
            "RABBITMQ_NODENAME": "tests@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(scratch / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(scratch / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(scratch / "data"),
            "RABBITMQ_LOG_BASE": str(scratch / "logs"),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": f"{ONE_QUIET_CORE} {IMPATIENT}",
        }

    @contextmanager
    def port_mapper(self):
        """Left to Erlang, epmd would be a daemon that outlives the tests."""
        epmd = self._spawn("epmd")
        try:
            yield
        finally:
            epmd.kill()
            epmd.wait()

    def start(self):
        self._server = self._spawn(self._prefix / "lib/rabbitmq/sbin/rabbitmq-server")
        deadline = time.monotonic() + START_SECONDS
        while self._server.poll() is None and time.monotonic() < deadline:
            with Connection(self.url) as connection, suppress(OSError, *connection.connection_errors):
                connection.ensure_connection(max_retries=0, reraise_as_library_errors=False)
                return
            time.sleep(0.1)
        raise RuntimeError(f"RabbitMQ did not start:\n{(self._scratch / 'output').read_text()[-4000:]}")

    def kill(self):
        """Its data stays for the next `start`."""
        if server := self._server:
            self._server = None
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()

    def _spawn(self, program):
        with (self._scratch / "output").open("ab") as output:
            return subprocess.Popen(
                [program],
                env=self._environment,
                cwd=self._scratch,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )


@contextmanager
def running_rabbitmq():
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="chunkwright-rabbitmq-"))
        broker = RabbitMQ(Path(folder))
        stack.enter_context(broker.port_mapper())
        stack.callback(broker.kill)
        broker.start()
        yield broker


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_rabbitmq() as running:
        print(f"RabbitMQ is at {running.url}. Ctrl-C stops it and deletes its data.", flush=True)
        signal.pause()
