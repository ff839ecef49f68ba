"""Text that stands in the same place on nearby pages, and says the same but for a count of pages."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from chunkwright.layout.furniture.rows import Row
from chunkwright.layout.parts import PageLayout, PagePart

NEARBY = 6  # pages; a chapter's title repeats only within its chapter
SAME_PLACE = 4.0  # points
SHORT_DOCUMENT = 5  # pages; with odd and even headers, each may then have only one twin
TWINS_IN_FRAME = 2  # a stock phrase of the body can open a few nearby pages by chance
_DIGITS = re.compile(r"\d+")


class _Sighting(NamedTuple):
    page: int
    depth: float
    part: PagePart
    doubt: int  # the further twins that it needs


class Frame(NamedTuple):
    """How near the top and the foot of its pages a document's running text comes."""

    top: float
    foot: float

    @classmethod
    def of(cls, pages: Sequence[PageLayout]) -> "Frame":
        tops, feet = [], []
        for page in pages:
            if prose := [part for part in page.parts if part.typography.lines > 2 or part.table]:
                tops.append(min(part.top for part in prose))
                feet.append(page.height - max(part.bottom for part in prose))
        if len(tops) <= SHORT_DOCUMENT:
            return cls(inf, inf)
        usual = max(1, len(tops) // 8)  # a cover or a chart may stray further
        return cls(sorted(tops)[usual], sorted(feet)[usual])

    def holds(self, row: Row) -> bool:
        return row.depth > (self.top if row.at_top else self.foot) + SAME_PLACE


class Repetition:
    def __init__(self, rows_by_page: Mapping[int, Sequence[Row]], frame: Frame) -> None:
        seen: dict[tuple[bool, str], list[_Sighting]] = defaultdict(list)
        placed = [
            (page, row, part) for page, rows in rows_by_page.items() for row in rows for part in row.parts
        ]
        for page, row, part in placed:
            wording = _DIGITS.sub("#", "".join(part.text.split()))
            depth = part.top if row.at_top else row.depth
            seen[row.at_top, wording].append(_Sighting(page, depth, part, TWINS_IN_FRAME * frame.holds(row)))
        needed = 1 if len(rows_by_page) <= SHORT_DOCUMENT else 2
        self.parts = {
            sighting.part
            for sightings in seen.values()
            for at, sighting in enumerate(sightings)
            if _has_twins(sighting, sightings[max(0, at - NEARBY) : at + NEARBY + 1], needed + sighting.doubt)
        }
        self._slots = {
            _slot(row, part) for _, row, part in placed if part in self.parts and not frame.holds(row)
        }

    def is_in_slot(self, row: Row, part: PagePart) -> bool:
        """Other pages have furniture just here, in just this type: a short chapter's title, say."""
        return _slot(row, part) in self._slots


def _slot(row: Row, part: PagePart) -> tuple[bool, int, float, str]:
    return row.at_top, round(row.depth / 2), part.typography.size, part.typography.style.font


def _has_twins(one: _Sighting, others: list[_Sighting], needed: int) -> bool:
    pages = set()
    for other in others:
        if (
            0 < abs(other.page - one.page) <= NEARBY
            and abs(other.depth - one.depth) <= SAME_PLACE
            and abs(other.part.typography.size - one.part.typography.size) < 1
            and _counts_pages(one.part.text, other.part.text, other.page - one.page)
        ):
            pages.add(other.page)
            if len(pages) == needed:
                return True
    return False


def _counts_pages(text: str, other: str, pages_on: int) -> bool:
    """A spread of two printed pages on one counts twice as fast."""
    pairs = zip(_DIGITS.findall(text), _DIGITS.findall(other), strict=False)
    return all(
        a == b or (len(a) + len(b) < 12 and int(b) - int(a) in (pages_on, 2 * pages_on)) for a, b in pairs
    )
