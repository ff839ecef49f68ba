"""Telling a chart from a table: its grid lines, labels and legend line up just as well."""

import re
from collections import defaultdict
from itertools import pairwise

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect, area, grown, height, hull, shared_area, touches, width
from chunkwright.layout.lines import TextLine
from chunkwright.layout.tables.cells import TableCandidate
from chunkwright.layout.tables.edges import SNAP, in_line
from chunkwright.layout.tables.search import TableSearch

FEWEST_TICKS = 4
FEWEST_BARS = 3
MOST_MARKS = 400  # a sample of this many tells as much as all of them
DENSE = 0.7  # of the places in the grid hold text
SPARSE = 0.15
# In ems.
LABEL_REACH = 4.0
LARGEST_ICON = 2.0

_TICK = re.compile(r"[$€£¥]?([-−–]?\d{1,9}(?:,\d{3})*(?:\.\d+)?) ?[%kKM]?")


def is_chart(candidate: TableCandidate, ruled: bool, search: TableSearch) -> bool:
    region, cells = candidate.region, candidate.cells
    size = cells[-1].pieces[0].size
    rows = len({cell.row for cell in cells})
    filled = sum(len(cell.columns) * (cell.last_row - cell.row + 1) for cell in cells)
    worded = sum(not cell.pieces[0].is_number for cell in cells)
    places = rows * len({cell.first for cell in cells})
    solid = rows > 2 and worded > 1 and filled > DENSE * places and len(cells) > places / 2
    if ruled:
        horizontal, upright = (len(in_line(edges.all)) - 1 for edges in candidate.ruling)
        labels = sum(cell.first == 0 and not cell.pieces[0].is_number for cell in cells)
        if labels > DENSE * horizontal > 2 and not search.curves.inside(region):
            # A statement may be nearly empty, but each of its ruled rows has a label.
            return _count_bars(candidate, size, search) >= max(FEWEST_BARS, labels / 3)
        if len(cells) < SPARSE * horizontal * upright and len(candidate.header) < upright - 1:
            return True
        solid = solid and len(cells) > horizontal * upright / 2
        if solid:
            return False
    if _count_bars(candidate, size, search) >= max(FEWEST_BARS, len(cells) / 8) or _is_drawn_on(
        region, size, search
    ):
        return True
    if solid and worded >= min(rows, 4):
        return False
    if not ruled and not worded and filled < DENSE * places:
        return True
    around = grown(region, size, size)
    if any(touches(around, plot) for plot in _plots(region, search)):
        return True
    return not candidate.is_headed and not ruled and _is_pictured(region, search)


def _count_bars(candidate: TableCandidate, size: float, search: TableSearch) -> int:
    """How many different lengths there are among the fills that shade no column."""
    region = candidate.region
    bars = [
        fill
        for fill in search.fills[:MOST_MARKS]
        if touches(fill, region)
        and min(width(fill), height(fill)) > 0.3 * size
        and width(fill) < 0.9 * width(region)
        and shared_area(fill, region) > 0.1 * min(area(fill), area(region))
        and not _shades_cells(fill, candidate)
    ]
    return max(len({round(side(bar)) for bar in bars}) for side in (width, height))


def _shades_cells(fill: Fill, candidate: TableCandidate) -> bool:
    """Shading takes in whole columns, and stays in the table; a bar stops where its value says."""
    extents, region = candidate.columns.extents, candidate.region
    middle = (fill.top + fill.bottom) / 2
    if all(candidate.ruling.vertical.crosses(x - SNAP, x + SNAP, middle) for x in (fill.x0, fill.x1)):
        return True
    slack = 0.15 * width(fill) + 3
    if fill.top < region.top - slack or fill.bottom > region.bottom + slack:
        return False
    under = extents.under(fill)
    if under and fill.x0 < extents.starts[under[0]] + slack and fill.x1 > extents.ends[under[-1]] - slack:
        return True
    return not candidate.ruling.vertical.all and _is_in_band(fill, candidate)


def _is_in_band(fill: Fill, candidate: TableCandidate) -> bool:
    return all(
        candidate.ruling.horizontal.cover(y - 2, y + 2) > 0.9 * width(candidate.region)
        for y in (fill.top, fill.bottom)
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


def _is_pictured(region: Rect, search: TableSearch) -> bool:
    """Text over a scan or a backdrop is no picture's label."""
    largest = 0.6 * search.page.width * search.page.height
    images = [image for image in search.page.images[:MOST_MARKS] if area(image) < largest]
    return sum(shared_area(image, region) for image in images) > 0.3 * area(region)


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
