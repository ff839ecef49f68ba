"""Each term's BM25 score in the chunks that hold it, from FTS5's lists or from the chunks' own terms."""

import json
import math
from collections.abc import Iterator, Sequence
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunkwright.store.sqlite.filtering import integers, match_expression
from chunkwright.store.terms import FIELD_WEIGHTS

BM25 = f"-bm25(terms, {', '.join(map(str, FIELD_WEIGHTS))})"
K1, B, LEAST_IDF = 1.2, 0.75, 1e-6  # as in FTS5, which scores the phrases

HELD_PER_CHUNK, MIN_HELD = 100, 1_000_000  # postings, which take up to half as much memory as the vectors
HELD_PER_TERM = 50  # what an empty list costs
MAX_FREQUENCIES = 100_000

# One number for each occurrence, since that is read several times as fast as rows.
_WEIGHT_BITS = max(FIELD_WEIGHTS).bit_length()
_WEIGHT = "CASE col WHEN 'text' THEN {2} WHEN 'section' THEN {1} ELSE {0} END".format(*FIELD_WEIGHTS)
_OCCURRENCES = f"SELECT group_concat((doc << {_WEIGHT_BITS}) + {_WEIGHT}) FROM occurrences WHERE term = ?"
_OPEN_OCCURRENCES = (
    "CREATE VIRTUAL TABLE IF NOT EXISTS temp.occurrences USING fts5vocab(main, terms, instance)"
)

Places = NDArray[np.int32]  # in the index's `keys`


class Postings(NamedTuple):
    places: Places
    scores: NDArray[np.float32]

    def add_to(self, totals: NDArray[np.float64]) -> None:
        totals[self.places] += self.scores


class Frequency(NamedTuple):
    chunks: int = 0
    occurrences: int = 0


class PostingIndex:
    """Holds what it has read, since queries share their terms. A write makes it out of date."""

    def __init__(self, db: Connection) -> None:
        sql = "SELECT group_concat(key), group_concat(term_count) FROM chunks"
        keys, lengths = map(integers, db.execute(sql).fetchone())
        order = np.argsort(keys, kind="stable")
        self.keys = keys[order]
        self._damping = K1 * (1 - B + B * lengths[order] * len(keys) / max(1, lengths.sum()))
        self._frequencies: dict[str, Frequency] = {}
        self._held: dict[str, Postings] = {}  # the last to be used comes last
        self._room = max(MIN_HELD, HELD_PER_CHUNK * len(keys))

    def frequency(self, db: Connection, term: str) -> Frequency:
        if len(self._frequencies) > MAX_FREQUENCIES:
            self._frequencies = {}
        if term not in self._frequencies:
            row = db.execute("SELECT doc, cnt FROM vocabulary WHERE term = ?", [term]).fetchone()
            self._frequencies[term] = Frequency(*row or ())
        return self._frequencies[term]

    def ceiling(self, db: Connection, term: str) -> float:
        """No chunk scores as much for it."""
        holders = self.frequency(db, term).chunks
        return (K1 + 1) * max(LEAST_IDF, math.log((len(self.keys) - holders + 0.5) / (holders + 0.5)))

    def postings(self, db: Connection, phrase: str) -> Postings:
        if (found := self._held.pop(phrase, None)) is None:
            found = self._read_phrase(db, phrase) if " " in phrase else self._read_term(db, phrase)
            self._room -= HELD_PER_TERM + len(found.places)
        self._held[phrase] = found
        while self._room < 0:
            self._room += HELD_PER_TERM + len(self._held.pop(next(iter(self._held))).places)
        return found

    def postings_among(self, db: Connection, terms: Sequence[str], places: Places) -> Iterator[Postings]:
        """Each term's, in these chunks alone, which are read in place of its list."""
        sql = """SELECT CAST(title AS BLOB), CAST(section AS BLOB), CAST(text AS BLOB)
            FROM terms WHERE rowid IN (SELECT value FROM json_each(?)) ORDER BY rowid"""
        numbers = {term.encode(): number for number, term in enumerate(terms)}
        counts = np.zeros((len(places), len(terms)), np.int64)
        for row, fields in zip(
            counts, db.execute(sql, [json.dumps(self.keys[places].tolist())]), strict=True
        ):
            found = []
            for field, weight in zip(fields, FIELD_WEIGHTS, strict=True):
                found += list(map(numbers.__getitem__, filter(numbers.__contains__, field.split()))) * weight
            row[:] = np.bincount(found, minlength=len(terms))
        return (self._scored(db, term, places, column) for term, column in zip(terms, counts.T, strict=True))

    def _read_term(self, db: Connection, term: str) -> Postings:
        db.execute(_OPEN_OCCURRENCES)
        occurrences = np.sort(integers(db.execute(_OCCURRENCES, [term]).fetchone()[0]))
        keys = occurrences >> _WEIGHT_BITS
        firsts = np.flatnonzero(np.diff(keys, prepend=-1))
        counts = np.add.reduceat(occurrences - (keys << _WEIGHT_BITS), firsts)
        return self._scored(db, term, self._places(keys[firsts]), counts)

    def _read_phrase(self, db: Connection, phrase: str) -> Postings:
        sql = f"SELECT rowid, {BM25} FROM terms WHERE terms MATCH ?"
        found = np.fromiter(db.execute(sql, [match_expression([phrase])]), [("key", "i8"), ("score", "f4")])
        return Postings(self._places(found["key"]), found["score"].copy())

    def _scored(self, db: Connection, term: str, places: Places, counts: NDArray[np.int64]) -> Postings:
        scores = self.ceiling(db, term) * counts / (counts + self._damping[places])
        return Postings(places, scores.astype(np.float32))

    def _places(self, keys: NDArray[np.int64]) -> Places:
        return self.keys.searchsorted(keys).astype(np.int32)
