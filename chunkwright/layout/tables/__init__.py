"""Finding a page's tables, and reading them as cells.

Regions are proposed from the strongest evidence to the weakest: crossing rules, level rules or shading,
then alignment alone. Each is read as cells, and kept unless it proves to be something else.
"""

from collections.abc import Iterator

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Rect, holds_centre, hull, width
from chunkwright.layout.lines import Line
from chunkwright.layout.parts import PagePart
from chunkwright.layout.tables.aligned import aligned_regions
from chunkwright.layout.tables.bands import band_regions
from chunkwright.layout.tables.cells import read_cells
from chunkwright.layout.tables.grids import grid_regions
from chunkwright.layout.tables.growth import Growth
from chunkwright.layout.tables.lookalikes import Evidence, why_not
from chunkwright.layout.tables.pieces import regrouped, sideways_pieces
from chunkwright.layout.tables.scene import Scene
from chunkwright.layout.tables.slots import table_of


def find_tables(lines: list[Line], page: PageContent) -> tuple[list[PagePart], list[Line], list[Word]]:
    """The tables, and the upright lines and sideways words that are in none of them."""
    sideways = [word for word in page.words if word.turns > 0]
    scene = Scene(lines, page)
    if len(scene.lines.items) < 2:
        return [], lines, sideways
    tables = []
    for region, evidence in _proposals(scene):
        held = scene.free(region)
        if sum(line in scene.refused for line in held) > len(held) / 2:
            continue
        rotated = [word for word in sideways if holds_centre(region, word)]
        if table := _read(held, rotated, region, evidence, scene):
            tables.append(table)
            scene.taken.update(held, (dots for dots in scene.dotted_rules if holds_centre(region, dots)))
            sideways = [word for word in sideways if not holds_centre(region, word)]
    return tables, [line for line in lines if line not in scene.taken], sideways


def _proposals(scene: Scene) -> Iterator[tuple[Rect, Evidence]]:
    for region in grid_regions(scene):
        yield _grown(region, scene), "grid"
    for region in band_regions(scene):
        yield _grown(region, scene), "bands"
    for region in aligned_regions(scene):
        yield region, "alignment"


def _grown(region: Rect, scene: Scene) -> Rect:
    """With the header over the first rule, and the rows under the last."""
    rows = scene.rows(scene.free(region))
    if not any(len(row) > 1 for row in rows):
        return region

    def is_ruled(y: float) -> bool:
        edges = scene.ruling.level.clipped(y, y, region.x0, region.x1).all
        return sum(edge.length for edge in edges if not edge.shade) > 0.9 * width(region)

    growth = Growth(rows, region, (region.x0, region.x1), scene)
    growth.grow_down(closed=is_ruled(region.bottom) and len(rows) > 2)
    growth.grow_up(closed=is_ruled(region.top))
    return growth.region


def _read(
    lines: list[Line], rotated: list[Word], region: Rect, evidence: Evidence, scene: Scene
) -> PagePart | None:
    rows = scene.rows(lines)
    if not rows or len(rotated) > 3 * sum(len(line.words) for line in lines):
        return None
    if rotated:
        rows = regrouped([*(piece for row in rows for piece in row), *sideways_pieces(rotated)])
    region = hull([region, *lines])
    reading = read_cells(rows, region, scene.ruling.within(region))
    if reading is None:
        return None
    if doubt := why_not(reading, evidence, scene):
        if doubt == "contents":
            scene.refused.update(lines)
        return None
    slots = reading.slots
    table, edges = table_of(slots, reading.header_rows, reading.columns, scene.page.number)
    order = min(line.order for line in lines)
    return PagePart(*region, "table", order=order, table=table, column_edges=tuple(edges))
