"""A quote's parts, and where a text has them all."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from chunkwright.model.errors import UsageError
from chunkwright.search.locating.wording import ELLIPSIS, LETTER, Wording, first_misreading, narrowed, rough
from chunkwright.store.terms import term_string

LONGEST_QUOTE = 10_000  # characters
MOST_PARTS = 20
LONGEST_OMISSION = 1_000  # firm characters
MOST_DOTS = 7  # a Chinese ellipsis and a full stop; more are a leader, which leaves nothing out
SHORT_OMISSION = 4  # words or Han characters

_ELLIPSIS = re.compile(rf"(?:\[(?:{ELLIPSIS})\]|\((?:{ELLIPSIS})\)|{ELLIPSIS})")
_OUTER_DASH = re.compile(rf"^\s*(?:[-–]+\s+|—\s*)(?={LETTER})|(?<={LETTER})(?:\s+[-–]+|\s*—)\s*$")
_FINAL_STOP = re.compile(r"""[.,;:。、](?=[\s'"]*\Z)""")
_NEGATION = (
    r"(?:\b(?:not|no|never|neither|nor|none|cannot|without)\b|n't\b"
    r"|[不未非无無勿没沒][得能可应應会會予有再]?|禁止|严禁|嚴禁)"
)
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")

Extent = tuple[int, int]  # of firm characters


class QuotePart(NamedTuple):
    wording: Wording
    start: int  # in the quote


class Quote:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise UsageError(f"A quote is text, not {type(text).__name__}.")
        if len(text) > LONGEST_QUOTE:
            raise UsageError(f"A quote can have at most {LONGEST_QUOTE:,} characters, not {len(text):,}.")
        self.text, self.with_struck = text, "<del>" in text
        edges = [0, *(at for mark in _ellipses(text) for at in mark.span()), len(text)]
        # Whoever quotes half a sentence ends it as their own sentence needs.
        stop = _FINAL_STOP.search(narrowed(text), edges[-2])
        edges[-1], self._stop = (stop.start(), self.read(stop[0]).firm) if stop else (len(text), "")
        parts = (
            QuotePart(self.read(_undashed(text[a:b])), a)
            for a, b in zip(edges[::2], edges[1::2], strict=True)
        )
        self.parts = [part for part in parts if part.wording.firm]
        if not (self.parts and term_string(text)):
            raise UsageError("The quote is empty: it has no word or number.")
        if len(self.parts) > MOST_PARTS:
            raise UsageError(f"A quote can have at most {MOST_PARTS} parts between ellipses.")

    def read(self, text: str) -> Wording:
        return Wording(text, with_struck=self.with_struck)

    @cached_property
    def reach(self) -> int:
        """The most firm characters that it can run over."""
        return sum(len(part.wording.firm) for part in self.parts) + LONGEST_OMISSION * (len(self.parts) - 1)

    @cached_property
    def longest(self) -> QuotePart:
        return max(self.parts, key=lambda part: len(part.wording.firm))

    def may_be_in(self, text: str) -> bool:
        """By its longest part. Thousands of texts may be asked, so a quicker look rules out most."""
        part = self.longest.wording
        return rough(part.firm)[1:] in rough(text) and any(true_places(part, self.read(text)))

    def is_spelt_in(self, source: Wording) -> bool:
        return all(part.wording.firm[1:] in source.firm for part in self.parts)

    def matches(self, source: Wording) -> Iterator[list[Extent]]:
        """For each place, the extent of each part."""
        if not self.is_spelt_in(source):
            return
        # From the last part back, so that no place is tried twice.
        chains = [
            [(start, end + len(self._stop) * source.firm.startswith(self._stop, end))]
            for start, end in true_places(self.parts[-1].wording, source)
        ]
        for part in reversed(self.parts[:-1]):
            linked = (_linked(extent, chains, source) for extent in true_places(part.wording, source))
            chains = list(filter(None, linked))
        yield from sorted(chains, key=lambda chain: chain[-1][1] - chain[0][0])


def _ellipses(text: str) -> Iterator[re.Match[str]]:
    marks = _ELLIPSIS.finditer(narrowed(text))
    return (mark for mark in marks if mark[0].count(".") + 3 * len(re.findall("[…⋯]", mark[0])) <= MOST_DOTS)


def _undashed(part: str) -> str:
    """A dash between words is not firm, so neither is one that the quote begins or ends with."""
    return _OUTER_DASH.sub(lambda dash: " " * len(dash[0]), part)


def _linked(extent: Extent, chains: list[list[Extent]], source: Wording) -> list[Extent]:
    following = (chain for chain in chains if may_omit(source, extent[1], chain[0][0]))
    return next(([extent, *chain] for chain in following), [])


def places(part: Wording, source: Wording) -> Iterator[Extent]:
    """Where the source has its firm characters, the first in either case."""
    first, rest = part.firm[0], part.firm[1:]
    at = source.firm.find(rest, 1)
    while at > 0:
        if source.firm[at - 1].lower() == first.lower():
            yield at - 1, at + len(rest)
        at = source.firm.find(rest, at + 1)


def true_places(part: Wording, source: Wording) -> Iterator[Extent]:
    for extent in places(part, source):
        if source.whole(*extent) == extent and first_misreading(part, source, extent[0]) is None:
            yield extent


def may_omit(source: Wording, start: int, end: int) -> bool:
    """An ellipsis stands for no sign alone, nor for a denial of the words that follow it."""
    if not 0 <= end - start <= LONGEST_OMISSION:
        return False
    omitted = source.narrow[source.span(start - 1, start)[1] : source.starts[end]]
    if not (words := _WORD.findall(omitted)):
        return not re.search(r"[-+±<>≤≥≠]", source.firm[start:end])
    denial = _NEGATION if len(words) <= SHORT_OMISSION else rf"{_NEGATION}\s*$"
    return not re.search(denial, omitted, re.IGNORECASE)
