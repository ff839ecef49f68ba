"""The questions that a store was tuned on, and the passages and files that answered them.

Words, passages and files are kept as hashes, so nothing of a removed document can be read here.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from chunkwright.embedding.protocol import unit_rows
from chunkwright.model.chunk import Chunk
from chunkwright.store.protocol import Vectors
from chunkwright.store.terms import term_string

Numbers = NDArray[np.int64]

WORDS_SHARE = 0.4  # of two questions' likeness; the rest is their vectors'
SHORTEST_CLAUSE = 12  # bytes: a shorter one, such as a list's label, stands in many passages
SAME_PASSAGE = 0.5  # of the clauses of the shorter one, which allows for another cutting
MAX_REMEMBERED = 200_000
_CLAUSE_END = re.compile(r"[,.;:!?|，。；：！？\n]")
_NONE: Numbers = np.zeros(0, np.int64)


def _hashes(texts: Iterable[str], shortest: int = 0) -> set[int]:
    return {crc32(each) for text in texts if len(each := text.encode("utf-8", "replace")) >= shortest}


def _clauses(chunk: Chunk) -> set[int]:
    text = chunk.text.replace(" ", "")
    return _hashes(_CLAUSE_END.split(text), SHORTEST_CLAUSE) or _hashes([text])


def _words(query: str) -> set[int]:
    return _hashes(term_string(query).split())


def _pairs(keys_by_row: Sequence[Collection[int]]) -> Numbers:
    """Each key beside each row that has it."""
    return np.array([(key, row) for row, keys in enumerate(keys_by_row) for key in keys], np.int64)


def _rows_by_key(pairs: Numbers) -> dict[int, Numbers]:
    ordered = pairs.reshape(-1, 2)[np.argsort(pairs.reshape(-1, 2)[:, 0], kind="stable")]
    keys, starts = np.unique(ordered[:, 0], return_index=True)
    return dict(zip(keys.tolist(), np.split(ordered[:, 1], starts)[1:], strict=True))


class Answered(NamedTuple):
    """The numbers of the questions that a chunk answered, and of those that its file did."""

    by_passage: Numbers
    by_file: Numbers


@dataclass(frozen=True)
class Memory:
    vectors: Vectors  # a row for each question
    words: Numbers  # each beside its question's number
    files: Numbers  # likewise
    clauses: Numbers  # each beside its passage's number
    askers: Numbers  # the question of each passage
    _met: dict[tuple[str, str], Answered] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(cls, queries: Sequence[str], vectors: Vectors, answers: Sequence[Sequence[Chunk]]) -> Self:
        return cls(
            vectors,
            _pairs(list(map(_words, queries))),
            _pairs([_hashes(chunk.file for chunk in chunks) for chunks in answers]),
            _pairs(list(map(_clauses, chain(*answers)))),
            np.repeat(np.arange(len(answers)), list(map(len, answers))),
        )

    def likeness(self, query: str, vector: Vectors) -> Vectors:
        """From 0 to 1, to each question."""
        centre, directions = self._centred
        by_word, rarity, lengths = self._vocabulary
        words = _words(query)
        known = [word for word in words if word in by_word]
        counts = [len(by_word[word]) for word in known]
        weights = rarity(np.array(counts + [0] * (len(words) - len(known))))
        rows = np.concatenate([_NONE, *map(by_word.__getitem__, known)])
        shared = np.bincount(rows, np.repeat(weights[: len(known)], counts), len(directions))
        by_words = shared / (lengths * np.sqrt(weights.sum() or 1))
        by_meaning = directions @ unit_rows((vector - centre)[None])[0]
        return np.asarray(np.maximum(0, WORDS_SHARE * by_words + (1 - WORDS_SHARE) * by_meaning), np.float32)

    def answered(self, chunk: Chunk) -> Answered:
        if (known := self._met.get(key := (chunk.id, chunk.file))) is None:
            by_file, by_clause, sizes = self._passages
            clauses, [file] = _clauses(chunk), _hashes([chunk.file])
            shared = Counter([at for each in by_clause.keys() & clauses for at in by_clause[each].tolist()])
            same = [
                at for at, count in shared.items() if count >= SAME_PASSAGE * min(sizes[at], len(clauses))
            ]
            by_passage = np.array(sorted(set(self.askers[same].tolist()))) if same else _NONE
            if len(self._met) >= MAX_REMEMBERED:
                self._met.clear()
            known = self._met[key] = Answered(by_passage, by_file.get(file, _NONE))
        return known

    @cached_property
    def _centred(self) -> tuple[Vectors, Vectors]:
        """What all the questions share, such as being questions, says nothing of any two."""
        centre = self.vectors.mean(axis=0)
        return centre, unit_rows(self.vectors - centre)

    @cached_property
    def _vocabulary(self) -> tuple[dict[int, Numbers], Callable[[Numbers], Vectors], Vectors]:
        count, by_word = len(self.vectors), _rows_by_key(self.words)

        def rarity(holders: Numbers) -> Vectors:
            return np.asarray(np.log((count + 1) / np.maximum(holders, 1)) ** 2, np.float32)

        weights = rarity(np.array([len(by_word[word]) for word in self.words[:, 0].tolist()]))
        squares = np.bincount(self.words[:, 1], weights, count)
        return by_word, rarity, np.sqrt(np.maximum(squares, 1e-9)).astype(np.float32)

    @cached_property
    def _passages(self) -> tuple[dict[int, Numbers], dict[int, Numbers], list[int]]:
        return _rows_by_key(self.files), _rows_by_key(self.clauses), np.bincount(self.clauses[:, 1]).tolist()
