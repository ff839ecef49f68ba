"""A page's upright words, while those of its formulas are being merged."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from operator import attrgetter
from statistics import median
from typing import Literal, NamedTuple

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Bounded, Rect, hull

Kind = Literal["word", "sign", "operator", "fraction", "root", "fence"]


class Build(NamedTuple):
    """What a word stands for. Its own box is one line high, on the axis of the whole."""

    kind: Kind
    extent: Rect
    slack: float = 0.0  # in ems, by which it may be off its row's axis; 0 where it has a true baseline


def middle(item: Bounded) -> float:
    return (item.top + item.bottom) / 2


def on_axis(word: Word, axis: float, size: float) -> Word:
    return word._replace(top=axis - size / 2, bottom=axis + size / 2, size=size)


class Terms:
    def __init__(self, page: PageContent) -> None:
        self._page = page
        self._words = sorted((word for word in page.words if word.turns == 0), key=middle)
        self._builds: dict[Word, Build] = {}
        self.rules = page.rules

    def within(self, box: Bounded) -> list[Word]:
        """From the left, those that reach into the box with their middles level with it."""
        first, end = (
            bisect_left(self._words, box.top, key=middle),
            bisect_right(self._words, box.bottom, key=middle),
        )
        level = (word for word in self._words[first:end] if word.x1 >= box.x0 and word.x0 <= box.x1)
        return sorted(level, key=attrgetter("x0"))

    def __contains__(self, word: Word) -> bool:
        return word in self.within(word)

    def build(self, word: Word) -> Build:
        return self._builds.get(word) or Build("word", Rect(*word[:4]))

    def extent(self, word: Word) -> Rect:
        return self.build(word).extent

    def usual_size(self) -> float:
        return median(word.size for word in self._words) if self._words else 0.0

    def stacks(self) -> list[Word]:
        """Those that are more than words, and no part of a larger one."""
        return [word for word, build in self._builds.items() if build.kind != "word" and word in self]

    def merge(
        self, parts: Sequence[Word], whole: Word, kind: Kind, slack: float = 0.0, extent: Rect | None = None
    ) -> Word:
        if len(set(parts)) < len(parts) or not all(part in self for part in parts):
            return parts[0]  # where text collides, one word may seem to stand in two places
        self._builds[whole] = Build(kind, extent or hull([self.extent(part) for part in parts]), slack)
        for part in parts:
            del self._words[self._words.index(part, bisect_left(self._words, middle(part), key=middle))]
        insort(self._words, whole, key=middle)
        return whole

    def write(self) -> bool:
        """Whether anything was merged."""
        if self._builds:
            sideways = (word for word in self._page.words if word.turns)
            self._page.words[:] = sorted([*self._words, *sideways], key=attrgetter("order"))
        return bool(self._builds)
