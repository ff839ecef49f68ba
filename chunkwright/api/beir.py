"""A BEIR corpus as a library's source."""

from typing import Any

from chunkwright.api.library import Library
from chunkwright.evaluation.beir import unpacked_corpus
from chunkwright.model.paths import PathLike
from chunkwright.model.report import Report


def ingest_beir(library: Library, folder: PathLike, **options: Any) -> Report:
    """Sync a store with a BEIR corpus, one document a record. `options` are those of `Library.ingest`."""
    with unpacked_corpus(library, folder) as (files, source):
        return library.ingest(files, source=source, **options)
