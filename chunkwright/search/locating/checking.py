"""The keyword index proposes chunks, and the text around each is compared with the quote."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from chunkwright.chunking.seams import Seams
from chunkwright.model.blocks import Box
from chunkwright.model.chunk import Chunk
from chunkwright.model.document import Document, Origin, decompressed
from chunkwright.model.han import CJK_LETTER_RANGE
from chunkwright.search.context import widen
from chunkwright.search.locating.boxes import excerpt_boxes
from chunkwright.search.locating.difference import COMPARED, departure, pieces
from chunkwright.search.locating.matching import Extent, Quote
from chunkwright.search.locating.place import Place, QuoteCheck
from chunkwright.search.locating.runs import Excerpt, Gap, TextRun, text_runs
from chunkwright.search.locating.wording import LETTER, Wording, narrowed
from chunkwright.store.codec import decoded
from chunkwright.store.protocol import MAX_HITS, Filters, ScoredChunk, Store
from chunkwright.store.terms import term_string

FIRST_HOLDERS = 10  # of the quote's words in their order; the rest are read only if none of these has it
LONGEST_PHRASE = 60  # terms; a server limits its clauses
LIKE_CHUNKS = 30  # for each looser search
WIDENED = 6  # of those, the most like the quote are read with their neighbours
END_TERMS = 5  # at each end of a quote; a chunk's boundary or a stray space seldom breaks both
NEAREST_TRIED = 4
WIDE_ROW_PARTS = 6
LEAST_LIKENESS = 1 / 3  # of the quote, for a passage to be called its nearest
_BROKEN_WORD = re.compile(
    rf"(?<={LETTER})(?:-\s+|\u00ad\s*)(?={LETTER})|(?<=[{CJK_LETTER_RANGE}])\s+(?=[{CJK_LETTER_RANGE}])"
)
_SENTENCE_END = re.compile(r"(?:[。！？!?]|\D\.)$")


class _Reading(NamedTuple):
    candidate: ScoredChunk
    run: TextRun
    wording: Wording

    def excerpts(self, extents: Sequence[Extent]) -> list[Excerpt]:
        return [each for extent in extents for each in self.run.excerpts(*self.wording.span(*extent))]


def locate(store: Store, text: str, filters: Filters) -> Place | None:
    return _Finder(store, Quote(text), filters).place()


def check_quote(store: Store, text: str, filters: Filters) -> QuoteCheck:
    finder = _Finder(store, Quote(text), filters)
    return QuoteCheck(place) if (place := finder.place()) else finder.nearest()


def _headed(chunk: Chunk) -> str:
    return "\n".join((*chunk.section, chunk.text))


class _Finder:
    def __init__(self, store: Store, quote: Quote, filters: Filters) -> None:
        self._store, self._quote, self._filters = store, quote, filters
        self._pieces = [piece for part in quote.parts for _, piece in pieces(part.wording.firm)]
        self._wordings: dict[str, Wording] = {}
        self._read: dict[str, list[_Reading]] = {}  # by the candidate's id
        self._document: tuple[str, Document | None] = ("", None)  # the last that was read, by revision

    def place(self) -> Place | None:
        for candidate in self._candidates():
            if candidate.chunk.id in self._read:
                continue
            readings = self._read[candidate.chunk.id] = []
            chunks = self._with_neighbours(candidate.chunk)
            is_likely = any(
                self._quote.is_spelt_in(each.wording) for each in self._readings(candidate, text_runs(chunks))
            )
            # Only then is the parsed document worth reading.
            runs = text_runs(chunks, self._gaps(chunks)) if is_likely else text_runs(chunks)
            for reading in self._readings(candidate, runs):
                readings.append(reading)
                for extents in self._quote.matches(reading.wording):
                    # Only the candidate is known to pass every filter.
                    if any(each.chunk is candidate.chunk for each in reading.excerpts(extents)):
                        return self._place(reading, extents)
        return None

    def nearest(self) -> QuoteCheck:
        """Among what `place` has read."""
        best = sorted(self._read.values(), key=lambda own: -self._likeness(own[0].wording))[:NEAREST_TRIED]
        tried = (each for own in best for each in own)
        found = [(gone, each) for each in tried if (gone := departure(self._quote, each.wording))]
        least = LEAST_LIKENESS * min(COMPARED, sum(len(part.wording.firm) for part in self._quote.parts))
        if not (found := [pair for pair in found if pair[0].likeness >= least]):
            return QuoteCheck()
        gone, reading = max(found, key=lambda pair: pair[0].likeness)
        return QuoteCheck(nearest=self._place(reading, [gone.extent]), difference=gone.difference)

    def _readings(self, candidate: ScoredChunk, runs: Iterable[TextRun]) -> Iterator[_Reading]:
        seen: set[str] = set()
        for run in (run for run in runs if run.text not in seen):
            seen.add(run.text)
            yield _Reading(candidate, run, wording := self._wording(run.text))
            if wording.without_notes:
                yield _Reading(candidate, run, wording.without_notes)

    def _gaps(self, chunks: Sequence[Chunk]) -> Gap:
        @cache
        def seams() -> Seams | None:
            document = self._parsed(chunks[0])
            return Seams(document, chunks, overlapping=False) if document else None

        def gap(before: Chunk, chunk: Chunk) -> str | None:
            if before.table or chunk.table or _SENTENCE_END.search(before.text[-2:]):
                return None
            return known.gap(before.text, chunk.text) if (known := seams()) else None

        return gap

    def _parsed(self, chunk: Chunk) -> Document | None:
        if self._document[0] != chunk.revision:
            packed = self._store.document(chunk.doc_id, chunk.revision)
            self._document = chunk.revision, decompressed(packed, Origin()) if packed else None
        return self._document[1]

    def _candidates(self) -> Iterator[ScoredChunk]:
        """Chunks that hold all its words in order, then one end of it, then any of them."""
        parts = [narrowed(part.wording.text) for part in self._quote.parts]
        mended = [_BROKEN_WORD.sub("", part) for part in parts]
        words = " ".join(dict.fromkeys([*mended, *parts])).replace('"', " ")
        terms = term_string(mended[self._quote.parts.index(self._quote.longest)]).split()
        whole = terms[:LONGEST_PHRASE]
        holders = self._ranked(words, FIRST_HOLDERS, whole)
        yield from self._most_alike(holders)
        for phrase in dict.fromkeys([(), tuple(terms[:END_TERMS]), tuple(terms[-END_TERMS:])]):
            yield from self._most_alike(self._ranked(words, LIKE_CHUNKS, phrase))
        if len(holders) == FIRST_HOLDERS:
            holders = self._ranked(words, MAX_HITS, whole)
            yield from islice(
                (each for each in holders if self._quote.may_be_in(_headed(each.chunk))), LIKE_CHUNKS
            )

    def _ranked(self, words: str, count: int, phrase: Sequence[str]) -> list[ScoredChunk]:
        phrases = (*self._filters.phrases, " ".join(phrase)) if phrase else self._filters.phrases
        return self._store.rank(words, None, count, replace(self._filters, phrases=phrases)).keyword

    def _most_alike(self, candidates: list[ScoredChunk]) -> list[ScoredChunk]:
        def merit(candidate: ScoredChunk) -> tuple[bool, int]:
            whole = self._wording(_headed(candidate.chunk))
            return any(self._quote.matches(whole)), self._likeness(whole)

        return sorted(candidates, key=merit, reverse=True)[:WIDENED]

    def _likeness(self, wording: Wording) -> int:
        return sum(piece in wording.firm for piece in self._pieces)

    def _wording(self, text: str) -> Wording:
        if text not in self._wordings:
            self._wordings[text] = self._quote.read(text)
        return self._wordings[text]

    def _with_neighbours(self, chunk: Chunk) -> list[Chunk]:
        """As many on each side as the quote could reach."""

        def belongs(other: Chunk) -> bool:
            is_allowed = other.kind in (self._filters.kinds or [other.kind]) and other.meta == chunk.meta
            return is_allowed and (other.kind == "comment") == (chunk.kind == "comment")

        count = 2 + self._quote.reach // len(chunk.text or " ")
        while True:
            at = (chunks := widen(self._store, chunk, neighbours=count)).index(chunk)
            sides = [list(takewhile(belongs, side)) for side in (chunks[:at][::-1], chunks[at + 1 :])]
            before, after = (self._reached(side, chunk) for side in sides)
            if max(len(before), len(after)) < count:
                return [*before[::-1], chunk, *after]
            count *= 4

    def _reached(self, side: list[Chunk], chunk: Chunk) -> list[Chunk]:
        """Half of a chunk may be overlap or markup, and a wide row goes on in several parts of its table."""
        left = 2 * self._quote.reach
        for count, other in enumerate(side, 1):
            left -= len(other.text) // (
                WIDE_ROW_PARTS if other.table_id and other.table_id == chunk.table_id else 1
            )
            if left < 0:
                return side[:count]
        return side

    def _place(self, reading: _Reading, extents: Sequence[Extent]) -> Place:
        excerpts, chunk = reading.excerpts(extents), reading.candidate.chunk
        chunks = tuple({each.chunk.id: decoded(each.chunk) for each in excerpts}.values())
        document = self._parsed(chunk) if any(each.boxes for each in chunks) else None
        boxes: list[Box] = []
        for each in excerpts:
            boxes += excerpt_boxes(each, document) if document and each.chunk.boxes else each.chunk.boxes
        pages = {box.page for box in boxes} or {page for each in chunks for page in each.pages}
        text = reading.wording.excerpt(extents[0][0], extents[-1][1])
        return Place(text, chunks, tuple(sorted(pages)), tuple(dict.fromkeys(boxes)), reading.candidate.stale)
