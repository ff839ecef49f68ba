"""Regions that are drawn row by row, which tells a table from the map, box or other table beside it."""

from collections.abc import Iterator
from operator import attrgetter

from chunkwright.layout.geometry import Rect, hull, x_overlap
from chunkwright.layout.lines import TextLine
from chunkwright.layout.tables.pieces import SAME_ROW, is_justified
from chunkwright.layout.tables.region_growing import BEFORE_SECTION, GrowingRegion
from chunkwright.layout.tables.search import TableSearch

LEAST_ROWS = 5
LEAST_CELLS = 3  # in a row; two may be a list's item


def drawn_regions(search: TableSearch) -> Iterator[Rect]:
    """Alignment alone has proposed those with nothing beside them."""
    for run in _runs(search):
        full = [row for row in run if len(row) >= LEAST_CELLS and not is_justified(row)]
        if len(full) < max(LEAST_ROWS, len(run) / 2):
            continue
        lines = [line for row in full for line in row]
        region = hull(lines)
        if any(x_overlap(line, region) < 0 for line in search.lines.between(region.top, region.bottom)):
            rows = search.rows(lines)
            if rows:
                growing = GrowingRegion(rows, region, (region.x0, region.x1), search)
                growing.grow_down()
                growing.grow_up()
                yield growing.region


def _runs(search: TableSearch) -> list[list[list[TextLine]]]:
    """Rows that are drawn one under another."""
    free = [line for line in search.lines.items if line not in search.taken and line not in search.prose]
    runs: list[list[list[TextLine]]] = []
    last = None
    for line in sorted(free, key=attrgetter("order")):
        step = (line.baseline - last.baseline) / line.size if last else 0
        if last and abs(step) < SAME_ROW and line.x0 > last.x0:
            runs[-1][-1].append(line)
        elif 0 < step < BEFORE_SECTION:
            runs[-1].append([line])
        else:
            runs.append([[line]])
        last = line
    return runs
