"""Telling a chart from a table: its grid lines, labels and legend line up just as well."""

import re
from collections import defaultdict
from itertools import pairwise

from chunkwright.layout.content import Fill
from chunkwright.layout.geometry import Rect, area, grown, height, hull, shared_area, touches, width
from chunkwright.layout.lines import Line
from chunkwright.layout.tables.cells import Reading
from chunkwright.layout.tables.edges import SNAP, in_line
from chunkwright.layout.tables.scene import Scene

FEWEST_TICKS = 4
FEWEST_BARS = 3
MOST_MARKS = 400  # a sample of this many tells as much as all of them
DENSE = 0.7  # of the places in the grid hold text
SPARSE = 0.15
# In ems.
LABEL_REACH = 4.0
LARGEST_ICON = 2.0

_TICK = re.compile(r"[$€£¥]?([-−–]?\d{1,9}(?:,\d{3})*(?:\.\d+)?) ?[%kKM]?")


def is_chart(reading: Reading, ruled: bool, scene: Scene) -> bool:
    region, slots = reading.region, reading.slots
    size = slots[-1].pieces[0].size
    rows = len({slot.row for slot in slots})
    filled = sum(len(slot.columns) * (slot.last_row - slot.row + 1) for slot in slots)
    worded = sum(not slot.pieces[0].figure for slot in slots)
    places = rows * len({slot.first for slot in slots})
    solid = rows > 2 and worded > 1 and filled > DENSE * places and len(slots) > places / 2
    if ruled:
        level, upright = (len(in_line(edges.all)) - 1 for edges in reading.ruling)
        labels = sum(slot.first == 0 and not slot.pieces[0].figure for slot in slots)
        if labels > DENSE * level > 2 and not scene.curves.inside(region):
            # A statement may be nearly empty, but each of its ruled rows has a label.
            return _count_bars(reading, size, scene) >= max(FEWEST_BARS, labels / 3)
        if len(slots) < SPARSE * level * upright and len(reading.header) < upright - 1:
            return True
        solid = solid and len(slots) > level * upright / 2
        if solid:
            return False
    if _count_bars(reading, size, scene) >= max(FEWEST_BARS, len(slots) / 8) or _is_drawn_on(
        region, size, scene
    ):
        return True
    if solid and worded >= min(rows, 4):
        return False
    if not ruled and not worded and filled < DENSE * places:
        return True
    around = grown(region, size, size)
    if any(touches(around, plot) for plot in _plots(region, scene)):
        return True
    return not reading.is_headed and not ruled and _is_pictured(region, scene)


def _count_bars(reading: Reading, size: float, scene: Scene) -> int:
    """How many different lengths there are among the fills that shade no column."""
    region = reading.region
    bars = [
        fill
        for fill in scene.fills[:MOST_MARKS]
        if touches(fill, region)
        and min(width(fill), height(fill)) > 0.3 * size
        and width(fill) < 0.9 * width(region)
        and shared_area(fill, region) > 0.1 * min(area(fill), area(region))
        and not _shades_cells(fill, reading)
    ]
    return max(len({round(side(bar)) for bar in bars}) for side in (width, height))


def _shades_cells(fill: Fill, reading: Reading) -> bool:
    """Shading takes in whole columns, and stays in the table; a bar stops where its value says."""
    cores, region = reading.columns.cores, reading.region
    middle = (fill.top + fill.bottom) / 2
    if all(reading.ruling.upright.crosses(x - SNAP, x + SNAP, middle) for x in (fill.x0, fill.x1)):
        return True
    slack = 0.15 * width(fill) + 3
    if fill.top < region.top - slack or fill.bottom > region.bottom + slack:
        return False
    under = cores.under(fill)
    if under and fill.x0 < cores.starts[under[0]] + slack and fill.x1 > cores.ends[under[-1]] - slack:
        return True
    return not reading.ruling.upright.all and _is_in_band(fill, reading)


def _is_in_band(fill: Fill, reading: Reading) -> bool:
    return all(
        reading.ruling.level.cover(y - 2, y + 2) > 0.9 * width(reading.region)
        for y in (fill.top, fill.bottom)
    )


def _is_drawn_on(region: Rect, size: float, scene: Scene) -> bool:
    """Frames, round-cornered bands and icons are no drawing."""
    shapes = [
        curve
        for curve in scene.curves.inside(region)
        if area(curve) < 0.85 * area(region)
        and max(width(curve), height(curve)) > LARGEST_ICON * size
        and not (width(curve) > 0.95 * width(region) and height(curve) < 3 * size)
    ]
    return len(shapes) > 4 or sum(map(area, shapes)) > 0.1 * area(region)


def _is_pictured(region: Rect, scene: Scene) -> bool:
    """Text over a scan or a backdrop is no picture's label."""
    largest = 0.6 * scene.page.width * scene.page.height
    images = [image for image in scene.page.images[:MOST_MARKS] if area(image) < largest]
    return sum(shared_area(image, region) for image in images) > 0.3 * area(region)


def _plots(region: Rect, scene: Scene) -> list[Rect]:
    """Each axis of values near the region, with the plot beside it and the labels under that."""
    columns: dict[int, list[tuple[Line, float]]] = defaultdict(list)
    reach = scene.page.height / 3
    for line in scene.lines.between(region.top - reach, region.bottom + reach):
        if len(line.words) < 3 and line not in scene.taken and (tick := _TICK.fullmatch(line.text)):
            value = float(re.sub("[−–]", "-", tick[1].replace(",", "")))
            place = int(line.x1 / (2 * scene.size))
            for near in (place, place + 1):
                columns[near].append((line, value))
    plots = []
    for ticks in columns.values():
        if axis := _axis(ticks):
            box, margin = hull(axis), LABEL_REACH * axis[0].size
            ends = [
                e.end for e in scene.ruling.level.between(box.top, box.bottom) if e.start < box.x1 + margin
            ]
            right = max([box.x1 + height(box), *ends])
            plots.append(Rect(box.x0, box.top, right, box.bottom + margin))
    return plots


def _axis(ticks: list[tuple[Line, float]]) -> list[Line]:
    """Numbers that fall by equal steps, at equal distances. A column of years is no axis."""
    run: list[Line] = []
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
