"""A header's lines -> its cells, with those that span several columns or rows."""

from math import inf

from chunkwright.layout.geometry import width
from chunkwright.layout.tables.columns import Columns, TextExtents
from chunkwright.layout.tables.draft_cells import DraftCell, cells_of_row
from chunkwright.layout.tables.edges import Edge, Ruling, SortedEdges
from chunkwright.layout.tables.pieces import Piece, Row
from chunkwright.model.captions import is_context_line, is_unit_line

CENTRED = 0.7  # ems


def header_cells(rows: list[Row], columns: Columns, ruling: Ruling) -> list[DraftCell]:
    """Lines over the same columns are one heading; headings over others make header rows."""
    if len(rows) > 1 and all(is_context_line(p.text) for p in rows[0]) and is_unit_line(rows[0][-1].text):
        # A unit line keeps a row to itself, from which it is lifted into the caption.
        under = header_cells(rows[1:], columns, ruling)
        for cell in under:
            cell.row, cell.last_row = cell.row + 1, cell.last_row + 1
        return cells_of_row(rows[0], 0, columns, ruling.vertical, in_header=True) + under
    if not columns.boxed:
        for at, row in reversed(list(enumerate(rows[:-1]))):
            for piece in row:
                _widen(piece, row, rows[at + 1 :], columns, ruling.horizontal)
        if len(rows) > 1:
            _widen_units(rows[-1], rows[-2], columns, ruling.horizontal)
    headings: list[DraftCell] = []
    lowest: dict[int, DraftCell] = {}
    for row in rows:
        for cell in cells_of_row(row, 0, columns, ruling.vertical, in_header=True):
            over = [lowest[column] for column in cell.columns if column in lowest]
            if over and _carries_on(over[0], cell, ruling.horizontal):
                over[0].pieces += cell.pieces
                continue
            cell.row = cell.last_row = max((other.row + 1 for other in over), default=0)
            headings.append(cell)
            lowest.update(dict.fromkeys(cell.columns, cell))
    next_row = [max((cell.row for cell in headings), default=0) + 1] * len(columns.extents)
    for cell in reversed(headings):
        cell.last_row = min(next_row[column] for column in cell.columns) - 1
        for column in cell.columns:
            next_row[column] = cell.row
    return headings


def _carries_on(upper: DraftCell, lower: DraftCell, horizontal: SortedEdges) -> bool:
    above, below = upper.pieces[-1], lower.pieces[0]
    if upper.columns != lower.columns:
        return False
    # An underline is no wider than its words, and parts nothing.
    return not any(
        edge.start < below.centre < edge.end and abs(edge.length - width(above)) > 0.3 * above.size
        for edge in horizontal.between(above.middle, below.middle)
    )


def _widen(piece: Piece, row: Row, below: list[Row], columns: Columns, horizontal: SortedEdges) -> None:
    """To the short rule under it, to the vertical rules beside it, or to what it is centred over."""
    extents = columns.extents
    rule = _own_rule(piece, row, below, horizontal)
    under = [at for at in range(len(extents)) if rule.start < extents.centre(at) < rule.end] if rule else []
    verticals = [at for at, ruled in enumerate(columns.ruled) if ruled]
    start, end = (
        max(at for at in verticals if at <= piece.first),
        min(at for at in verticals if at > piece.last),
    )
    if under:
        piece.first, piece.last = min(under[0], piece.first), max(under[-1], piece.last)
    elif start and piece.first < piece.last and sum(start <= other.first < end for other in row) == 1:
        piece.first, piece.last = start, end - 1
    elif piece.first and not _heads_one_column(piece, row, below[0], columns, horizontal):
        _spread_evenly(piece, row, columns.extents)


def _widen_units(row: Row, above: Row, columns: Columns, horizontal: SortedEdges) -> None:
    """Under the headings, a unit holds for all that it is centred on, unless it only ends one of them."""
    if len(row) < len(above) and all(piece.first and is_unit_line(piece.text) for piece in row):
        for piece in row:
            is_ruled_off = horizontal.crosses(above[0].middle, piece.middle, piece.centre)
            if piece.first < piece.last or is_ruled_off or not _sits_on_column(piece, columns):
                _spread_evenly(piece, row, columns.extents)


def _heads_one_column(piece: Piece, row: Row, below: Row, columns: Columns, horizontal: SortedEdges) -> bool:
    # Several headings may share one rule, each over its own columns.
    few = 1 < len(row) < len(columns.extents) / 2
    if piece.first < piece.last or (few and horizontal.crosses(piece.middle, below[0].middle, piece.centre)):
        return False
    if any(_are_flush(piece, other) for other in below):
        return True
    over_span = any(other.first <= piece.first <= other.last > other.first for other in below)
    return _sits_on_column(piece, columns) and not over_span


def _spread_evenly(piece: Piece, row: Row, extents: TextExtents) -> None:
    left = max((other.last + 1 for other in row if other.x0 < piece.x0), default=1)
    right = min((other.first for other in row if other.x0 > piece.x0), default=len(extents))
    others = [other for other in row if other is not piece and other.first]
    reach = min((abs(other.centre - piece.centre) for other in others), default=inf)
    choices = [
        (last - first, first, last)
        for first in range(max(left, 1), piece.first + 1)
        for last in range(piece.last, right)
        if extents.ends[last] - extents.starts[first] < reach + piece.size
        and abs((extents.starts[first] + extents.ends[last]) / 2 - piece.centre) < 2 * CENTRED * piece.size
    ]
    if choices:
        _, piece.first, piece.last = max(choices)


def _are_flush(a: Piece, b: Piece) -> bool:
    return min(abs(a.x0 - b.x0), abs(a.centre - b.centre), abs(a.x1 - b.x1)) < CENTRED * a.size


def _sits_on_column(piece: Piece, columns: Columns) -> bool:
    start, end = columns.extents.starts[piece.first], columns.extents.ends[piece.first]
    return min(abs(piece.x0 - start), abs(piece.centre - (start + end) / 2), abs(piece.x1 - end)) < piece.size


def _own_rule(piece: Piece, row: Row, below: list[Row], horizontal: SortedEdges) -> Edge | None:
    for edge in horizontal.between(piece.middle, below[-1][0].middle):
        if edge.start < piece.centre < edge.end:
            sharing = [row, *(line for line in below if line[0].middle < edge.at)]
            alone = all(sum(edge.start < other.centre < edge.end for other in line) < 2 for line in sharing)
            over = [p for line in sharing[1:] for p in line if edge.start < p.centre < edge.end]
            alone = alone and all(abs(p.centre - piece.centre) < 2 * p.size or p.x0 == piece.x0 for p in over)
            return edge if alone and edge.length > width(piece) + piece.size else None
    return None
