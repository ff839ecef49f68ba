"""Finding a page's tables, and reading them as cells.

Four finders propose regions: by crossing rules, by horizontal rules or shading, by alignment, and by the
order of drawing. Each region is read as cells, and scored as a table and as whatever else falls into rows
and columns. Of the tables that share lines, the best is kept.
"""

from collections.abc import Iterator
from typing import NamedTuple

from chunkwright.layout.content import PageContent, Word
from chunkwright.layout.geometry import Rect, holds_centre, hull
from chunkwright.layout.lines import TextLine, joined, rows_of
from chunkwright.layout.paragraphs import find_paragraphs
from chunkwright.layout.parts import PagePart
from chunkwright.layout.tables.aligned_regions import aligned_regions
from chunkwright.layout.tables.band_regions import band_regions
from chunkwright.layout.tables.cells import read_cells
from chunkwright.layout.tables.draft_cells import table_of
from chunkwright.layout.tables.drawn_regions import drawn_regions
from chunkwright.layout.tables.features import Evidence
from chunkwright.layout.tables.fused import separate_tables
from chunkwright.layout.tables.grid_regions import grid_regions
from chunkwright.layout.tables.indents import label_indents
from chunkwright.layout.tables.nested import nested_tables, without_rules_of
from chunkwright.layout.tables.pieces import regrouped, sideways_pieces
from chunkwright.layout.tables.readings import RegionReading, best_reading
from chunkwright.layout.tables.region_growing import with_outer_rows
from chunkwright.layout.tables.search import TableSearch

# A reading that leads by this much takes its lines at once, which spares the later finders their work.
CLEAR_LEAD = 3.0


class _Claim(NamedTuple):
    reading: RegionReading
    lines: list[TextLine]
    rotated: list[Word]


def find_tables(
    lines: list[TextLine], page: PageContent
) -> tuple[list[PagePart], list[TextLine], list[Word]]:
    """The tables, and the upright lines and sideways words that are in none of them.

    A list in two columns comes with the tables, as a paragraph for each row.
    """
    sideways = [word for word in page.words if word.turns > 0]
    search = TableSearch(lines, page)
    if len(search.lines.items) < 2:
        return [], lines, sideways
    if nested := nested_tables(search):
        inner, stand_ins = {line for table in nested for line in table.lines}, [t.stand_in for t in nested]
        outer = [*(line for line in lines if line not in inner), *stand_ins]
        found = _found(outer, sideways, TableSearch(outer, without_rules_of(nested, page)))
        if set(stand_ins).isdisjoint(found[1]):  # or else what holds them is no table
            return found
    return _found(lines, sideways, search)


def _found(
    lines: list[TextLine], sideways: list[Word], search: TableSearch
) -> tuple[list[PagePart], list[TextLine], list[Word]]:
    tables: list[PagePart] = []
    used: set[TextLine | Word] = set()
    for claim in _best_first(search, sideways):
        if search.taken.isdisjoint(claim.lines) and used.isdisjoint(claim.rotated):
            search.take(claim.lines, claim.reading.candidate.region)
            if claim.reading.is_table:
                tables.append(_part(claim, search.page.number))
                used.update(claim.lines, claim.rotated)
            elif claim.reading.kind == "pairs":
                tables += (
                    part for row in rows_of(claim.lines) for part in find_paragraphs([joined(row)], [])
                )
                used.update(claim.lines)
    return tables, [line for line in lines if line not in used], [w for w in sideways if w not in used]


def _best_first(search: TableSearch, sideways: list[Word]) -> Iterator[_Claim]:
    doubtful = []
    for region, drawn in _proposals(search):
        for claim in _claims(region, drawn, search, sideways):
            if claim.reading.lead >= CLEAR_LEAD:
                yield claim
            else:
                doubtful.append(claim)
    yield from sorted(doubtful, key=lambda claim: -claim.reading.lead * len(claim.lines))


def _proposals(search: TableSearch) -> Iterator[tuple[Rect, Evidence]]:
    for region in grid_regions(search):
        yield with_outer_rows(region, search, boxed=True), "grid"
    for region in band_regions(search):
        yield with_outer_rows(region, search, boxed=False), "bands"
    for region in aligned_regions(search):
        yield region, "alignment"
    for region in drawn_regions(search):
        yield region, "alignment"


def _claims(region: Rect, drawn: Evidence, search: TableSearch, sideways: list[Word]) -> Iterator[_Claim]:
    """Contents lay claim to their lines as tables do, since no part of them is a table either."""
    lines = search.free(region)
    rotated = [word for word in sideways if holds_centre(region, word)]
    rows = search.rows(lines)
    if not rows or (rotated and len(rotated) > 3 * sum(len(line.words) for line in lines)):
        return
    if rotated:
        rows = regrouped([*(piece for row in rows for piece in row), *sideways_pieces(rotated)])
    region = hull([region, *lines])
    candidate = read_cells(rows, region, search.ruling.within(region))
    if candidate is None:
        return
    reading = best_reading(candidate, drawn, search)
    parts = separate_tables(candidate, search) if reading.is_table else []
    if parts and parts[0].top == parts[1].top:  # one of two side by side may go on below the other
        parts = [with_outer_rows(part, search, boxed=drawn == "grid") for part in parts]
    if parts and all(len(search.free(part)) < len(lines) for part in parts):
        for part in parts:
            yield from _claims(part, drawn, search, sideways)
    elif reading.is_table or reading.kind in ("contents", "pairs"):
        yield _Claim(reading, lines, rotated)


def _part(claim: _Claim, page: int) -> PagePart:
    candidate = claim.reading.candidate
    indents = label_indents(candidate)
    table, edges = table_of(candidate.cells, candidate.header_rows, candidate.columns, page, indents)
    order = min(line.order for line in claim.lines)
    return PagePart(*candidate.region, "table", order=order, table=table, column_edges=tuple(edges))
