"""Text that stands in the same place on nearby pages, and says the same but for a count of pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import inf
from operator import attrgetter
from typing import NamedTuple

from chunkwright.layout.furniture.edge_rows import EdgeRow
from chunkwright.layout.geometry import height
from chunkwright.layout.parts import PageLayout, PagePart

NEARBY = 6  # pages; a chapter's title repeats only within its chapter
SAME_PLACE = 4.0  # points
SHORT_DOCUMENT = 5  # pages; with odd and even headers, each may then have only one repeat
REPEATS_IN_BODY = 2  # a stock phrase of the body can open a few nearby pages by chance
STRAY_REACH = 1.5  # ems further in than the same words stand on other pages
_DIGITS = re.compile(r"\d+")

FEWEST_REPEATS = 2  # of a page number that stands far from the edge


class _Occurrence(NamedTuple):
    page: int
    depth: float
    part: PagePart
    extra_repeats_needed: int


class _Block(NamedTuple):
    at_top: bool
    size: float
    text: str


class BodyMargins(NamedTuple):
    """How near the top and the foot of its pages a document's running text comes."""

    top: float
    foot: float

    @classmethod
    def of(cls, pages: Sequence[PageLayout]) -> "BodyMargins":
        tops, feet = [], []
        for page in pages:
            if prose := [part for part in page.parts if _is_running_text(part) or part.table]:
                tops.append(min(part.top for part in prose))
                feet.append(page.height - max(part.bottom for part in prose))
        if len(tops) <= SHORT_DOCUMENT:
            return cls(inf, inf)
        usual = max(1, len(tops) // 8)  # a cover or a chart may stray further
        return cls(sorted(tops)[usual], sorted(feet)[usual])

    def is_in_body(self, row: EdgeRow) -> bool:
        return row.depth > (self.top if row.at_top else self.foot) + SAME_PLACE


def _is_running_text(part: PagePart) -> bool:
    return part.typography.lines > 2 and not part.typography.centred


class Repetition:
    def __init__(self, rows_by_page: Mapping[int, Sequence[EdgeRow]], margins: BodyMargins) -> None:
        seen: dict[tuple[bool, str], list[_Occurrence]] = defaultdict(list)
        at_edges = [
            (page, row, part) for page, rows in rows_by_page.items() for row in rows for part in row.parts
        ]
        for page, row, part in at_edges:
            depth = part.top if row.at_top else row.depth
            seen[row.at_top, wording(part.text)].append(
                _Occurrence(page, depth, part, REPEATS_IN_BODY * margins.is_in_body(row))
            )
        needed = 1 if len(rows_by_page) <= SHORT_DOCUMENT else 2
        self.parts = {
            occurrence.part
            for occurrences in seen.values()
            for at, occurrence in enumerate(occurrences)
            if _has_repeats(
                occurrence,
                occurrences[max(0, at - NEARBY) : at + NEARBY + 1],
                needed + occurrence.extra_repeats_needed,
            )
        }
        self.parts |= _strays(rows_by_page, self.parts)
        self._usual_places = {
            _place(row, part)
            for _, row, part in at_edges
            if part in self.parts and not margins.is_in_body(row)
        }

    def is_in_usual_place(self, row: EdgeRow, part: PagePart) -> bool:
        """Other pages have furniture just here, in just this type: a short chapter's title, say."""
        return _place(row, part) in self._usual_places


def wording(text: str) -> str:
    """But for its numbers."""
    return _DIGITS.sub("#", "".join(text.split()))


def _strays(rows_by_page: Mapping[int, Sequence[EdgeRow]], repeated: set[PagePart]) -> set[PagePart]:
    """On a page of another size or section, a header stands a little apart, or its lines fall apart."""
    blocks = [block for rows in rows_by_page.values() for block in _blocks(rows)]
    depths = {key: depth for key, depth, parts in blocks if repeated.issuperset(parts)}
    return {
        part
        for key, depth, parts in blocks
        if depth < depths.get(key, -inf) + STRAY_REACH * key.size
        for part in parts
    }


def _blocks(rows: Sequence[EdgeRow]) -> Iterator[tuple[_Block, float, list[PagePart]]]:
    """Each row, together with those between it and the edge."""
    for at_top, same_edge in groupby(rows, key=attrgetter("at_top")):
        parts: list[PagePart] = []
        for row in same_edge:
            parts = parts + row.parts if at_top else row.parts + parts
            yield _Block(at_top, row.size, "".join(p.text for p in parts).replace(" ", "")), row.depth, parts


def _place(row: EdgeRow, part: PagePart) -> tuple[bool, int, float, str]:
    return row.at_top, round(row.depth / 2), part.typography.size, part.typography.style.font


def _has_repeats(one: _Occurrence, others: list[_Occurrence], needed: int) -> bool:
    pages = set()
    for other in others:
        if (
            0 < abs(other.page - one.page) <= NEARBY
            and abs(other.depth - one.depth) <= SAME_PLACE
            and abs(other.part.typography.size - one.part.typography.size) < 1
            and counts_pages(one.part.text, other.part.text, other.page - one.page)
        ):
            pages.add(other.page)
            if len(pages) == needed:
                return True
    return False


def counts_pages(text: str, other: str, pages_on: int) -> bool:
    """A spread of two printed pages on one counts twice as fast."""
    pairs = zip(_DIGITS.findall(text), _DIGITS.findall(other), strict=False)
    return all(
        a == b or (len(a) + len(b) < 12 and int(b) - int(a) in (pages_on, 2 * pages_on)) for a, b in pairs
    )


def trailing_page_numbers(pages: Sequence[PageLayout]) -> set[PagePart]:
    """A number under all else on its page, in step and in line with those that end nearby pages.

    It may stand at any height, as it does where a web page or a typescript was printed.
    """
    numbers = {page.number: part for page in pages if (part := _last_number(page))}

    def is_repeat(page: int, other: int) -> bool:
        a, b = numbers[page], numbers.get(other)
        if b is None or other == page:
            return False
        in_line = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.x0 + a.x1 - b.x0 - b.x1) / 2) < SAME_PLACE
        return in_line and int(b.text) - int(a.text) == other - page

    return {
        part
        for page, part in numbers.items()
        if sum(is_repeat(page, other) for other in range(page - NEARBY, page + NEARBY + 1)) >= FEWEST_REPEATS
    }


def _last_number(page: PageLayout) -> PagePart | None:
    last = max(page.parts, key=lambda part: part.bottom, default=None)
    if last is None or not (last.kind == "paragraph" and last.text.isdecimal() and len(last.text) <= 4):
        return None
    clear = all(part is last or part.bottom < last.top + height(last) / 2 for part in page.parts)
    return last if clear else None
