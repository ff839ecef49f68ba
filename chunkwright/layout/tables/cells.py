"""A region's text and edges -> cells."""

from bisect import bisect_left
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from chunkwright.layout.geometry import Rect, width
from chunkwright.layout.tables.boxes import Lattice, filled_boxes, find_lattice
from chunkwright.layout.tables.columns import Columns, TextExtents, cut_at_gutters, find_columns
from chunkwright.layout.tables.draft_cells import DraftCell, cells_of_row
from chunkwright.layout.tables.edges import Edge, Ruling
from chunkwright.layout.tables.header_cells import header_cells
from chunkwright.layout.tables.header_rows import count_header_lines
from chunkwright.layout.tables.pieces import LOOSEST_SPACE, Piece, Row, is_beside, regrouped
from chunkwright.layout.tables.rows import BodyRow, find_rows, is_one_row
from chunkwright.layout.text import ENUMERATOR
from chunkwright.model.han import is_cjk

MOST_COLUMNS = 80
MOST_LABEL_LINES = 3
SMALL_LABEL = 0.87  # of the size of the value under it


class TableCandidate(NamedTuple):
    """A region read as a table, which it may yet prove not to be."""

    region: Rect
    ruling: Ruling
    columns: Columns
    header: list[DraftCell]
    body: list[DraftCell]

    @property
    def cells(self) -> list[DraftCell]:
        return self.header + self.body

    @property
    def is_headed(self) -> bool:
        """Nearly every column has a heading, which its type or a rule sets off."""
        heads = [cell.pieces[-1] for cell in self.header]
        if len(heads) < max(2, len(self.columns.extents) - 1):
            return False
        ruled = self.ruling.horizontal.cover(max(p.middle for p in heads), self.body[0].pieces[0].middle)
        last = self.body[-1].pieces[0].line.style
        styles = {piece.line.style for piece in heads}
        marked = all((style.bold and not last.bold) or style.color != last.color for style in styles)
        return marked or ruled > width(self.region) / 2

    @property
    def header_rows(self) -> int:
        return max((cell.last_row + 1 for cell in self.header), default=0)


def read_cells(lines: list[Row], region: Rect, ruling: Ruling) -> TableCandidate | None:
    """By its boxes where they part every cell, and otherwise by the gaps in its text."""
    if max(map(len, lines)) > MOST_COLUMNS:
        return None
    lattice = find_lattice(region, ruling) if ruling.vertical.all else None
    if lattice and (boxes := filled_boxes(lines, lattice)):
        lines = regrouped(piece for box in boxes for piece in box.pieces)
        if _has_small_labels(boxes) or _are_cells(boxes, lattice):
            return _boxed(lines, boxes, lattice, region, ruling)
    return _by_gaps(lines, region, ruling)


def _are_cells(boxes: list[DraftCell], lattice: Lattice) -> bool:
    """No box holds several columns, or several records."""
    if len(lattice.xs) < 3:
        return False
    parted = 0
    for box in [box for box in boxes if box.pieces[1:]]:
        pairs = [pair for pair in pairwise(box.pieces) if is_beside(*pair) and _are_two_cells(*pair)]
        if pairs and any(lattice.slot(left)[1] != lattice.slot(right)[1] for left, right in pairs):
            return False
        if box.row < box.last_row and len({lattice.slot(p)[0] for p in box.pieces if p.is_value}) > 1:
            return False  # the rule between two figures is broken, as on a scan
        parted += len(pairs)
    if parted > max(1, len(boxes) / 20):
        return False
    rows = len(lattice.ys) - 1
    for at, row in groupby(boxes, key=attrgetter("row")):
        own = [box for box in row if box.row == box.last_row]
        if len([box for box in own if box.pieces[1:]]) > 1:
            band = regrouped(piece for box in own for piece in box.pieces)
            if not is_one_row(band, lattice.xs, only_band=at == rows - 1 < 2):
                return False
    return True


def _are_two_cells(left: Piece, right: Piece) -> bool:
    if ENUMERATOR.fullmatch(left.text) or (is_cjk(left.text[-1]) and is_cjk(right.text[0])):
        return False
    return (left.is_number and right.is_number) or right.x0 - left.x1 > LOOSEST_SPACE * right.size


def _boxed(
    lines: list[Row], boxes: list[DraftCell], lattice: Lattice, region: Rect, ruling: Ruling
) -> TableCandidate:
    is_form = _has_small_labels(boxes) or not any(box.first for box in boxes)  # or has labels beside blanks
    count = count_header_lines(lines, region, ruling) if len(lines) > 1 and not is_form else 0
    heads = {piece for line in lines[:count] for piece in line}
    rows = max((box.row + 1 for box in boxes if box.pieces[0] in heads), default=0)
    rows = max((box.last_row + 1 for box in boxes if box.row < rows), default=0)
    count = bisect_left(boxes, rows, key=attrgetter("row")) % len(boxes)
    xs = lattice.xs
    columns = Columns(xs, [True] * len(xs), TextExtents(pairwise(xs)), True)
    return TableCandidate(region, ruling, columns, boxes[:count], boxes[count:])


def _has_small_labels(boxes: list[DraftCell]) -> bool:
    """As in a form, where each box has its label over its value."""
    labelled = [box.pieces for box in boxes if box.pieces[0].size < SMALL_LABEL * box.pieces[-1].size]
    return sum(not is_beside(pieces[0], pieces[-1]) for pieces in labelled) > len(boxes) / 2


def _by_gaps(lines: list[Row], region: Rect, ruling: Ruling) -> TableCandidate | None:
    count = count_header_lines(lines, region, ruling) if len(lines) > 1 else 0
    columns = find_columns(lines[:count], lines[count:], region, ruling)
    if len(columns.extents) > MOST_COLUMNS:
        return None
    lines = [cut_at_gutters(line, columns) for line in lines]
    for line in lines:
        for piece in line:
            columns.place(piece)
    header = header_cells(lines[:count], columns, ruling)
    first = max((cell.last_row + 1 for cell in header), default=0)
    rows = find_rows(lines[count:], columns, ruling.horizontal)
    body = [cells_of_row(row.pieces, at, columns, ruling.vertical) for at, row in enumerate(rows, first)]
    _merge_down(body, rows, columns, ruling)
    if not columns.boxed:
        _span_groups(body, rows)
    return TableCandidate(region, ruling, columns, header, [cell for row in body for cell in row])


def _merge_down(body: list[list[DraftCell]], rows: list[BodyRow], columns: Columns, ruling: Ruling) -> None:
    """A rule between two rows that stops short of a column leaves one cell there."""
    first = body[0][0].row
    heights = [(min(p.middle for p in row.pieces), max(p.middle for p in row.pieces)) for row in rows]
    between = [ruling.horizontal.between(upper[1], lower[0]) for upper, lower in pairwise(heights)]
    left, right = columns.extents.centre(0), columns.extents.centre(len(columns.extents) - 1)
    broken = {
        at
        for at, edges in enumerate(between)
        if rows[at].band != rows[at + 1].band and not any(e.start < left and e.end > right for e in edges)
    }
    if not broken:
        return
    taken = {(cell.row, column): cell for row in body for cell in row for column in cell.columns}

    def is_open(at: int, cell: DraftCell) -> bool:
        """Between the row at this place and the next."""
        if at not in broken:
            return False
        edges = between[at]
        if not columns.boxed and not _only_spares_labels(edges, cell, columns):
            return False
        centres = [columns.extents.centre(column) for column in cell.columns]
        return not any(edge.start < x < edge.end for edge in edges for x in centres)

    for row in body:
        for cell in list(row):
            while is_open(cell.row - first - 1, cell) and not any(
                (cell.row - 1, column) in taken for column in cell.columns
            ):
                cell.row -= 1
                taken.update(((cell.row, column), cell) for column in cell.columns)
            while is_open(cell.last_row - first, cell):
                below = {taken.get((cell.last_row + 1, column)) for column in cell.columns}
                lower = next((other for other in below if other), None)
                if lower and (
                    len(below) > 1 or not _is_rest_of(cell, lower, body[lower.row - first], columns)
                ):
                    break
                if lower:
                    cell.pieces += lower.pieces
                    body[lower.row - first].remove(lower)
                cell.last_row += 1
                taken.update(((cell.last_row, column), cell) for column in cell.columns)


def _only_spares_labels(edges: list[Edge], cell: DraftCell, columns: Columns) -> bool:
    """Unlike the rules over a sum, it runs unbroken from a column of text to the table's end."""
    return (
        len(edges) == 1
        and not edges[0].shade
        and edges[0].start > cell.pieces[0].x1
        and edges[0].end > columns.extents.ends[-1] - cell.pieces[0].size
    )


def _is_rest_of(upper: DraftCell, lower: DraftCell, row: list[DraftCell], columns: Columns) -> bool:
    above, below = upper.pieces[-1], lower.pieces[0]
    if upper.columns != lower.columns or (above.is_number and below.is_number):
        return False
    if below.text[0].islower():
        return True
    own_row = any(
        other is not lower
        and other.pieces[0].is_number
        and abs(other.pieces[0].baseline - below.baseline) < 1
        for other in row
    )
    close = below.baseline - above.baseline < 1.4 * below.size
    return (close and columns.boxed) or (not own_row and (close or columns.boxed))


def _span_groups(body: list[list[DraftCell]], rows: list[BodyRow]) -> None:
    """One label that is centred on the rows between two rules belongs to them all."""
    for _, group in groupby(zip(body, rows, strict=True), key=lambda pair: pair[1].band):
        band = [cells for cells, _ in group if cells]
        labels = [cells[0] for cells in band if cells[0].first == 0]
        if len(band) <= len(labels) or not labels or not _is_one_label(labels, band[0][0].row):
            continue
        label, top, bottom = labels[0], band[0][-1], band[-1][-1]
        middle = (label.pieces[0].middle + labels[-1].pieces[-1].middle) / 2
        if abs(middle - (top.pieces[0].middle + bottom.pieces[-1].middle) / 2) < label.pieces[0].size * 0.8:
            for cells in band:
                if cells[0].first == 0 and cells[0] is not label:
                    label.pieces += cells.pop(0).pieces
            label.row, label.last_row = min(label.row, top.last_row), max(labels[-1].row, bottom.row)


def _is_one_label(labels: list[DraftCell], first_row: int) -> bool:
    """Its lines may have fallen into neighbouring rows, though not into the first."""
    if any(label.last or label.row != label.last_row for label in labels):
        return False
    together = labels[-1].row - labels[0].row == len(labels) - 1
    return len(labels) == 1 or (together and len(labels) <= MOST_LABEL_LINES and labels[0].row > first_row)
