"""What `tune` has learnt, and how it reorders a hybrid search.

It only reorders what the store returns under the search's filters, so it can neither pass a filter nor
bring back a removed document.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple, Self
from zipfile import BadZipFile

import numpy as np

from chunkwright.model.errors import StoreError
from chunkwright.model.record import StoreSettings
from chunkwright.search.boosts import FREE_TOKENS
from chunkwright.search.fusion import scaled
from chunkwright.search.memory import Answered, Memory
from chunkwright.store.protocol import Filters, Rankings, ScoredChunk, Store, Vectors

VERSION = 1
SHORTLISTED = 40  # candidates that are weighed again, from the usual ranking and from the mapped vector's
SHARED_SHIFT = 0.1  # how much the map learns of all questions alike, beside what it learns of similar ones
FEW_FILES_PRIOR = 0.1  # keeps a few faint likenesses from deciding the file

Nearest = Callable[[Vectors], list[ScoredChunk]]


class Signs(NamedTuple):
    """What speaks for a candidate. Each has a learnt weight."""

    fused: float
    keyword: float
    vector: float
    length: float
    mapped: float
    passage: float
    file: float


class Shortlist(NamedTuple):
    candidates: list[ScoredChunk]
    signs: Vectors  # a row for each


def kernel(likeness: Vectors) -> Vectors:
    return np.asarray(likeness**2 + SHARED_SHIFT)


def nearest_chunks(store: Store, filters: Filters, vector: Vectors) -> list[ScoredChunk]:
    return store.rank(None, vector, SHORTLISTED, filters).vector


def shortlist_of(
    ranked: list[ScoredChunk],
    rankings: Rankings,
    mapped: list[ScoredChunk],
    likeness: Vectors,
    answered: Callable[[ScoredChunk], Answered],
) -> Shortlist:
    """Of those whose file or text some question tells of."""
    by_id = {each.chunk.id: each for each in (*mapped, *ranked[:SHORTLISTED]) if each.has_vector}
    fused, keyword, vector, moved = (scaled(each, floor=None) for each in (ranked, *rankings, mapped))
    pull = likeness**3 / (np.sum(likeness**3) + FEW_FILES_PRIOR)
    of_file: dict[str, float] = {}
    candidates, rows = [], []
    for candidate in by_id.values():
        chunk, (by_passage, by_file) = candidate.chunk, answered(candidate)
        if not (len(by_file) or len(by_passage)):
            continue
        if chunk.file not in of_file:
            of_file[chunk.file] = math.sqrt(pull[by_file].sum())
        signs = Signs(
            fused=fused.get(chunk.id, 0.0),
            keyword=keyword.get(chunk.id, 0.0),
            vector=vector.get(chunk.id, 0.0),
            length=math.log(max(1, chunk.tokens / FREE_TOKENS)),
            mapped=moved.get(chunk.id, 0.0),
            passage=math.sqrt(likeness[by_passage].sum()) if len(by_passage) else 0.0,
            file=of_file[chunk.file],
        )
        candidates.append(candidate)
        rows.append(signs)
    return Shortlist(candidates, np.array(rows, np.float32).reshape(-1, len(Signs._fields)))


def reordered(ranked: list[ScoredChunk], shortlist: Shortlist, weights: Vectors) -> list[ScoredChunk]:
    """Each place keeps its score, so that boosts weigh as much as they did."""
    best = [shortlist.candidates[at] for at in np.argsort(-(shortlist.signs @ weights), kind="stable")]
    order = list(_merged(ranked[:SHORTLISTED], deque(best)))
    placed = {each.chunk.id for each in order}
    order += [each for each in ranked[SHORTLISTED:] if each.chunk.id not in placed]
    scores = [each.score for each in ranked] + [0.0] * len(order)
    return [ScoredChunk(each.chunk, score, *each[2:]) for each, score in zip(order, scores, strict=False)]


def _merged(usual: list[ScoredChunk], best: deque[ScoredChunk]) -> Iterator[ScoredChunk]:
    """A chunk of which nothing was learnt has no more hits before it than it had, and no more text.

    Otherwise the files that were asked about would crowd out all others, and every new one.
    """
    known, places, room = {each.chunk.id for each in best}, 0, 0
    for candidate in usual:
        if candidate.chunk.id in known:
            places, room = places + 1, room + len(candidate.chunk.text)
            continue
        while places and len(best[0].chunk.text) <= room:
            places, room = places - 1, room - len(best[0].chunk.text)
            yield best.popleft()
        yield candidate
    yield from best


@dataclass(frozen=True)
class Tuning:
    model: str  # whose vectors these are
    asked: frozenset[str]  # each question's key
    memory: Memory
    shifts: Vectors  # what each question adds to a query's vector, by their kernel; no rows without a map
    weights: Vectors  # in the order of Signs

    def reorder(
        self, query: str, vector: Vectors, ranked: list[ScoredChunk], rankings: Rankings, nearest: Nearest
    ) -> list[ScoredChunk]:
        likeness = self.memory.likeness(query, vector)
        mapped = nearest(vector + kernel(likeness) @ self.shifts) if len(self.shifts) else []
        shortlist = shortlist_of(
            ranked, rankings, mapped, likeness, lambda each: self.memory.answered(each.chunk)
        )
        return reordered(ranked, shortlist, self.weights)

    def to_bytes(self) -> bytes:
        arrays = {each.name: getattr(self.memory, each.name) for each in fields(Memory) if each.init}
        own: dict[str, Any] = {
            "model": self.model,
            "asked": sorted(self.asked),
            "shifts": self.shifts,
            "weights": self.weights,
        }
        np.savez_compressed(file := BytesIO(), version=VERSION, **own, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        try:
            saved = np.load(BytesIO(stored), allow_pickle=False)
            if saved["version"] > VERSION:
                raise StoreError(
                    "A later Chunkwright tuned this store. Upgrade, or run: chunkwright tune --reset"
                )
            memory = Memory(*(saved[each.name] for each in fields(Memory) if each.init))
            asked = frozenset(saved["asked"].tolist())
            return cls(str(saved["model"]), asked, memory, saved["shifts"], saved["weights"])
        except (ValueError, KeyError, EOFError, BadZipFile) as error:
            raise StoreError("The store's tuning is damaged. Run: chunkwright tune --reset") from error


_loaded = lru_cache(maxsize=4)(Tuning.from_bytes)


def stored_tuning(store: Store, settings: StoreSettings | None) -> Tuning | None:
    """`settings` are the store's, just read. What was learnt with another model is of no use."""
    stored = store.tuning()
    tuning = None if stored is None else _loaded(stored)
    return tuning if tuning and settings and tuning.model == settings.model else None
