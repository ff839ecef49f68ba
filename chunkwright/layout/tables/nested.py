"""Tables within a ruled cell of another. Each becomes text of that cell, with a line for each row."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from math import inf
from operator import attrgetter
from typing import NamedTuple

from chunkwright.layout.content import PageContent
from chunkwright.layout.geometry import Bounded, Rect, grown, hull
from chunkwright.layout.lines import TextLine, rows_of
from chunkwright.layout.tables.cells import read_cells
from chunkwright.layout.tables.edges import SNAP, Edge, Ruling
from chunkwright.layout.tables.readings import best_reading
from chunkwright.layout.tables.search import TableSearch

# In points.
NARROWEST_CELL = 15.0  # beside the one that holds a table
LOWEST_CELL = 18.0  # that could hold three rows


class NestedTable(NamedTuple):
    region: Rect
    lines: list[TextLine]
    stand_in: TextLine  # all its text, as one word


def nested_tables(search: TableSearch) -> list[NestedTable]:
    if len(search.ruling.vertical.all) < 3:
        return []
    cells: dict[Rect, list[Edge]] = {}
    left = search.ruling.vertical.all[0].at + SNAP
    for rule in search.ruling.horizontal.all:
        if rule.start >= left and not rule.shade and (cell := _cell_around(rule, search.ruling)):
            cells.setdefault(cell, []).append(rule)
    for cell in _cells_with_columns(search):
        cells.setdefault(cell, [])
    found: list[NestedTable] = []
    for cell, rules in sorted(cells.items()):
        taken = {line for table in found for line in table.lines}  # double rules make two cells of one
        found += [table for table in _read(cell, rules, search) if taken.isdisjoint(table.lines)]
    return found


def _cells_with_columns(search: TableSearch) -> Iterator[Rect]:
    """Those with rows of unruled columns, beside a short label and under a heading that names none."""
    walls, floors = (
        search.ruling.vertical,
        [rule.at for rule in search.ruling.horizontal.all if not rule.shade],
    )
    bands = (band for band in pairwise(floors) if band[1] - band[0] > LOWEST_CELL)
    walled = (search.lines.between(*band) for band in bands if walls.crosses(0, inf, sum(band) / 2))
    if not any(
        max(_parted_rows(lines, search).values(), default=0) > 2 for lines in walled if len(lines) > 6
    ):
        return
    counts = _parted_rows(search.lines.items, search)
    for cell, count in counts.items():
        is_headed = walls.crosses(cell.x0, cell.x0, cell.top - 2 * SNAP)
        if is_headed and all(counts[other] > 2 for other in counts if other.x0 == cell.x0):
            labels = rows_of(search.free(cell._replace(x0=0, x1=cell.x0)))
            if 0 < len(labels) < count - 1:
                yield cell


def _parted_rows(lines: list[TextLine], search: TableSearch) -> Counter[Rect]:
    """How many rows of each cell have a gap without a rule."""
    cells: list[Rect] = []
    for row in rows_of(lines):
        y = (row[0].top + row[0].bottom) / 2
        gaps = [
            Edge(y, a.x1, b.x0) for a, b in pairwise(row) if not search.ruling.vertical.crosses(a.x0, b.x1, y)
        ]
        cells += {cell for gap in gaps if (cell := _cell_around(gap, search.ruling))}
    return Counter(cells)


def without_rules_of(nested: list[NestedTable], page: PageContent) -> PageContent:
    def is_kept(item: Bounded) -> bool:
        return not any(_is_within(item, table.region) for table in nested)

    return replace(page, rules=list(filter(is_kept, page.rules)), fills=list(filter(is_kept, page.fills)))


def _is_within(item: Bounded, region: Rect) -> bool:
    x0, top, x1, bottom = grown(region, SNAP / 2, SNAP)
    return x0 <= item.x0 and item.x1 <= x1 and top <= item.top and item.bottom <= bottom


def _cell_around(rule: Edge, ruling: Ruling) -> Rect | None:
    """The box whose two walls the rule stops short of, if another box stands beside that."""
    walls = ruling.vertical
    sides = reversed(walls.between(0, rule.start - SNAP)), walls.between(rule.end + SNAP, inf)
    left = next((wall for wall in sides[0] if wall.start < rule.at < wall.end), None)
    right = left and next((wall for wall in sides[1] if wall.start < rule.at < wall.end), None)
    if not (left and right):
        return None
    near = ruling.horizontal.between(max(left.start, right.start) - SNAP, min(left.end, right.end) + SNAP)
    across = [edge for edge in near if edge.start < left.at + SNAP and edge.end > right.at - SNAP]
    top = next((edge for edge in reversed(across) if edge.at < rule.at), None)
    bottom = next((edge for edge in across if edge.at > rule.at), None)
    if top and bottom and min(top.length, bottom.length) > right.at - left.at + NARROWEST_CELL:
        return Rect(left.at, top.at, right.at, bottom.at)
    return None


def _read(cell: Rect, rules: list[Edge], search: TableSearch) -> Iterator[NestedTable]:
    """Its rules run under several columns, unlike a form's blanks, and have no text beside them."""
    full = [row for row in search.rows(search.free(cell)) if len(row) > 1]
    if len(full) > 2 and not rules:
        x0, top, x1, bottom = hull([piece for row in full for piece in row])
        rules = [Edge(top, x0, x1), Edge(bottom, x0, x1)]
    if len(full) < 2 or not any(e.start < full[0][0].centre < full[0][-1].centre < e.end for e in rules):
        return
    x0, x1 = min(rule.start for rule in rules), max(rule.end for rule in rules)
    text, heights = hull([*full[0], *full[-1]]), [cell.top, *(rule.at for rule in rules), cell.bottom]
    top = min(text.top, max(y for y in heights if y < text.top + SNAP or y == cell.top))
    last = max(text.bottom - SNAP, rules[-1].at)
    region = Rect(x0, top, x1, min((y for y in heights if y >= last), default=cell.bottom))
    lines = search.free(region)
    if not lines or len(lines) < len(search.free(region._replace(x0=cell.x0, x1=cell.x1))):
        return
    ruling = search.ruling.within(region)
    candidate = read_cells(search.rows(lines), region, ruling)
    if candidate and best_reading(candidate, "grid" if ruling.vertical.all else "bands", search).is_table:
        rows = groupby(sorted(candidate.cells, key=attrgetter("row", "first")), key=attrgetter("row"))
        flat = "".join(f"\n{' | '.join(own.text for own in row)}" for _, row in rows)
        word = lines[-1].words[0]._replace(**hull(lines)._asdict(), text=f"{flat}\n", struck=False)
        yield NestedTable(region, lines, TextLine([word]))
