"""The features of a chart, whose grid lines, labels and legend line up as well as a table does."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect, area, grown, height, hull, shared_area, touches, width
from chunkwright.layout.lines import TextLine
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.edges import SNAP, in_line
from chunkwright.layout.tables.search import TableSearch

FEWEST_TICKS = 4
FEWEST_BARS = 3
MOST_LABELS = 12  # in words, that line up in a plot
MOST_MARKS = 400  # a sample of this many tells as much as all of them
NAMED = 0.7  # of the rows, or of the columns
SPARSE = 0.15  # of the boxes hold text
# In ems.
LABEL_REACH = 4.0
LARGEST_ICON = 2.0

_TICK = re.compile(r"[$€£¥]?([-−–]?\d{1,9}(?:,\d{3})*(?:\.\d+)?) ?[%kKM]?")


class DrawnMarks(NamedTuple):
    """Each lies between 0 and 1."""

    bars: float  # fills of many lengths that shade no column
    shapes: float  # curves run among the text
    axis: float  # it lies in a plot, beside evenly falling numbers
    blank: float  # nearly all the boxes that its rules make are empty, and no row or column is named


def measure_drawing(candidate: TableCandidate, search: TableSearch) -> DrawnMarks:
    region, cells = candidate.region, candidate.cells
    size = cells[-1].pieces[0].size
    around = grown(region, size, size)
    rows, columns = (max(0, len(in_line(edges.all)) - 1) for edges in candidate.ruling)
    worded = [cell for cell in cells if not cell.pieces[0].is_number]
    named = (
        sum(cell.first == 0 for cell in worded) > NAMED * rows
        or len(candidate.header) >= columns - 1
        or (sum(cell.row == cells[0].row for cell in worded) > NAMED * columns)
    )
    return DrawnMarks(
        bars=_count_bars(candidate, search) >= max(FEWEST_BARS, len(cells) / 8),
        shapes=_is_drawn_on(region, size, search),
        axis=len(worded) < MOST_LABELS and any(touches(around, plot) for plot in _plots(region, search)),
        blank=len(cells) < SPARSE * rows * columns and not named,
    )


def _count_bars(candidate: TableCandidate, search: TableSearch) -> int:
    """How many different lengths there are among the fills that shade no column."""
    region = candidate.region
    bars = [
        fill
        for fill in search.fills[:MOST_MARKS]
        if touches(fill, region)
        and width(fill) < 0.9 * width(region)
        and shared_area(fill, region) > 0.1 * min(area(fill), area(region))
        and not _shades_cells(fill, candidate)
    ]
    return max(len({round(side(bar)) for bar in bars}) for side in (width, height))


def _shades_cells(fill: Fill, candidate: TableCandidate) -> bool:
    """Shading takes in whole columns, and stays in the table; a bar stops where its value says."""
    extents, region = candidate.columns.extents, candidate.region
    horizontal, vertical = candidate.ruling
    middle = (fill.top + fill.bottom) / 2
    if all(vertical.crosses(x - SNAP, x + SNAP, middle) for x in (fill.x0, fill.x1)):
        return True
    sides = (horizontal.cover(y - SNAP, y + SNAP) for y in (fill.top, fill.bottom))
    if not vertical.all and min(sides) > 0.9 * width(region):  # one of a row's pieces
        return True
    slack = 0.15 * width(fill) + 3
    if fill.top < region.top - slack or fill.bottom > region.bottom + slack:
        return False
    under = extents.under(fill)
    return bool(under) and (
        fill.x0 < extents.starts[under[0]] + slack and fill.x1 > extents.ends[under[-1]] - slack
    )


def _is_drawn_on(region: Rect, size: float, search: TableSearch) -> bool:
    """Frames, round-cornered bands and icons are no drawing."""
    shapes = [
        curve
        for curve in search.curves.inside(region)
        if area(curve) < 0.85 * area(region)
        and max(width(curve), height(curve)) > LARGEST_ICON * size
        and not (width(curve) > 0.95 * width(region) and height(curve) < 3 * size)
    ]
    return len(shapes) > 4 or sum(map(area, shapes)) > 0.1 * area(region)


def _plots(region: Rect, search: TableSearch) -> list[Rect]:
    """Each axis of values near the region, with the plot beside it and the labels under that."""
    columns: dict[int, list[tuple[TextLine, float]]] = defaultdict(list)
    reach = search.page.height / 3
    for line in search.lines.between(region.top - reach, region.bottom + reach):
        if len(line.words) < 3 and line not in search.taken and (tick := _TICK.fullmatch(line.text)):
            value = float(re.sub("[−–]", "-", tick[1].replace(",", "")))
            place = int(line.x1 / (2 * search.size))
            for near in (place, place + 1):
                columns[near].append((line, value))
    plots = []
    for ticks in columns.values():
        if axis := _axis(ticks):
            box, margin = hull(axis), LABEL_REACH * axis[0].size
            ends = [
                e.end
                for e in search.ruling.horizontal.between(box.top, box.bottom)
                if e.start < box.x1 + margin
            ]
            right = max([box.x1 + height(box), *ends])
            plots.append(Rect(box.x0, box.top, right, box.bottom + margin))
    return plots


def _axis(ticks: list[tuple[TextLine, float]]) -> list[TextLine]:
    """Numbers that fall by equal steps, at equal distances. A column of years is no axis."""
    run: list[TextLine] = []
    step = pitch = 0.0
    for (upper, high), (lower, low) in pairwise(ticks):
        fall, distance = high - low, lower.baseline - upper.baseline
        if run and abs(fall - step) < 0.01 * step and abs(distance - pitch) < 0.1 * pitch:
            run.append(lower)
        elif len(run) >= FEWEST_TICKS:
            break
        else:
            run, step, pitch = ([] if fall == 1 and low > 1900 else [upper, lower]), fall, distance
    return run if len(run) >= FEWEST_TICKS else []
