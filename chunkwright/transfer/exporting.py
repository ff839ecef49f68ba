"""A store, written to one file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from chunkwright.model.atomic import replacing
from chunkwright.model.cancelling import checkpoint
from chunkwright.model.errors import StoreError, UsageError
from chunkwright.model.paths import os_cause
from chunkwright.model.report import Observer, Outcome, Report
from chunkwright.store.batches import read_whole
from chunkwright.store.protocol import Store, Written
from chunkwright.store.scoped import unscoped
from chunkwright.transfer.archive import is_export, write_archive


def export_store(store: Store, path: Path, observer: Observer) -> Report:
    if (settings := store.settings()) is None:
        raise UsageError("The store is empty, so there is nothing to export.")
    report = Report()

    def documents() -> Iterator[Written]:
        for listed in store.records():
            checkpoint()
            if document := read_whole(store, listed):
                yield document
                outcome = Outcome(document.record.path, "exported", chunk_count=len(document.chunks))
                report.outcomes.append(outcome)
                observer.finished(outcome)

    observer.started(len(store.summaries()))
    with _export_file(path) as file:
        # A scope's export must hold nothing that was learnt outside it.
        write_archive(file, settings, documents(), store.tuning() if unscoped(store) is store else None)
        if (latest := store.settings()) is None or latest.model != settings.model:
            raise StoreError("The store changed its model during the export. Export it again.")
    return report


@contextmanager
def _export_file(path: Path) -> Iterator[IO[bytes]]:
    """The file takes its name only once it is whole, and on the disk."""
    try:
        target = Path(os.path.realpath(path))
        _check_replaceable(target)
        with replacing(target, private=True) as file:  # it holds the text of every document
            yield file
            _check_replaceable(target)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {os_cause(error)}") from error


def _check_replaceable(path: Path) -> None:
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            if is_export(file):
                return
    raise UsageError(f"{path} exists and is not an export, so it is left alone. Give another name.")
