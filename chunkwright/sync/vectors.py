"""Gives stored chunks their vectors, and embeds no text that the store has a vector for."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from time import monotonic
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import Model, is_object
from chunkwright.embedding.protocol import LEAST_COSINE, LoadedEmbedder, TextTooLong, text_key
from chunkwright.model.cancelling import checkpoint
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import UsageError
from chunkwright.model.record import DocumentRecord, StoreSettings, Summary
from chunkwright.model.report import Observer
from chunkwright.store import Store, Vectors
from chunkwright.store.batches import batched
from chunkwright.store.protocol import KeyedVectors
from chunkwright.store.scoped import unscoped
from chunkwright.sync.trims import with_trim, with_trims

CHUNKS_PER_STEP = 64  # the most work that an interruption loses
PROBES = 4  # stored chunks that are embedded again, to tell whether a model is still the same

_agreeing: WeakKeyDictionary[Store, LoadedEmbedder] = WeakKeyDictionary()


class Passage(NamedTuple):
    record: DocumentRecord
    ordinal: int
    text: str  # as it is embedded
    key: str


class Vectoriser:
    """The store is its queue: only the ids of the documents that wait are kept here."""

    def __init__(
        self, store: Store, settings: StoreSettings, requested_model: Model | None, observer: Observer
    ) -> None:
        self._store, self._settings, self._observer = store, settings, observer
        self._requested_model = requested_model
        self._embedder: LoadedEmbedder | None = None
        self._documents: deque[str] = deque()
        self._passages: deque[Passage] = deque()
        self._in_hand: DocumentRecord | None = None
        self._causes: dict[str, str] = {}

    def embedder(self) -> LoadedEmbedder:
        if self._embedder is None:
            embedder = store_embedder(self._store, self._settings, self._requested_model)
            embedder.check_budget(self._settings.max_tokens)
            self._embedder = embedder
        return self._embedder

    def reusable(self, record: DocumentRecord, chunks: Sequence[Chunk]) -> KeyedVectors:
        """The vectors that the store has for these chunks' texts, from any document."""
        if self._settings.dimensions is None or not chunks:
            return {}
        passages = list(_as_passages(self._settings, record, chunks))
        known = self._store.known_vectors({passage.key for passage in passages})
        return {ordinal: (key, known[key]) for _, ordinal, _, key in passages if key in known}

    def before_writing(
        self, record: DocumentRecord, chunks: Sequence[Chunk], *, always: bool
    ) -> KeyedVectors:
        """An object of the caller's embeds first, so that a fault in it leaves the document as it was."""
        vectors = dict(self.reusable(record, chunks))
        if not (always or is_object(self._settings.model)):
            return vectors
        lacking = [chunk for chunk in chunks if chunk.ordinal not in vectors]
        if lacking:
            self._observer.embedding(record.path, len(lacking))
        for step in batched(list(_as_passages(self._settings, record, lacking)), CHUNKS_PER_STEP):
            checkpoint()
            embedder, began = self.embedder(), monotonic()
            rows, _ = embed_texts(embedder, {passage.key: passage.text for passage in step})
            vectors |= {at: (key, rows[key]) for _, at, _, key in step if key in rows}
            self._observer.timed(record.path, "embed", monotonic() - began)
            self._observer.embedded(len(rows))
        return vectors

    def expect(self, doc_id: str) -> None:
        self._documents.append(doc_id)

    def advance(self, at_least: int = CHUNKS_PER_STEP) -> bool:
        """Embed one step, if that many chunks wait. Steps run across documents, so as to fill the cores."""
        checkpoint()
        while self._documents and len(self._passages) < CHUNKS_PER_STEP:
            for record in self._store.records([self._documents.popleft()]):
                pending = self._store.pending(record.doc_id)
                self._passages += _as_passages(
                    self._settings, record, (c for c in pending if c.revision == record.revision)
                )
        if len(self._passages) < at_least:
            return False
        self._embed_step([self._passages.popleft() for _ in range(min(len(self._passages), CHUNKS_PER_STEP))])
        return True

    def fill(self, records: Iterable[DocumentRecord | Summary]) -> dict[str, str]:
        """Embed what these, and those expected, lack. Returns a cause for each with a refused chunk."""
        self._documents += (record.doc_id for record in records)
        while self.advance(at_least=1):
            pass
        causes, self._causes = self._causes, {}
        return causes

    def _embed_step(self, step: list[Passage]) -> None:
        embedder, began = self.embedder(), monotonic()
        vectors = self._store.known_vectors({passage.key for passage in step})
        new, refusals = embed_texts(embedder, {key: text for _, _, text, key in step if key not in vectors})
        vectors |= new
        seconds = (monotonic() - began) / len(step)
        for _, group in groupby(step, lambda passage: passage.record.doc_id):
            passages = list(group)
            if (record := passages[0].record) is not self._in_hand:
                self._in_hand = record
                self._observer.embedding(record.path, record.chunk_count - record.vector_count)
            if done := [passage for passage in passages if passage.key in vectors]:
                ordinals, keys = [each.ordinal for each in done], [each.key for each in done]
                rows = np.stack([vectors[key] for key in keys])
                self._store.set_vectors(record.doc_id, record.revision, ordinals, keys, rows)
            self._observer.timed(record.path, "embed", seconds * len(passages))
            self._observer.embedded(len(passages))
        self._causes |= {record.doc_id: refusals[key] for record, _, _, key in step if key in refusals}


def store_embedder(store: Store, settings: StoreSettings, requested_model: Model | None) -> LoadedEmbedder:
    """The store's model. A folder or an object can change, so it must first reproduce stored vectors."""
    store, embedder = unscoped(store), load_embedder(settings.model, requested_model)
    is_own = is_object(settings.model)
    if not (is_own or Path(settings.model).is_absolute()) or _agreeing.get(store) is embedder:
        return embedder
    texts, stored = _probes(store, settings)
    if is_own and not texts:  # it will make them all
        _agreeing[store] = embedder
    held = store.settings()
    if not texts or not held or held.model != settings.model:  # a reindex may have swapped them meanwhile
        return embedder
    again, refusals = embed_texts(embedder, texts)
    if refusals or any(
        vector.shape != stored[key].shape or vector @ stored[key] < LEAST_COSINE
        for key, vector in again.items()
    ):
        if is_own:
            raise UsageError("Your embedder is no longer the one that made this store's vectors.")
        raise UsageError(
            f"The model in {settings.model} is no longer the one that made this store's vectors. "
            "Put the old one back, or copy the folder and run: chunkwright reindex --model COPY --swap"
        )
    _agreeing[store] = embedder
    return embedder


def _probes(store: Store, settings: StoreSettings) -> tuple[dict[str, str], dict[str, Vectors]]:
    """A few texts that have vectors, and those vectors, by key."""
    embedded = (summary for summary in store.summaries() if summary.vector_count)
    texts: dict[str, str] = {}
    vectors: dict[str, Vectors] = {}
    for summary in sorted(embedded, key=lambda summary: (summary.chunk_count, summary.doc_id)):
        for record in store.records([summary.doc_id]):
            stored = dict(store.vectors(record.doc_id).values())
            for _, _, text, key in _as_passages(settings, record, store.chunks(record.doc_id)):
                if key in stored:
                    texts[key], vectors[key] = text, stored[key]
                if len(texts) == PROBES:
                    return texts, vectors
    return texts, vectors


def _as_passages(
    settings: StoreSettings, record: DocumentRecord, chunks: Iterable[Chunk]
) -> Iterator[Passage]:
    for chunk in chunks:
        text = with_trim(chunk, settings, record.titled).embedding_text
        yield Passage(record, chunk.ordinal, text, text_key(text))


def vectors_of(store: Store, chunks: Sequence[Chunk]) -> dict[str, Vectors]:
    """Those that these stored chunks have, by their ids."""
    keys = {chunk.id: text_key(chunk.embedding_text) for chunk in with_trims(store, chunks)}
    known = store.known_vectors(set(keys.values()))
    return {chunk_id: known[key] for chunk_id, key in keys.items() if key in known}


def embed_texts(embedder: LoadedEmbedder, texts: dict[str, str]) -> tuple[dict[str, Vectors], dict[str, str]]:
    """Vectors and refusals, by key. One text that is too long costs no other its vector."""
    if not texts:
        return {}, {}
    try:
        return dict(zip(texts, embedder.embed_documents(list(texts.values())), strict=True)), {}
    except TextTooLong as error:  # the budget was counted by a tokenizer other than the model's
        if len(texts) == 1:
            return {}, dict.fromkeys(texts, f"some chunks have no vector: {error} Lower --max-tokens.")
    items, half = list(texts.items()), len(texts) // 2
    first, second = embed_texts(embedder, dict(items[:half])), embed_texts(embedder, dict(items[half:]))
    return first[0] | second[0], first[1] | second[1]
