"""Newspaper columns, which lie side by side on the page and one under another on our scroll."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chunkwright.ingest.docx.floats import WordDrawing
from chunkwright.ingest.docx.measures import PageSetup
from chunkwright.layout.geometry import height

GAP = 2000  # points at each known break: more than a page
_EMPTY = 9  # less than a line


class Column(NamedTuple):
    start: float
    page_top: float  # where the body of its page would begin
    number: int  # on that page


def columns_of(
    page: PageSetup, start: float, used: float, breaks: Sequence[tuple[float, bool]], is_balanced: bool
) -> list[Column]:
    """Of a section that begins where some of a page is `used`. A break says whether it ends its page."""
    columns, number, first = [], 0, Column(start, start - used, 0)
    for stop, ends_page in breaks:
        while stop - start > _EMPTY:
            columns.append(Column(start, start - used, number))
            room = height(page.body) - used
            if is_balanced and stop == breaks[-1][0]:
                room = min(room, max((stop - start) / (page.columns - number), _EMPTY))
            start, number = start + room, (number + 1) % page.columns
            used = used if number else 0
        start = stop + GAP
        number, used = (0, 0) if ends_page else (number, used)
    return columns or [first]


def shifts(
    page: PageSetup, columns: list[Column], drawing: WordDrawing, left: float, anchor: float, from_paper: bool
) -> Iterator[tuple[float, float]]:
    """What moves a drawing onto each column that it reaches. Its top may be measured `from_paper`."""
    own, most = max(0, bisect(columns, (anchor + 1,)) - 1), page.columns - 1
    origin = page.body.top if from_paper else columns[own].page_top
    first = own - columns[own].number * (drawing.across.origin not in ("column", "character"))
    gutter = page.column_pitch - page.column
    ends = left + gutter, left + max(drawing.width, gutter)
    low, high = (max(-most, min(most, int((x - page.body.x0) // page.column_pitch))) for x in ends)
    for step in range(low, high + 1):
        at = first + step
        is_there = 0 <= at < len(columns) and columns[at].number - columns[own].number == at - own
        nowhere = -GAP * (2 + own * page.columns + step + most)
        yield -step * page.column_pitch, (columns[at].page_top if is_there else nowhere) - origin
