"""Cells while they are being put together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from chunkwright.layout.geometry import hull
from chunkwright.layout.tables.columns import Columns
from chunkwright.layout.tables.edges import SNAP, Edges
from chunkwright.layout.tables.pieces import LOOSEST_SPACE, Piece, regrouped
from chunkwright.layout.text import join_lines
from chunkwright.model.blocks import Box, Cell, Table
from chunkwright.model.han import is_cjk

NARROWEST_BLANK = 2.0  # ems; a narrower empty column is only spacing


@dataclass(slots=True, eq=False)
class Slot:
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
            return self.pieces[0].marked
        rotated = [piece for piece in self.pieces if piece.top != piece.line.top]
        upright = regrouped(piece for piece in self.pieces if piece.top == piece.line.top)
        rotated.sort(key=lambda piece: piece.line.baseline)
        return join_lines([*(piece.marked for piece in rotated), *map(_spelt, upright)])


def slots_of(
    pieces: Iterable[Piece], row: int, columns: Columns, walls: Edges, in_header: bool = False
) -> list[Slot]:
    """The cells of one row, each as wide as its text, or as the box around it."""
    slots: list[Slot] = []
    for piece in sorted(pieces, key=attrgetter("first", "baseline", "x0")):
        if slots and (piece.first <= slots[-1].last or _runs_on(slots[-1].pieces[-1], piece, columns, walls)):
            slots[-1].pieces.append(piece)
            slots[-1].last = max(slots[-1].last, piece.last)
        else:
            slots.append(Slot(row, row, piece.first, piece.last, [piece]))
    for at, slot in enumerate(slots):
        left = slots[at - 1].last + 1 if at else 0
        right = slots[at + 1].first - 1 if at + 1 < len(slots) else len(columns.cores) - 1
        if (slot.first > left or slot.last < right) and (in_header or _is_boxed_in(slot, columns, walls)):
            y = slot.pieces[0].middle
            while slot.first > left and _is_open(slot.first, y, columns, walls):
                slot.first -= 1
            while slot.last < right and _is_open(slot.last + 1, y, columns, walls):
                slot.last += 1
    return slots


def _is_open(edge: int, y: float, columns: Columns, walls: Edges) -> bool:
    x = columns.edges[edge]
    return columns.ruled[edge] and not walls.crosses(x - SNAP, x + SNAP, y)


def _is_boxed_in(slot: Slot, columns: Columns, walls: Edges) -> bool:
    """Where a row has no upright rules at all, a missing one says nothing."""
    return walls.crosses(columns.edges[0] - SNAP, columns.edges[-1] + SNAP, slot.pieces[0].middle)


def _runs_on(left: Piece, right: Piece, columns: Columns, walls: Edges) -> bool:
    return (
        0 < right.x0 - left.x1 < LOOSEST_SPACE * right.size
        and not (left.figure or right.figure)
        and _is_open(right.first, right.middle, columns, walls)
        and walls.crosses(columns.edges[0] - SNAP, left.x0, right.middle)
    )


def _spelt(side_by_side: Sequence[Piece]) -> str:
    text = side_by_side[0].marked
    for before, piece in pairwise(side_by_side):
        # Short Chinese labels are spread out to the width of long ones.
        spread = is_cjk(before.text[-1]) and is_cjk(piece.text[0])
        text += piece.marked if spread else " " + piece.marked
    return text


def table_of(slots: list[Slot], header_rows: int, columns: Columns, page: int) -> tuple[Table, list[float]]:
    """The table without the rows and columns in which no cell starts, and the edges of its columns."""
    rows = _renumbering({slot.row for slot in slots}, max(slot.last_row for slot in slots))
    used = {slot.first for slot in slots}
    covered = {column for slot in slots for column in slot.columns}
    used.update(
        column
        for column, (x0, x1) in enumerate(pairwise(columns.edges))
        if column not in covered and x1 - x0 > NARROWEST_BLANK * slots[0].pieces[0].size
    )
    across = _renumbering(used, len(columns.cores))
    cells = []
    for slot in sorted(slots, key=attrgetter("row", "first")):
        row, column, pieces = rows[slot.row], across[slot.first], slot.pieces
        text = pieces[0] if len(pieces) == 1 else hull(pieces)
        box = Box(page, columns.edges[slot.first], text.top, columns.edges[slot.last + 1], text.bottom)
        down, wide = rows[slot.last_row] - row + 1, across[slot.last] - column + 1
        cells.append(Cell(row, column, slot.text, down, wide, page, box))
    edges = [columns.edges[0], *(columns.edges[column] for column in sorted(used)[1:]), columns.edges[-1]]
    return Table(tuple(cells), header_rows), edges


def _renumbering(used: set[int], highest: int) -> list[int]:
    numbers, count = [], 0
    for number in range(highest + 1):
        count += number in used
        numbers.append(count - 1)
    return numbers
