"""Finding a page's tables, and reading them as cells.

Regions are proposed from the strongest evidence to the weakest: crossing rules, horizontal rules or shading,
then alignment alone. Each is read as cells, and kept unless it proves to be something else.
"""

from collections.abc import Iterator

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Rect, holds_centre, hull, width
from chunkwright.layout.lines import TextLine
from chunkwright.layout.parts import PagePart
from chunkwright.layout.tables.aligned_regions import aligned_regions
from chunkwright.layout.tables.band_regions import band_regions
from chunkwright.layout.tables.cells import read_cells
from chunkwright.layout.tables.draft_cells import table_of
from chunkwright.layout.tables.false_positives import Evidence, reason_to_reject
from chunkwright.layout.tables.grid_regions import grid_regions
from chunkwright.layout.tables.pieces import regrouped, sideways_pieces
from chunkwright.layout.tables.region_growing import GrowingRegion
from chunkwright.layout.tables.search import TableSearch


def find_tables(
    lines: list[TextLine], page: PageContent
) -> tuple[list[PagePart], list[TextLine], list[Word]]:
    """The tables, and the upright lines and sideways words that are in none of them."""
    sideways = [word for word in page.words if word.turns > 0]
    search = TableSearch(lines, page)
    if len(search.lines.items) < 2:
        return [], lines, sideways
    tables = []
    for region, evidence in _proposals(search):
        held = search.free(region)
        if sum(line in search.refused for line in held) > len(held) / 2:
            continue
        rotated = [word for word in sideways if holds_centre(region, word)]
        if table := _read(held, rotated, region, evidence, search):
            tables.append(table)
            search.taken.update(held, (dots for dots in search.dotted_rules if holds_centre(region, dots)))
            sideways = [word for word in sideways if not holds_centre(region, word)]
    return tables, [line for line in lines if line not in search.taken], sideways


def _proposals(search: TableSearch) -> Iterator[tuple[Rect, Evidence]]:
    for region in grid_regions(search):
        yield _grown(region, search), "grid"
    for region in band_regions(search):
        yield _grown(region, search), "bands"
    for region in aligned_regions(search):
        yield region, "alignment"


def _grown(region: Rect, search: TableSearch) -> Rect:
    """With the header over the first rule, and the rows under the last."""
    rows = search.rows(search.free(region))
    if not any(len(row) > 1 for row in rows):
        return region

    def is_ruled(y: float) -> bool:
        edges = search.ruling.horizontal.clipped(y, y, region.x0, region.x1).all
        return sum(edge.length for edge in edges if not edge.shade) > 0.9 * width(region)

    growing = GrowingRegion(rows, region, (region.x0, region.x1), search)
    growing.grow_down(closed=is_ruled(region.bottom) and len(rows) > 2)
    growing.grow_up(closed=is_ruled(region.top))
    return growing.region


def _read(
    lines: list[TextLine], rotated: list[Word], region: Rect, evidence: Evidence, search: TableSearch
) -> PagePart | None:
    rows = search.rows(lines)
    if not rows or len(rotated) > 3 * sum(len(line.words) for line in lines):
        return None
    if rotated:
        rows = regrouped([*(piece for row in rows for piece in row), *sideways_pieces(rotated)])
    region = hull([region, *lines])
    candidate = read_cells(rows, region, search.ruling.within(region))
    if candidate is None:
        return None
    if reason := reason_to_reject(candidate, evidence, search):
        if reason == "contents":
            search.refused.update(lines)
        return None
    cells = candidate.cells
    table, edges = table_of(cells, candidate.header_rows, candidate.columns, search.page.number)
    order = min(line.order for line in lines)
    return PagePart(*region, "table", order=order, table=table, column_edges=tuple(edges))
