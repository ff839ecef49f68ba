"""Where several runs queue one file, the fields and reading flags of the latest hold."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, cast

from chunkwright.model.declaration import Request
from chunkwright.model.options import PER_DOCUMENT
from chunkwright.model.report import Outcome
from chunkwright.store import Store, Written
from chunkwright.store.server.pending_requests import Pending
from chunkwright.store.server.store import ServerStore

# A document keeps these from one run to the next.
LASTING = ("meta", *PER_DOCUMENT)


def note_request(store: Store, doc_ids: Sequence[str], request: Request) -> None:
    if asked := {name: value for name, value in request.given.items() if name in LASTING}:
        cast(ServerStore, store).requests.add(doc_ids, asked)


def as_last_asked(
    store: Store, doc_id: str, request: Request, sync: Callable[[Store, Request], list[Outcome]]
) -> list[Outcome]:
    """Calls `sync` with what is pending for the document, and again if that changes before it writes."""
    requests = cast(ServerStore, store).requests
    while True:
        pending, latest = requests.read([doc_id])[doc_id], request
        if pending.asked is not None and (pending.asked or any(store.records([doc_id]))):
            # What is no longer pending is in the record, which alone forgets that OCR was off.
            ocr = {"ocr": "off"} if request.given.get("ocr") == "off" else {}
            latest = request.changed(**dict.fromkeys(LASTING) | ocr | pending.asked)

        def check(planned: Pending = pending) -> bool:
            now = requests.read([doc_id])[doc_id]
            if (now.asked, now.generation) != (planned.asked, planned.generation):
                raise _Overtaken
            return True

        with suppress(_Overtaken):
            outcomes = sync(cast(Store, _Checked(store, check)), latest)
            if outcomes[0].action != "deferred":
                requests.clear(doc_id, pending)
            return outcomes


class _Overtaken(Exception):
    pass


class _Checked:
    """A store that also calls `check` once it has taken its turn for a document."""

    def __init__(self, store: Store, check: Callable[[], bool]) -> None:
        self._store, self._check = store, check

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def write(self, documents: Sequence[Written]) -> set[str]:
        return self._store.write([self._checked(each) for each in documents])

    def _checked(self, document: Written) -> Written:
        return document._replace(is_current=lambda: self._check() and document.is_current())
