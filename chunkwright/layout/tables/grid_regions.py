"""Regions where horizontal and vertical rules cross."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile

from chunkwright.layout.geometry import Rect, area, width
from chunkwright.layout.tables.edges import SNAP, Edge, Ruling
from chunkwright.layout.tables.search import TableSearch
from chunkwright.model.captions import is_caption, is_table_note

REACH = 1.2 * SNAP  # how far short of a rule another may stop
LEAST_LIST_ROWS = 4  # for a table of one column
LONGEST_TITLE = 70  # characters; more, across a whole grid, is a caption or a note


def grid_regions(search: TableSearch) -> Iterator[Rect]:
    """The smallest first, so that a frame does not swallow the table inside it."""
    grids = [
        (_bounds(horizontal, vertical), horizontal, vertical)
        for horizontal, vertical in _crossings(search.ruling)
    ]
    for region, horizontal, vertical in sorted(grids, key=lambda grid: area(grid[0])):
        inner = [
            vertical for vertical in vertical if region.x0 + 3 * SNAP < vertical.at < region.x1 - 3 * SNAP
        ]
        across = sorted({edge.at for edge in horizontal if edge.length > 0.9 * width(region)})
        if inner:
            yield from _without_captions(region, across, inner, search)
        elif len(vertical) > 1 and len(across) > LEAST_LIST_ROWS:
            rows = search.rows(search.free(region))
            if all(len(row) == 1 for row in rows):
                yield region


def _crossings(ruling: Ruling) -> list[tuple[list[Edge], list[Edge]]]:
    leader: dict[Edge, Edge] = {}

    def root(edge: Edge) -> Edge:
        while (up := leader.setdefault(edge, edge)) != edge:
            leader[edge] = leader[up]
            edge = leader[up]
        return edge

    met = []
    for vertical in ruling.vertical.all:
        near = ruling.horizontal.between(vertical.start - REACH, vertical.end + REACH)
        if crossed := [edge for edge in near if edge.start - REACH <= vertical.at <= edge.end + REACH]:
            met.append((vertical, crossed[0]))
            first = root(crossed[0])
            for edge in crossed[1:]:
                if edge not in leader or leader[edge] != first:
                    leader[root(edge)] = first
    groups: dict[Edge, tuple[list[Edge], list[Edge]]] = defaultdict(lambda: ([], []))
    for edge in list(leader):
        groups[root(edge)][0].append(edge)
    for vertical, edge in met:
        groups[root(edge)][1].append(vertical)
    return list(groups.values())


def _bounds(horizontal: list[Edge], vertical: list[Edge]) -> Rect:
    ys = [
        *(edge.at for edge in horizontal),
        *(y for vertical in vertical for y in (vertical.start, vertical.end)),
    ]
    return Rect(
        min(edge.start for edge in horizontal), min(ys), max(edge.end for edge in horizontal), max(ys)
    )


def _without_captions(
    region: Rect, across: list[float], inner: list[Edge], search: TableSearch
) -> Iterator[Rect]:
    """A frame often takes in the caption and the notes, and sometimes several tables."""
    bands = list(pairwise(sorted({region.top, *across, region.bottom})))
    walls = [
        {w.at for w in inner if w.start < bottom - REACH and w.end > top + REACH} for top, bottom in bands
    ]
    walled = list(map(bool, walls))
    if not any(walled):
        return
    first, last = walled.index(True), len(walled) - 1 - walled[::-1].index(True)
    start = region.top
    for at, (top, bottom) in enumerate(bands):
        if walled[at]:
            continue
        rows = search.rows(search.free(Rect(region.x0, top, region.x1, bottom)))
        if not rows:
            continue
        text = " ".join(piece.text for row in rows for piece in row)
        running = sum(len(row) == 1 for row in rows) > len(rows) / 2
        outer = not first < at < last
        is_note = outer and (is_table_note(text) or (running and len(text) > LONGEST_TITLE))
        if is_note or is_caption(text) or _parts_two_grids(walls, at):
            if at > first:
                yield region._replace(top=start, bottom=top)
            start = bottom
            if at > last:
                return
    yield region._replace(top=start)


def _parts_two_grids(walls: list[set[float]], at: int) -> bool:
    """The rows on each side keep to columns of their own, unlike those of a form, which all differ."""
    above, below = list(takewhile(bool, reversed(walls[:at]))), list(takewhile(bool, walls[at + 1 :]))
    regular = all(len(side) > 2 and side.count(side[0]) == len(side) for side in (above, below))
    return regular and above[0].isdisjoint(below[0])
