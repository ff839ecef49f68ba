"""Learns a `Tuning` from labelled questions, and measures each of its parts on questions that it left out.

The map is a kernel ridge regression: a query's vector moves as those of similar questions should have,
towards their answers and away from what they found instead. Its closed form tells how each question would
have fared without its own label, so one fit does for the whole cross-validation.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from chunkwright.evaluation.answers import Answer
from chunkwright.evaluation.question import Question
from chunkwright.evaluation.recall import HITS, recall
from chunkwright.evaluation.running import Progress, retrieved
from chunkwright.model.cancelling import checkpoint
from chunkwright.search.copies import collapsed
from chunkwright.search.memory import Answered, Memory
from chunkwright.search.tuning import SHORTLISTED, Nearest, Shortlist, Signs, kernel, reordered, shortlist_of
from chunkwright.store.protocol import Rankings, ScoredChunk, Vectors

STEP = 3.0  # how far a vector moves, as a multiple of its error
RIDGE = 0.4
SHARPNESS = 5.0  # in the softmax over what a question found, from its best hit to its last
FOLDS = 10  # for the weights
WEIGHT_DECAY = 0.1
BREVITY = 0.25  # the fit asks only which passage is right, but a long one also leaves less room for others

_WEIGHTS = ("fused", "keyword", "vector", "length")
PARTS = {
    "weights": _WEIGHTS,
    "weights and memory": (*_WEIGHTS, "passage", "file"),
    "weights and map": (*_WEIGHTS, "mapped"),
    "weights, memory and map": Signs._fields,
}


class Example(NamedTuple):
    """A question, and how the store answers it untuned."""

    question: Question
    vector: Vectors
    ranked: list[ScoredChunk]
    rankings: Rankings
    found: Vectors  # the weighted mean of the vectors that it found
    nearest: Nearest
    answers: Sequence[Answer] = ()


class FittedWeights(NamedTuple):
    weights: Vectors
    recalls: list[float]  # of each question, by weights that were fitted without it


class Learnt(NamedTuple):
    memory: Memory
    shifts: Vectors
    untuned: list[float]
    fits: dict[str, FittedWeights]  # by the keys of PARTS


def weighted_mean(vectors: Vectors, query: Vectors) -> Vectors:
    """The scale comes from the scores themselves, since models spread theirs differently."""
    scores = vectors @ query
    return _softmax(SHARPNESS * scores / max(np.ptp(scores), 1e-6)) @ vectors


def learn(examples: Sequence[Example], progress: Progress) -> Learnt:
    queries, vectors = [each.question.query for each in examples], np.stack([e.vector for e in examples])
    memory = Memory.of(queries, vectors, [[chunk for chunk, _ in each.answers] for each in examples])
    likeness = np.stack(list(map(memory.likeness, queries, vectors)))
    errors = STEP * np.stack([np.mean([v for _, v in each.answers], 0) - each.found for each in examples])
    shifts, predicted = fit_map(likeness, errors)
    left_out = vectors + predicted
    np.fill_diagonal(likeness, 0)

    shortlists = []
    for number, _ in enumerate(progress([example.question for example in examples], "tuned")):
        checkpoint()
        example, answered = examples[number], partial(_answered_without, memory, number)
        mapped = example.nearest(left_out[number])
        shortlists.append(
            [
                shortlist_of(example.ranked, example.rankings, each, likeness[number], answered)
                for each in ([], mapped)
            ]
        )
    fits = {
        name: _cross_validated(examples, [both["mapped" in signs] for both in shortlists], signs)
        for name, signs in PARTS.items()
    }
    return Learnt(memory, shifts, [_recall(each.question, each.ranked) for each in examples], fits)


def fit_map(likeness: Vectors, errors: Vectors) -> tuple[Vectors, Vectors]:
    """The map's shifts, and the error that it predicts for each question when fitted on the others alone."""
    inverse = np.linalg.inv(kernel(likeness).astype(np.float64) + RIDGE * np.eye(len(errors)))
    shifts = inverse @ errors
    return shifts.astype(np.float32), (errors - shifts / np.diag(inverse)[:, None]).astype(np.float32)


def _answered_without(memory: Memory, number: int, candidate: ScoredChunk) -> Answered:
    return Answered(*(numbers[numbers != number] for numbers in memory.answered(candidate.chunk)))


def _cross_validated(
    examples: Sequence[Example], shortlists: Sequence[Shortlist], used: Sequence[str]
) -> FittedWeights:
    is_used = np.isin(Signs._fields, used)
    signs = np.zeros((len(shortlists), 2 * SHORTLISTED, len(used)))
    targets, is_absent = np.zeros(signs.shape[:2]), np.ones(signs.shape[:2], bool)
    for row, (example, shortlist) in enumerate(zip(examples, shortlists, strict=True)):
        right, size = {chunk.id for chunk, _ in example.answers}, len(shortlist.candidates)
        signs[row, :size], is_absent[row, :size] = shortlist.signs[:, is_used], False
        targets[row, :size] = [(each.chunk.id in right) / len(right) for each in shortlist.candidates]

    # Leaving a question out makes its answer look less asked for, which a negative weight would exploit.
    bounds = [(None if name in _WEIGHTS else 0, None) for name in Signs._fields if name in used]

    def fitted(rows: np.ndarray) -> Vectors:
        rows = rows & targets.any(axis=1)
        weights = np.zeros(len(Signs._fields), np.float32)
        weights[is_used] = _softmax_regression(signs[rows], targets[rows], is_absent[rows], bounds)
        weights[Signs._fields.index("length")] -= BREVITY
        return weights

    folds = np.arange(len(examples)) % FOLDS
    without = [fitted(folds != fold) for fold in range(FOLDS)]
    recalls = [
        _recall(example.question, reordered(example.ranked, shortlist, without[fold]))
        for example, shortlist, fold in zip(examples, shortlists, folds, strict=True)
    ]
    return FittedWeights(fitted(folds >= 0), recalls)


def _softmax_regression(
    signs: np.ndarray, targets: np.ndarray, is_absent: np.ndarray, bounds: object
) -> np.ndarray:
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = _softmax(np.where(is_absent, -np.inf, signs @ weights))
        surprise = -np.sum(targets * np.log(np.maximum(chances, 1e-30)))
        slope = np.tensordot(chances * targets.sum(axis=1, keepdims=True) - targets, signs)
        return surprise + WEIGHT_DECAY / 2 * weights @ weights, slope + WEIGHT_DECAY * weights

    return np.asarray(minimize(loss, np.zeros(signs.shape[2]), jac=True, bounds=bounds).x)


def _softmax(scores: np.ndarray) -> Vectors:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def _recall(question: Question, ranked: list[ScoredChunk]) -> float:
    passages = collapsed(ranked[: 2 * SHORTLISTED])[:HITS]
    return recall(
        question, [retrieved(first.chunk, [each.chunk for each in rest]) for first, *rest in passages]
    )
