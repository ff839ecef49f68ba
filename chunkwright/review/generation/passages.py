"""The order in which a store's passages are asked about."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import sqrt
from random import Random
from typing import Any, Protocol

from chunkwright.model.chunk import Chunk, digest
from chunkwright.model.errors import NotFoundError
from chunkwright.model.han import latin_length
from chunkwright.model.record import Summary
from chunkwright.model.where_syntax import WhereGiven
from chunkwright.review.faults import garbled
from chunkwright.review.generation.wording import letters_of, words_of
from chunkwright.search.locating import Place

LEAST_LETTERS = 80  # fewer seldom state a fact
KEY_LENGTH = 16


class Quotable(Protocol):
    """What writing questions asks of a `Library`, which stands above it."""

    def documents(self, where: WhereGiven | None = ...) -> list[Summary]: ...

    def chunks(self, doc_id: str) -> list[Chunk]: ...

    def chunk(self, chunk_id: str) -> Chunk: ...

    def locate(self, quote: str, **filters: Any) -> Place | None: ...


def passage_key(chunk: Chunk) -> str:
    """The same for every copy of a text, in any store."""
    return digest(words_of(chunk.text))[:KEY_LENGTH]


def passages(library: Quotable, documents: Sequence[Summary], seed: int) -> Iterator[Chunk]:
    """Documents take turns, so a long one has no more say than a short one until that runs out."""
    shuffled = sorted(documents, key=lambda document: digest(seed, document.file))
    turns = deque(_of_document(library, document, seed) for document in shuffled if document.chunk_count)
    while turns:
        if chunk := next(turn := turns.popleft(), None):
            yield chunk
            turns.append(turn)


def _of_document(library: Quotable, document: Summary, seed: int) -> Iterator[Chunk]:
    with suppress(NotFoundError):  # an ingest may change it meanwhile
        yield from map(
            library.chunk, _mixed(library.chunks(document.doc_id), Random(f"{seed}{document.file}"))
        )


def _mixed(chunks: Sequence[Chunk], random: Random) -> list[str]:
    """Their ids. A kind comes up as often as the root of its count, so that rare tables get a turn."""
    kinds = defaultdict(list)
    for chunk in chunks:
        if latin_length(letters_of(chunk.text)) >= LEAST_LETTERS and not garbled(chunk):
            kinds[chunk.kind].append(chunk.id)
    times: dict[str, float] = {}
    for ids in kinds.values():
        random.shuffle(ids)
        times |= {each: (turn + random.random()) / sqrt(len(ids)) for turn, each in enumerate(ids)}
    return sorted(times, key=times.__getitem__)
