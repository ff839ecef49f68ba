"""Regions between horizontal rules or shading of one width, as in a three-line table."""

from collections.abc import Iterator
from enum import Enum
from itertools import groupby, pairwise

from chunkwright.layout.geometry import ByHeight, Rect, grown, height, merged_intervals, width
from chunkwright.layout.lines import TextLine, joined, rows_of
from chunkwright.layout.tables.edges import SNAP, Edge, in_line
from chunkwright.layout.tables.pieces import is_loose_line, is_value
from chunkwright.layout.tables.search import TableSearch
from chunkwright.layout.text import ends_sentence
from chunkwright.model.captions import is_caption

MOST_STACKS = 40  # the narrower ones of a busier page belong to a drawing
# In points.
NARROWEST_TABLE = 60
BROKEN_RULE = 6  # some journals break their rules between columns
SAME_END = 5
# In ems.
OVERHANG = 1.5
TALLEST_BLANK = 3.2
TALLEST_EMPTY_BAND = 2.2
LABELS_REACH = 6.0
# Of the band's width.
WIDE_LINE = 0.62
SENTENCE = 0.35
MOST_LONE_LINES = 3
LONGEST_LABEL = 14  # words


class _Holds(Enum):
    COLUMNS = "columns"
    LITTLE = "nothing, or a label"
    OTHER = "a caption, prose or a picture"


def band_regions(search: TableSearch) -> Iterator[Rect]:
    """The widest first, since a table's short rules also come in pairs."""
    for stack in sorted(_stacks(search), key=lambda stack: -stack[0].length)[:MOST_STACKS]:
        x0, x1 = min(edge.start for edge in stack), max(edge.end for edge in stack)
        bands = [Rect(x0, upper.at, x1, lower.at) for upper, lower in pairwise(stack)]
        judged = [(band, _holds(band, search)) for band in bands]
        for other, group in groupby(judged, key=lambda pair: pair[1] is _Holds.OTHER):
            run = list(group)
            full = [at for at, (_, holds) in enumerate(run) if holds is _Holds.COLUMNS]
            if other or not full:
                continue
            first, last = full[0], full[-1]
            if first and _heads_columns(run[first - 1][0], search):
                first -= 1
            region = Rect(x0, run[first][0].top, x1, run[last][0].bottom)
            if not _has_labels_beside(region, search):
                yield region


def _stacks(search: TableSearch) -> list[list[Edge]]:
    stacks: list[list[Edge]] = []
    by_start: dict[int, list[list[Edge]]] = {}
    for group in in_line(search.free_rules()):
        for start, end in merged_intervals((edge[1:3] for edge in group), BROKEN_RULE):
            if end - start < NARROWEST_TABLE:
                continue
            place = int(start // SAME_END)
            near = (stack for step in (0, -1, 1) for stack in by_start.get(place + step, ())[-8:])
            stack = next((stack for stack in near if abs(stack[-1].end - end) <= SAME_END), None)
            if stack is None:
                stack = []
                stacks.append(stack)
                by_start.setdefault(place, []).append(stack)
            stack.append(Edge(group[0].at, start, end))
    return [stack for stack in stacks if len(stack) > 1]


def _holds(band: Rect, search: TableSearch) -> _Holds:
    lines = [
        line
        for line in search.lines.between(band.top, band.bottom)
        if line.x1 > band.x0 + SNAP and line.x0 < band.x1 - SNAP
    ]
    if not lines:
        return _Holds.LITTLE if height(band) < TALLEST_EMPTY_BAND * search.size else _Holds.OTHER
    size = lines[0].size
    reach = grown(band, OVERHANG * size, 0)
    if any(line in search.taken or line.x0 < reach.x0 or line.x1 > reach.x1 for line in lines):
        return _Holds.OTHER
    tops, bottoms = [*(line.top for line in lines), band.bottom], [band.top, *(line.bottom for line in lines)]
    if any(top - bottom > TALLEST_BLANK * size for top, bottom in zip(tops, bottoms, strict=True)):
        return _Holds.OTHER
    rows = rows_of(lines)
    closed = [[joined(row)] if len(row) > 1 and is_loose_line(row) else row for row in rows]
    if (
        len(rows) > 1
        and len(rows[-1]) == 1
        and rows[-1][0].top - rows[-2][0].bottom > TALLEST_EMPTY_BAND * size
    ):
        return _Holds.OTHER
    if _is_running_text(closed, band, search) or any(is_caption(row[0].text) for row in rows):
        return _Holds.OTHER
    if any(len(row) > 1 for row in rows) or len(merged_intervals((line.x0, line.x1) for line in lines)) > 1:
        return _Holds.COLUMNS
    if any(len(row) > 1 for row in search.rows(lines)):
        return _Holds.COLUMNS
    roomy = height(band) > (1.4 * len(rows) + 1.2) * size
    return _Holds.OTHER if roomy or len(rows) > MOST_LONE_LINES else _Holds.LITTLE


def _is_running_text(rows: list[list[TextLine]], band: Rect, search: TableSearch) -> bool:
    margin = band.x0 + 0.1 * width(band)
    wide = [
        row[0]
        for row in rows
        if len(row) == 1 and row[0].x0 < margin and width(row[0]) > WIDE_LINE * width(band)
    ]
    if len(wide) > len(rows) / 3 and (len(wide) > 1 or ends_sentence(rows[-1][-1].text)):
        return True
    if len(rows) > 1 and any(line in search.prose for line in wide):
        return True
    for at, row in enumerate(rows):
        # A sentence that brings in the next table, unlike a section's label, has space around it.
        if len(row) == 1 and width(row[0]) > SENTENCE * width(band) and _is_sentence(row[0]):
            above = rows[at - 1][0].bottom if at else band.top + 0.3 * row[0].size
            below = rows[at + 1][0].top if at + 1 < len(rows) else band.bottom - 0.3 * row[0].size
            if row[0].x0 < margin and max(row[0].top - above, below - row[0].bottom) > 0.6 * row[0].size:
                return True
    # The page's own columns, between its running rules.
    opening = sum(row[0] in search.prose and row[0].x0 < margin for row in rows)
    lines = [line for row in rows for line in row]
    return opening > 2 and sum(line in search.prose for line in lines) > 0.45 * len(lines)


def _is_sentence(line: TextLine) -> bool:
    return ends_sentence(line.text) or len(line.words) > LONGEST_LABEL


def _heads_columns(band: Rect, search: TableSearch) -> bool:
    lines = search.free(band)
    return len(lines) == 1 and lines[0].x0 > band.x0 + 0.15 * width(band)


def _has_labels_beside(region: Rect, search: TableSearch) -> bool:
    """The rules of a statement run under its numbers only."""
    top, bottom = region.top, region.bottom + LABELS_REACH * search.size
    beside = [
        line
        for line in search.lines.between(top, bottom)
        if (line.x0 < region.x0 - OVERHANG * line.size or line.x0 > region.x1)
        and line not in search.taken
        and line not in search.prose
    ]
    if not beside:
        return False
    labels = ByHeight(line for line in beside if not _is_ruled_too(line, region, search))
    rows = [row[-1] for row in rows_of(search.free(region._replace(bottom=bottom)))]
    inside = [line for line in rows if line.baseline < region.bottom]
    # The region may be only the header, with the first labelled numbers under it.
    valued = [line for line in rows if is_value(line.text)]
    return any(
        sum(bool(labels.between(line.top + line.size / 3, line.bottom - line.size / 3)) for line in some)
        > len(some) / 2
        for some in (inside, valued)
    )


def _is_ruled_too(line: TextLine, region: Rect, search: TableSearch) -> bool:
    """It is in a table of its own."""
    return any(
        edge.start < line.x0 + SNAP
        and edge.end > line.x1 - SNAP
        and edge.length > 0.6 * width(region)
        and (edge.end < region.x0 - BROKEN_RULE * 2 or edge.start > region.x1 + BROKEN_RULE * 2)
        for edge in search.ruling.horizontal.between(region.top - SNAP, region.top + SNAP)
    )
