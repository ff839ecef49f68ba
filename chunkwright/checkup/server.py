"""Tries a server in a scratch store, named within what a role for the user's own store covers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from secrets import token_hex

from chunkwright.checkup.findings import Check, Finding, checked, expect
from chunkwright.checkup.store_trial import STEPS, StoreTrial
from chunkwright.model.errors import StoreError
from chunkwright.model.record import StoreSettings
from chunkwright.store.location import ServerLocation
from chunkwright.store.server import connect, open_server_store
from chunkwright.store.server.connection import Connection, Refused, Unavailable
from chunkwright.store.server.creation import ReservedName
from chunkwright.store.server.elastic import describe_server
from chunkwright.store.server.refresh_interval import RELAXED
from chunkwright.store.server.store import ServerStore

_TEMPLATES = "Look for an index template, ingest pipeline or proxy that changes new indices of this name."
_ROLE = "To ingest, the account needs read, write and manage on INDEX and INDEX-*: see docs/operations.md."
_HEALTH = "Check the URL, and the cluster's health, load and free disk space."
_BY_STATUS = {
    401: "Check --api-key, or --username and --store-password.",
    403: _ROLE,
    429: _HEALTH,
    500: _HEALTH,
}


def check_greeting(location: ServerLocation) -> Check:
    def described() -> str:
        server = describe_server(location)
        connect(location, server).close()
        version = server.version or "(this account may not ask for its version)"
        return f"{location.nodes[0]} is {server.product} {version}."

    return checked("server", partial(_diagnosed, described), "Check the URL, and the server's version.")


def try_server(location: ServerLocation, settings: StoreSettings, report: Callable[[Check], None]) -> None:
    with closing(connect(location)) as connection, ExitStack() as stack:
        scratch = ScratchStore(connection, settings)
        # Arranged before any index is asked for, so that not even Ctrl-C leaves one.
        stack.callback(lambda: report(checked("cleanup", scratch.delete, _HEALTH)))
        checks = []

        def run(name: str, trial: Callable[[], str]) -> None:
            checks.append(checked(name, partial(_diagnosed, trial), _TEMPLATES))
            report(checks[-1])

        run("write", scratch.write)
        for step in STEPS:
            if checks[0].status == "ok":
                run(step.__name__, partial(step, scratch.trial))
            else:
                report(Check(step.__name__, "skipped", "Nothing could be written."))
        if refused := [check.name for check in checks if check.remedy == _ROLE]:
            report(Check("privileges", "failed", f"The account was refused in: {', '.join(refused)}.", _ROLE))
        elif checks[0].status == "ok":
            run("privileges", scratch.change_settings)
        else:
            report(Check("privileges", "skipped", "Nothing could be written."))


class ScratchStore:
    trial: StoreTrial  # once it is written to

    def __init__(self, connection: Connection, settings: StoreSettings) -> None:
        self._connection, self._settings = connection, settings
        self._name = ""
        self._store: ServerStore | None = None

    def write(self) -> str:
        try:
            self._store = self._create("-")
        except ReservedName:
            self._store = self._create("_")
        self.trial = StoreTrial(self._store, self._settings, self._count_chunks)
        return self.trial.write()

    def change_settings(self) -> str:
        """A load goes on without this privilege, but slowly, so no other step shows that it is missing."""
        self._connection.request("PUT", f"/{self._name}/_settings", {"refresh_interval": RELAXED})
        return "The account may search, ingest and manage."

    def delete(self) -> str:
        if self._store:
            self._store.close()
        try:
            if indices := self._indices():
                self._connection.request("DELETE", f"/{','.join(indices)}")
            expect(not self._indices(), "The server kept them.")
        except (StoreError, Finding) as error:
            remedy = f"Delete any indices {self._name}*."
            raise Finding(f"The scratch indices may be left. {error}", remedy) from error
        return "No scratch index is left."

    def _create(self, joint: str) -> ServerStore:
        location = self._connection.location
        self._name = f"{location.index}{joint}doctor_{token_hex(8)}"
        # Ctrl-C then waits for the answers, or an index could appear after we have looked for it.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(open_server_store, replace(location, index=self._name), create=True).result()

    def _indices(self) -> list[str]:
        found = self._connection.request("GET", f"/{self._name}*/_alias") if self._name else {}
        return [index for index in found if index.startswith(self._name)]  # whatever the server answers

    def _count_chunks(self) -> int:
        return int(self._connection.request("GET", f"/{self._name}/_count")["count"])


def _diagnosed(trial: Callable[[], str]) -> str:
    try:
        return trial()
    except Refused as refusal:
        raise Finding(str(refusal), _BY_STATUS.get(min(refusal.status, 500), "")) from refusal
    except Unavailable as error:
        raise Finding(str(error), _HEALTH) from error
