"""Tunes a store on labelled questions, and keeps the result only if it clearly helps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from chunkwright.embedding.names import Model
from chunkwright.evaluation.answers import find_answers
from chunkwright.evaluation.intervals import Estimate, estimate
from chunkwright.evaluation.learning import PARTS, Example, learn, weighted_mean
from chunkwright.evaluation.question import Question
from chunkwright.evaluation.recall import HITS
from chunkwright.evaluation.running import Progress
from chunkwright.model.cancelling import checkpoint
from chunkwright.model.chunk import Chunk
from chunkwright.model.errors import StoreError, UsageError
from chunkwright.model.ranking import Ranking
from chunkwright.search.fusion import keyword_weight_of
from chunkwright.search.query import QueryEmbedder
from chunkwright.search.ranker import Ranker
from chunkwright.search.request import SearchRequest
from chunkwright.search.tuning import Tuning, nearest_chunks
from chunkwright.store.codec import decoded
from chunkwright.store.protocol import Filters, Rankings, ScoredChunk, Store, Vectors
from chunkwright.sync.vectors import store_embedder, vectors_of

MOST_QUESTIONS = 5_000  # the fit's memory grows with their square


@dataclass(frozen=True, slots=True)
class Tuned:
    """Each gain is in recall, on questions that were left out of the fit."""

    NEEDED: ClassVar[int] = 50  # questions; with fewer, no real gain could be told from luck

    questions: int  # that were learnt from
    unmatched: tuple[str | int | float, ...]  # the ids of those whose evidence is in no embedded chunk
    untuned: float | None  # their recall; None where they were too few to measure
    gains: dict[str, Estimate]  # by the parts that were tried together
    kept: str | None  # which of those the store now has

    @property
    def note(self) -> str:
        if self.kept:
            return f"The store is tuned on {self.questions:,} questions, with {self.kept}."
        if self.gains:
            return "No gain is clear of luck, so nothing was changed. More questions may show one."
        return f"Tuning needs {self.NEEDED} different questions, not {self.questions}. Nothing was changed."

    def to_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("questions", "unmatched", "untuned", "kept", "note")}
        return plain | {"gains": {name: gain._asdict() for name, gain in self.gains.items()}}


def tune(
    store: Store, questions: Sequence[Question], model: Model | None, ranking: Ranking, progress: Progress
) -> Tuned:
    """`model` is the one that the user named."""
    if (settings := store.settings()) is None or settings.dimensions is None:
        raise UsageError("This store has no vectors, so it cannot be tuned. Ingest with vectors first.")
    if len(questions := _different(questions)) > MOST_QUESTIONS:
        raise UsageError(f"Tuning takes at most {MOST_QUESTIONS:,} questions, not {len(questions):,}.")
    if len(questions) < Tuned.NEEDED:
        return Tuned(len(questions), (), None, {}, None)

    embed_query = store_embedder(store, settings, model).embed_query
    tried = list(_tried(store, progress(questions, "untuned"), embed_query, keyword_weight_of(ranking)))
    ranked = [[each.chunk.id for each in example.ranked] for example in tried]
    answers = find_answers(store, questions, np.stack([example.vector for example in tried]), ranked)
    examples = [each._replace(answers=found) for each, found in zip(tried, answers, strict=True) if found]
    unmatched = tuple(question.id for question, found in zip(questions, answers, strict=True) if not found)
    if len(examples) < Tuned.NEEDED:
        return Tuned(len(examples), unmatched, None, {}, None)

    learnt = learn(examples, progress)
    gains = {
        name: estimate(list(np.subtract(fit.recalls, learnt.untuned)), 0) for name, fit in learnt.fits.items()
    }
    kept = max(
        (name for name in gains if gains[name].low > 0), key=lambda name: gains[name].mean, default=None
    )
    report = Tuned(len(examples), unmatched, float(np.mean(learnt.untuned)), gains, kept)
    if kept is None:
        return report
    if (latest := store.settings()) is None or latest.model != settings.model:
        raise StoreError("The store changed its model meanwhile. Tune it again.")
    asked = frozenset(example.question.key for example in examples)
    shifts = learnt.shifts if "mapped" in PARTS[kept] else learnt.shifts[:0]
    store.set_tuning(
        Tuning(settings.model, asked, learnt.memory, shifts, learnt.fits[kept].weights).to_bytes()
    )
    return report


def _different(questions: Sequence[Question]) -> list[Question]:
    """A question that is asked twice would teach its twin the answer, and so inflate the gain."""
    by_key: dict[str, Question] = {}
    for question in questions:
        first = by_key.setdefault(question.key, question)
        by_key[first.key] = replace(first, relevant=tuple(dict.fromkeys(first.relevant + question.relevant)))
    return list(by_key.values())


def _tried(
    store: Store,
    questions: Iterable[Question],
    embed_query: QueryEmbedder,
    keyword_weight: float,
) -> Iterator[Example]:
    chunks: dict[str, Chunk] = {}  # so that each is held once, however many questions find it
    vectors: dict[str, Vectors] = {}

    def shared(ranking: list[ScoredChunk]) -> list[ScoredChunk]:
        chunks.update((each.chunk.id, decoded(each.chunk)) for each in ranking if each.chunk.id not in chunks)
        return [each._replace(chunk=chunks[each.chunk.id]) for each in ranking]

    def nearest(filters: Filters, vector: Vectors) -> list[ScoredChunk]:
        return shared(nearest_chunks(store, filters, vector))

    for question in questions:
        checkpoint()
        filters, vector = Filters(files=question.within), embed_query(question.query)
        request = SearchRequest(query=question.query, filters=filters, boosts=(), k=HITS)
        ranked, rankings, _ = Ranker(store, request, vector, None, keyword_weight).untuned(filters)
        rankings = Rankings(*map(shared, rankings))
        vectors |= vectors_of(store, [each.chunk for each in rankings.vector if each.chunk.id not in vectors])
        near = [vectors[each.chunk.id] for each in rankings.vector if each.chunk.id in vectors]
        found = weighted_mean(np.stack(near or [vector]), vector)
        yield Example(question, vector, shared(ranked), rankings, found, partial(nearest, filters))
