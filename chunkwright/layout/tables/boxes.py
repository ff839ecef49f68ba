"""A table whose rules box in every cell: the boxes are its cells, however their text wraps."""

from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from chunkwright.layout.geometry import Rect
from chunkwright.layout.tables.draft_cells import DraftCell
from chunkwright.layout.tables.edges import SNAP, Edge, Ruling, SortedEdges, in_line
from chunkwright.layout.tables.pieces import Piece, Row
from chunkwright.layout.tables.wrapped_numbers import with_whole_number

MOST_BOXES = 20_000

Slot = tuple[int, int]  # row, column


class Lattice(NamedTuple):
    """The lines that rules lie on, and for each line, along which of its steps a rule does."""

    xs: list[float]
    ys: list[float]
    walls: list[set[int]]
    floors: list[set[int]]

    def slot(self, piece: Piece) -> Slot:
        return bisect_right(self.ys[1:-1], piece.middle), bisect_right(self.xs[1:-1], piece.centre)

    def box_around(self, row: int, column: int) -> DraftCell:
        box = DraftCell(row, row, column, column, [])
        while row not in self.walls[box.first]:
            box.first -= 1
        while row not in self.walls[box.last + 1]:
            box.last += 1
        while self.floors[box.row].isdisjoint(box.columns):
            box.row -= 1
        while self.floors[box.last_row + 1].isdisjoint(box.columns):
            box.last_row += 1
        return box


def find_lattice(region: Rect, ruling: Ruling) -> Lattice | None:
    """Underlines and check boxes reach from no rule to another, and so are left out."""
    uprights = _inner_lines(ruling.vertical, region.x0, region.x1)
    levels = _inner_lines(ruling.horizontal, region.top, region.bottom)
    if len(uprights) * len(levels) > MOST_BOXES:
        return None
    while True:
        xs = [region.x0, *(line[0].at for line in uprights), region.x1]
        ys = [region.top, *(line[0].at for line in levels), region.bottom]
        walls, floors = [_steps(line, ys) for line in uprights], [_steps(line, xs) for line in levels]
        if all(walls) and all(floors):
            side, end = set(range(len(ys) - 1)), set(range(len(xs) - 1))
            return Lattice(xs, ys, [side, *walls, side], [end, *floors, end])
        # Those that part nothing go first, since they may be all that keeps others from spanning a step.
        uprights = [line for line, steps in zip(uprights, walls, strict=True) if steps]
        levels = [line for line, steps in zip(levels, floors, strict=True) if steps]


def _inner_lines(edges: SortedEdges, low: float, high: float) -> list[list[Edge]]:
    return in_line(edges.between(low + 2 * SNAP, high - 2 * SNAP))


def _steps(line: list[Edge], stops: list[float]) -> set[int]:
    # Text may overhang the outer rules.
    stops = [stops[0] + SNAP, *stops[1:-1], stops[-1] - SNAP]
    spanned: set[int] = set()
    for edge in line:
        first = bisect_right(stops, edge.start - 1.5 * SNAP)
        spanned.update(range(first, bisect_right(stops, edge.end + 1.5 * SNAP) - 1))
    return spanned


def filled_boxes(lines: list[Row], lattice: Lattice) -> list[DraftCell] | None:
    """In reading order. None where the rules enclose shapes that overlap."""
    at_slot: dict[Slot, DraftCell] = {}
    boxes = []
    for line in lines:
        for piece in line:
            slot = lattice.slot(piece)
            if slot not in at_slot:
                box = lattice.box_around(*slot)
                for row in range(box.row, box.last_row + 1):
                    for column in box.columns:
                        if at_slot.setdefault((row, column), box) is not box:
                            return None
                boxes.append(box)
            box = at_slot[slot]
            box.pieces.append(piece)
            piece.first, piece.last = box.first, box.last
    for box in [box for box in boxes if box.pieces[1:]]:
        box.pieces = with_whole_number(box.pieces, lattice.xs[box.last + 1] - lattice.xs[box.first])
    return sorted(boxes, key=attrgetter("row", "first"))
