"""Gives `embedding_text` to the chunks that an earlier release stored."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from chunkwright.chunking import measured_trim
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from chunkwright.model.chunk import Chunk
from chunkwright.model.record import StoreSettings
from chunkwright.model.trim import Trim
from chunkwright.store.protocol import Store


def with_trims(store: Store, chunks: Sequence[Chunk]) -> list[Chunk]:
    old = sorted({chunk.doc_id for chunk in chunks if not chunk.trim})
    if not old or not (settings := store.settings()):
        return list(chunks)
    untitled = {record.doc_id for record in store.records(old) if not record.titled}
    return [with_trim(chunk, settings, chunk.doc_id not in untitled) for chunk in chunks]


def with_trim(chunk: Chunk, settings: StoreSettings, titled: bool) -> Chunk:
    """The tokenizer is loaded only when the text is asked for, since a keyword search needs none."""
    return chunk if chunk.trim else replace(chunk, trim=partial(_measure, chunk, settings, titled))


def _measure(chunk: Chunk, settings: StoreSettings, titled: bool) -> Trim:
    count = token_counter(locate_tokenizer(settings.tokenizer))
    return measured_trim(chunk, count_tokens=count, max_tokens=settings.max_tokens, titled=titled)
