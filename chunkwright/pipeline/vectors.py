"""Gives stored chunks their vectors, and embeds no text that the store has a vector for."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from chunkwright.chunking import embedded_text
from chunkwright.embedding.embedder import Embedder, TextTooLong, load_embedder
from chunkwright.embedding.tokens import locate_tokenizer, token_counter
from chunkwright.model.chunk import Chunk
from chunkwright.model.record import DocumentRecord, StoreSettings
from chunkwright.pipeline.report import Observer
from chunkwright.store import Store, Vectors
from chunkwright.store.protocol import KeyedVectors

CHUNKS_PER_STEP = 64  # the most work that an interruption loses


class Passage(NamedTuple):
    chunk: Chunk
    text: str  # as it is embedded
    key: str


@dataclass(frozen=True, slots=True)
class Vectoriser:
    store: Store
    settings: StoreSettings
    requested_model: str | None
    observer: Observer

    def embedder(self) -> Embedder:
        embedder = load_embedder(self.settings.model, self.requested_model)
        embedder.check_budget(self.settings.max_tokens)
        return embedder

    def reusable(self, chunks: Sequence[Chunk]) -> KeyedVectors:
        """The vectors that the store has for these chunks' texts, from any document."""
        if self.settings.dimensions is None or not chunks:
            return {}
        passages = list(self._passages(chunks))
        known = self.store.known_vectors({passage.key for passage in passages})
        return {chunk.ordinal: (key, known[key]) for chunk, _, key in passages if key in known}

    def fill(self, records: Sequence[DocumentRecord]) -> dict[str, str]:
        """Embed what these documents lack. Returns a cause, by `doc_id`, for each with a refused chunk."""
        if not records:
            return {}
        embedder = self.embedder()
        by_id = {record.doc_id: record for record in records}
        # Steps run across documents, so that many short ones still fill the cores, or a request.
        pending = self._passages(chunk for record in records for chunk in self.store.pending(record.doc_id))
        causes: dict[str, str] = {}
        current = None
        while step := list(islice(pending, CHUNKS_PER_STEP)):
            vectors = self.store.known_vectors({passage.key for passage in step})
            new, refusals = _embed(embedder, {key: text for _, text, key in step if key not in vectors})
            vectors |= new
            for doc_id, group in groupby(step, lambda passage: passage.chunk.doc_id):
                record, passages = by_id[doc_id], list(group)
                if record is not current:
                    current = record
                    self.observer.embedding(record.path, record.chunk_count - record.vector_count)
                self._save(record, [passage for passage in passages if passage.key in vectors], vectors)
                self.observer.embedded(len(passages))
            causes |= {chunk.doc_id: refusals[key] for chunk, _, key in step if key in refusals}
        return causes

    def _save(self, record: DocumentRecord, passages: list[Passage], vectors: dict[str, Vectors]) -> None:
        if passages:
            ordinals = [passage.chunk.ordinal for passage in passages]
            keys = [passage.key for passage in passages]
            rows = np.stack([vectors[key] for key in keys])
            self.store.set_vectors(record.doc_id, record.revision, ordinals, keys, rows)

    def _passages(self, chunks: Iterable[Chunk]) -> Iterator[Passage]:
        count_tokens = token_counter(locate_tokenizer(self.settings.tokenizer))
        for chunk in chunks:
            text = embedded_text(chunk, count_tokens=count_tokens, max_tokens=self.settings.max_tokens)
            # The model is no part of the key, since a store has only one.
            yield Passage(chunk, text, hashlib.sha256(text.encode()).hexdigest()[:32])


def _embed(embedder: Embedder, texts: dict[str, str]) -> tuple[dict[str, Vectors], dict[str, str]]:
    """Vectors and refusals, by key. One text that is too long costs no other its vector."""
    if not texts:
        return {}, {}
    try:
        return dict(zip(texts, embedder.embed_documents(list(texts.values())), strict=True)), {}
    except TextTooLong as error:  # the budget was counted by a tokenizer other than the model's
        if len(texts) == 1:
            return {}, dict.fromkeys(texts, f"some chunks have no vector: {error} Lower --max-tokens.")
    items, half = list(texts.items()), len(texts) // 2
    first, second = _embed(embedder, dict(items[:half])), _embed(embedder, dict(items[half:]))
    return first[0] | second[0], first[1] | second[1]
