"""Where several runs queue one file, the fields and reading flags of the latest hold."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from chunkwright.model.declaration import Request
from chunkwright.model.options import PER_DOCUMENT
from chunkwright.model.report import Outcome
from chunkwright.store import Store
from chunkwright.store.server.pending_requests import Pending
from chunkwright.store.server.store import ServerStore

# A document keeps these from one run to the next.
LASTING = ("meta", *PER_DOCUMENT)


def note_request(store: Store, doc_ids: Sequence[str], request: Request) -> None:
    if asked := {name: value for name, value in request.given.items() if name in LASTING}:
        _on_server(store).requests.add(doc_ids, asked)


def as_last_asked(
    store: Store, doc_id: str, request: Request, sync: Callable[[Request, Callable[[], None]], list[Outcome]]
) -> list[Outcome]:
    """Calls `sync` with what is pending for the document, and a check to make before it writes.

    If the check finds that a later run has asked for something else, `sync` is called again.
    """
    requests = _on_server(store).requests
    while True:
        pending, latest = requests.read([doc_id])[doc_id], request
        if pending.asked is not None and (pending.asked or any(store.records([doc_id]))):
            # What is no longer pending is in the record, which alone forgets that OCR was off.
            ocr = {"ocr": "off"} if request.given.get("ocr") == "off" else {}
            latest = request.changed(**dict.fromkeys(LASTING) | ocr | pending.asked)

        def require_latest(planned: Pending = pending) -> None:
            now = requests.read([doc_id])[doc_id]
            if (now.asked, now.generation) != (planned.asked, planned.generation):
                raise _Superseded

        with suppress(_Superseded):
            outcomes = sync(latest, require_latest)
            if all(outcome.action != "deferred" for outcome in outcomes):
                requests.clear(doc_id, pending)
            return outcomes


def _on_server(store: Store) -> ServerStore:
    assert isinstance(store, ServerStore)  # `require_server` has seen to that
    return store


class _Superseded(Exception):
    pass
