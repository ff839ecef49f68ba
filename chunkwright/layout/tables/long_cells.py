"""What tells a table of long cells from columns of prose.

A row is as tall as its longest cell, so the others leave room under them. A page's columns leave none.
"""

from itertools import pairwise

from chunkwright.layout.tables.draft_cells import CellRow, DraftCell
from chunkwright.layout.tables.edges import SortedEdges
from chunkwright.layout.tables.pieces import STAGGERED, is_beside, regrouped
from chunkwright.layout.tables.row_fitting import level_settings
from chunkwright.layout.tables.search import RAGGED
from chunkwright.layout.text import ends_sentence


def wraps(row: CellRow) -> bool:
    return any(not is_beside(cell.pieces[0], cell.pieces[-1]) for cell in row)


def count_whole_rows(rows: list[CellRow], columns: int) -> int:
    """Those with every column, and with one whole paragraph or phrase in each."""
    margins: dict[int, float] = {}
    for cell in (cell for row in rows for cell in row):
        margins[cell.first] = max(margins.get(cell.first, 0), *(piece.x1 for piece in cell.pieces))
    return sum(
        len(row) == columns
        and _is_level(row)
        and all(_is_paragraph(cell, margins[cell.first]) for cell in row)
        for row in rows
    )


def count_breaks(rows: list[CellRow], horizontal: SortedEdges) -> int:
    """How often the next row waits for the longest cell, or for a rule."""
    count = 0
    for row, after in pairwise(rows):
        ends = {cell.first: cell.pieces[-1] for cell in row}
        pairs = [(ends[cell.first], cell.pieces[0]) for cell in after if cell.first in ends]
        if len(pairs) > 1:
            gaps = [below.baseline - above.baseline for above, below in pairs]
            above, below = pairs[0]
            is_ruled = horizontal.crosses(above.middle, below.middle, above.centre)
            count += is_ruled or max(gaps) - min(gaps) > STAGGERED * above.size
    return count


def _is_level(row: CellRow) -> bool:
    spans = [(cell.pieces[0].baseline, cell.pieces[-1].baseline) for cell in row]
    return any(level_settings(spans, row[0].pieces[0].size))


def _is_paragraph(cell: DraftCell, margin: float) -> bool:
    *inner, last = (line[-1] for line in regrouped(cell.pieces))
    short = margin - RAGGED * (margin - cell.pieces[0].x0)
    is_broken = any(piece.x1 < short and ends_sentence(piece.text) for piece in inner)
    is_ended = not inner or last.x1 < short or ends_sentence(last.text)
    return is_ended and not is_broken and not cell.pieces[0].text[0].islower()
