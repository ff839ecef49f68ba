"""Cells while they are being put together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

from chunkwright.layout.geometry import Rect, hull
from chunkwright.layout.tables.columns import Columns
from chunkwright.layout.tables.edges import SNAP, SortedEdges
from chunkwright.layout.tables.pieces import Piece, regrouped
from chunkwright.layout.text import join_lines
from chunkwright.model.blocks import Box, Cell, Table
from chunkwright.model.han import is_cjk

NARROWEST_BLANK = 2.0  # ems; a narrower empty column is only spacing


@dataclass(slots=True, eq=False)
class DraftCell:
    row: int
    last_row: int
    first: int
    last: int
    pieces: list[Piece]

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def text(self) -> str:
        if len(self.pieces) == 1:
            return self.pieces[0].line.marked.strip("\n")
        rotated = [piece for piece in self.pieces if piece.top != piece.line.top]
        upright = regrouped([piece for piece in self.pieces if piece.top == piece.line.top])
        rotated.sort(key=lambda piece: piece.line.baseline)
        text = join_lines([*(piece.line.marked for piece in rotated), *map(_spelt, upright)])
        return "\n".join(filter(None, map(str.strip, text.split("\n"))))  # a nested table brings line breaks


CellRow = list[DraftCell]


def in_rows(cells: Iterable[DraftCell]) -> list[CellRow]:
    by_row = attrgetter("row")
    return [list(row) for _, row in groupby(sorted(cells, key=by_row), key=by_row)]


def bounds(cells: CellRow) -> Rect:
    return hull([piece for cell in cells for piece in cell.pieces])


def has_values(row: CellRow) -> bool:
    return any(cell.pieces[0].is_value for cell in row)


def cells_of_row(
    pieces: Iterable[Piece], row: int, columns: Columns, verticals: SortedEdges, in_header: bool = False
) -> list[DraftCell]:
    """The cells of one row, each as wide as its text, or as the box around it."""
    cells: list[DraftCell] = []
    for piece in sorted(pieces, key=attrgetter("first", "baseline", "x0")):
        if cells and piece.first <= cells[-1].last:
            cells[-1].pieces.append(piece)
            cells[-1].last = max(cells[-1].last, piece.last)
        else:
            cells.append(DraftCell(row, row, piece.first, piece.last, [piece]))
    for at, cell in enumerate(cells):
        left = cells[at - 1].last + 1 if at else 0
        right = cells[at + 1].first - 1 if at + 1 < len(cells) else len(columns.extents) - 1
        if (cell.first > left or cell.last < right) and (in_header or _is_boxed_in(cell, columns, verticals)):
            y = cell.pieces[0].middle
            while cell.first > left and _is_open(cell.first, y, columns, verticals):
                cell.first -= 1
            while cell.last < right and _is_open(cell.last + 1, y, columns, verticals):
                cell.last += 1
    return cells


def _is_open(edge: int, y: float, columns: Columns, verticals: SortedEdges) -> bool:
    x = columns.edges[edge]
    return columns.ruled[edge] and not verticals.crosses(x - SNAP, x + SNAP, y)


def _is_boxed_in(cell: DraftCell, columns: Columns, verticals: SortedEdges) -> bool:
    """Where a row has no vertical rules at all, a missing one says nothing."""
    return verticals.crosses(columns.edges[0] - SNAP, columns.edges[-1] + SNAP, cell.pieces[0].middle)


def _spelt(side_by_side: Sequence[Piece]) -> str:
    text = side_by_side[0].line.marked
    for before, piece in pairwise(side_by_side):
        # Short Chinese labels are spread out to the width of long ones.
        spread = is_cjk(before.text[-1]) and is_cjk(piece.text[0])
        text += piece.line.marked if spread else " " + piece.line.marked
    return text


def table_of(
    cells: list[DraftCell], header_rows: int, columns: Columns, page: int, indents: dict[DraftCell, int]
) -> tuple[Table, list[float]]:
    """The table without the rows and columns in which no cell starts, and the edges of its columns."""
    rows = _renumbering({cell.row for cell in cells}, max(cell.last_row for cell in cells))
    used = {cell.first for cell in cells}
    covered = {column for cell in cells for column in cell.columns}
    used.update(
        column
        for column, (x0, x1) in enumerate(pairwise(columns.edges))
        if column not in covered and x1 - x0 > NARROWEST_BLANK * cells[0].pieces[0].size
    )
    across = _renumbering(used, len(columns.extents))
    finished = []
    for cell in sorted(cells, key=attrgetter("row", "first")):
        row, column, pieces = rows[cell.row], across[cell.first], cell.pieces
        text = pieces[0] if len(pieces) == 1 else hull(pieces)
        box = Box(page, columns.edges[cell.first], text.top, columns.edges[cell.last + 1], text.bottom)
        down, wide = rows[cell.last_row] - row + 1, across[cell.last] - column + 1
        finished.append(Cell(row, column, cell.text, down, wide, page, box, indent=indents.get(cell, 0)))
    edges = [columns.edges[0], *(columns.edges[column] for column in sorted(used)[1:]), columns.edges[-1]]
    return Table(tuple(finished), header_rows), edges


def _renumbering(used: set[int], highest: int) -> list[int]:
    numbers, count = [], 0
    for number in range(highest + 1):
        count += number in used
        numbers.append(count - 1)
    return numbers
