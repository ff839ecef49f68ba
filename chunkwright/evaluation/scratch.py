"""A sweep's private stores: a copy of the user's, and from that one for each setup."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from chunkwright.embedding.caching import CachingEmbedder
from chunkwright.evaluation.grid import Setup
from chunkwright.model.errors import UsageError
from chunkwright.model.record import StoreSettings
from chunkwright.model.report import Observer
from chunkwright.store import Store
from chunkwright.store.sqlite import SqliteStore
from chunkwright.store.sqlite.scrubbing import scrub
from chunkwright.sync.recutting import recut
from chunkwright.sync.trims import with_trims
from chunkwright.sync.vectors import Vectoriser
from chunkwright.transfer.mirroring import Mirror
from chunkwright.workers.folders import temporary_folder
from chunkwright.workers.runner import Workers


class Built(NamedTuple):
    path: Path
    chunks: int
    characters: int  # that embedding it all would take
    megabytes: float
    causes: list[str]  # of what could not be cut or embedded


@contextmanager
def copied(
    source: Store, settings: StoreSettings, within: Path | None = None
) -> Iterator[tuple[Store, Path]]:
    """A file that only this user can read, which is gone afterwards."""
    with ExitStack() as stack:
        path = Path(stack.enter_context(temporary_folder(within)), "store.db")
        copy = stack.enter_context(closing(SqliteStore(path, create=True)))
        copy.configure(replace(settings, analyzer="builtin", dimensions=None))
        held = source.settings()
        Mirror(source, copy, None if held and held.model == settings.model else lambda *_: {}).catch_up()
        yield copy, path


def require_parsed_documents(store: Store) -> None:
    read = (record for record in store.records() if record.content_hash)
    if lacking := [each.file for each in read if store.document(each.doc_id, each.revision) is None]:
        others = f" and {len(lacking) - 1:,} more" if lacking[1:] else ""
        raise UsageError(
            f"An earlier release stored {lacking[0]}{others} without a parsed copy, which cutting needs. "
            "Ingest the files once more, or sweep only --models and --weights."
        )


@contextmanager
def built(
    source: Store,
    folder: Path,
    stored: StoreSettings,
    setup: Setup,
    embedder: CachingEmbedder | None,
    workers: Workers,
    observer: Observer,
) -> Iterator[Built]:
    """What the row's command would make of `source`. Whatever Ctrl-C leaves of it goes with `folder`."""
    settings = replace(stored, model=setup.model or stored.model, analyzer="builtin", dimensions=None)
    with copied(source, settings, folder) as (store, path):
        settings, causes = store.settings() or settings, []
        if setup.needs_recut(stored):
            request = setup.cutting.changed(vectors=bool(embedder))
            outcomes = recut(store, request.over(settings), request, embedder, workers, observer)
            causes = [each.cause for each in outcomes if each.cause]
        elif setup.needs_reindex(stored):
            causes = list(Vectoriser(store, settings, embedder, observer).fill(store.summaries()).values())
        held = store.summaries()
        chunks = (chunk for each in held for chunk in with_trims(store, store.chunks(each.doc_id)))
        characters = sum(len(chunk.embedding_text) for chunk in chunks) if embedder else 0
        yield Built(path, sum(each.chunk_count for each in held), characters, _compacted(path) / 1e6, causes)


def _compacted(path: Path) -> int:
    """Its size in bytes. What the first cutting left behind would count against every other."""
    scrub(path)
    compact = path.with_name("compact.db")
    with closing(sqlite3.connect(path)) as db:
        db.execute("VACUUM INTO ?", [str(compact)])
    size = compact.stat().st_size
    compact.unlink()
    return size
