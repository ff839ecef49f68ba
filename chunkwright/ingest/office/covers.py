"""Which words lie under an opaque shape, judged over several estimates of one layout."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from chunkwright.ingest.office.package import Element
from chunkwright.ingest.office.typesetting import SetLine, TextWord
from chunkwright.layout.geometry import Rect, height, width
from chunkwright.model.blocks import UnreadPage

_LOWEST_BAR, _TALLEST_BAR = 7, 48  # points: from half a line to three
_THINNEST = 0.35  # of an em. Letters can be read through a thinner stroke.
_TOUCH = 0.6  # of an em, or of a narrower word
_PLACES_NAMED = 3
_MIDDLE = attrgetter("middle")


class OpaqueShape(NamedTuple):
    area: Rect
    depth: int  # it hides the lines of a lesser one
    is_bar: bool  # low and wordless, and so of no use but to hide something
    spares_body: bool = False  # the text of depth 0 flows round it


class LayoutEstimate:
    """One way in which the text may fall. Those of one layout list the same covers."""

    def __init__(self, lines: Iterable[SetLine], covers: Sequence[OpaqueShape]):
        self.lines, self.covers = sorted(lines, key=_MIDDLE), covers

    def between(self, top: float, bottom: float) -> list[SetLine]:
        return self.lines[
            bisect_left(self.lines, top, key=_MIDDLE) : bisect_right(self.lines, bottom, key=_MIDDLE)
        ]

    def under(self, cover: OpaqueShape, *span: float) -> Iterator[tuple[SetLine, list[TextWord]]]:
        """With a `span`, as if it reached from that top to that bottom."""
        x0, top, x1, bottom = cover.area
        centre, near = (top + bottom) / 2, _TALLEST_BAR * cover.is_bar
        start, end = span or (top, bottom)
        for line in self.between(start - near, end + near):
            if not start <= line.middle <= end and not _is_aimed_at(line, centre, bottom - top):
                continue
            if line.depth < cover.depth and (line.depth or not cover.spares_body):
                words = [
                    word
                    for word, left, right in line.words
                    if min(right, x1) - max(left, x0) >= _TOUCH * min(word.size, right - left)
                    and word.says_something
                    and bottom - top >= _THINNEST * word.size
                ]
                if words:
                    yield line, words


class Covered(NamedTuple):
    words: set[TextWord]
    doubtful: set[TextWord]  # those of them that may show

    def pieces(self) -> Iterator[tuple[Element, list[tuple[str, bool]], bool]]:
        """Each text element, its stretches with whether they are covered, and whether that is in doubt."""
        places: dict[Element, set[int]] = defaultdict(set)
        for word in self.words:
            places[word.source].update(range(word.start, word.start + len(word.text)))
        doubted = {word.source for word in self.doubtful}
        for source, own in places.items():
            signs = groupby(((sign, at in own) for at, sign in enumerate(source.text or "")), lambda s: s[1])
            yield source, [("".join(s[0] for s in run), gone) for gone, run in signs], source in doubted


def _is_aimed_at(line: SetLine, centre: float, thickness: float) -> bool:
    """A bar as tall as the letters, which the estimate puts in the spacing of their line."""
    return line.top <= centre < line.bottom and any(thickness >= word.size for word, _, _ in line.words)


def is_bar(shape: Element, area: Rect) -> bool:
    has_content = any(
        (own.text or "").strip() or own.attrib for own in shape.iter("{*}t", "{*}blip", "{*}imagedata")
    )
    return _LOWEST_BAR <= height(area) <= min(_TALLEST_BAR, width(area) / 1.5) and not has_content


def covered_words(estimates: Sequence[LayoutEstimate]) -> Covered:
    """Whole lines, under any estimate and between them. The first estimate is the likeliest.

    A picture or a text box is often set close to the text, so it must hide some under the likeliest.
    """
    likeliest = estimates[0]
    middles = {word: line.middle for line in likeliest.lines for word, _, _ in line.words}
    taken: set[TextWord] = set()
    hidden: list[set[TextWord]] = [set() for _ in estimates]
    for at, cover in enumerate(likeliest.covers):
        found = [list(estimate.under(estimate.covers[at])) for estimate in estimates]
        if not found[0] and not cover.is_bar:
            continue
        for own, lines in zip(hidden, found, strict=True):
            own.update(word for _, words in lines for word in words)
        lines = [line for own in found for line in own]
        if reach := [middles[word] for _, words in lines for word in words if word in middles]:
            lines += likeliest.under(cover, min(reach), max(reach))
        taken.update(word for line, _ in lines for word, _, _ in line.words)
    return Covered(taken, {word for word in taken - set.intersection(*hidden) if word.says_something})


def named(places: Sequence[str]) -> str:
    more = f" and {len(places) - _PLACES_NAMED} more" if len(places) > _PLACES_NAMED else ""
    return ", ".join(places[:_PLACES_NAMED]) + more


def doubt_notice(places: Iterable[str]) -> list[UnreadPage]:
    if not (own := list(dict.fromkeys(places))):
        return []
    advice = "move the shape, or export the file as PDF, where only the covered words are left out"
    return [UnreadPage(0, f"lines that a shape or picture may cover are left out ({named(own)}): {advice}")]
