"""A real PostgreSQL with pgvector, on loopback and with throwaway data."""

import os
import tempfile
from contextlib import contextmanager

from tests.servers.opensearch import AS_NOBODY, free_port
from tests.servers.tools import conda_package, is_root, run

VERSION = "0.8"


@contextmanager
def running_postgres():
    """Gives its port. The user `postgres` needs no password."""
    programs, port = conda_package("pgvector", VERSION, "postgresql") / "bin", free_port()
    with tempfile.TemporaryDirectory(prefix="chunkwright-postgres-") as folder:
        if is_root():
            os.chown(folder, 65534, 65534)

        def control(program, *arguments):
            run(*(AS_NOBODY if is_root() else []), programs / program, "-D", "data", *arguments, cwd=folder)

        control(
            "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )
        control("pg_ctl", "start", "--log=log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield port
        finally:
            control("pg_ctl", "stop", "--mode=immediate")
