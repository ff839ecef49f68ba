"""`doctor`."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from chunkwright.api.keywords import takes
from chunkwright.api.library import DEFAULT_STORE
from chunkwright.api.store_handle import locations_of
from chunkwright.checkup import installation
from chunkwright.checkup.findings import Check, Checkup, checked
from chunkwright.embedding.names import canonical_name
from chunkwright.model.declaration import Request
from chunkwright.model.errors import NoStoreError
from chunkwright.model.options import DOCTOR, ReadOptions
from chunkwright.model.paths import PathLike
from chunkwright.model.record import StoreSettings
from chunkwright.store import ServerAuth, is_url, open_store
from chunkwright.store.location import parse_server
from chunkwright.sync.settings import DEFAULTS


@takes(DOCTOR)
def doctor(
    store: PathLike | Sequence[PathLike] | None = None,
    *,
    model: str | None = None,
    auth: ServerAuth | None = None,
    download: bool = False,
    on_check: Callable[[Check], None] = lambda _: None,
    **options: Any,
) -> Checkup:
    """Try the installation, and a store's server in scratch indices. Of the store, only settings are read."""
    request, locations = Request(DOCTOR, options), locations_of(store or DEFAULT_STORE)
    named = model and canonical_name(model)
    server = parse_server(locations, auth or ServerAuth()) if any(map(is_url, locations)) else None
    checks: list[Check] = []
    stored = DEFAULTS

    def report(check: Check) -> None:
        checks.append(check)
        on_check(check)

    def read_settings() -> str:
        nonlocal stored
        try:
            with closing(open_store(locations, create=False, auth=auth, migrate=False)) as opened:
                stored = opened.settings() or DEFAULTS
        except NoStoreError:
            return "There is none yet. The first ingest makes it."
        return f"It opens, and has the model {stored.model}."

    if server:
        from chunkwright.checkup.server import check_greeting, try_server

        report(check_greeting(server))
    if all(check.status == "ok" for check in checks):
        report(checked("store", read_settings, "Check --store, and that this account may read it."))
        if server:
            try_server(server, _with_analyzer(stored, request), report)
    report(installation.check_sqlite())
    report(installation.check_ocr(request.of(ReadOptions)))
    report(installation.check_libreoffice())
    report(installation.check_model(named or stored.model, model, download=download))
    return Checkup(tuple(checks))


def _with_analyzer(settings: StoreSettings, request: Request) -> StoreSettings:
    return replace(settings, analyzer=request.given.get("analyzer", settings.analyzer))
