"""Some of a table's rows and columns: as a smaller table under their header, and as boxes on its pages."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from chunkwright.model.blocks import Block, Box, Cell, Table


class Selection(NamedTuple):
    """Each in ascending order."""

    header: Sequence[int]
    rows: Sequence[int]
    columns: Sequence[int]


class TableSlicer:
    def __init__(self, table: Table):
        self.columns, self.row_count = range(table.column_count), table.row_count
        self._reaching: list[list[Cell]] = [[] for _ in range(self.row_count)]
        for cell in table.cells:
            for row in range(cell.row, cell.row + cell.row_span):
                self._reaching[row].append(cell)
        self._indexed_rows: list[int] = []
        self._by_column: dict[int, list[Cell]] = {}

    def cells(self, rows: Sequence[int]) -> list[Cell]:
        """A merged cell belongs to every row that it reaches."""
        return list(dict.fromkeys(cell for row in rows for cell in self._reaching[row]))

    def filled(self, rows: Sequence[int]) -> list[Cell]:
        return [cell for cell in self.cells(rows) if cell.text.strip()]

    def selected(self, selection: Selection) -> list[Cell]:
        kept_rows = [*selection.header, *selection.rows]
        if len(selection.columns) == len(self.columns):
            return self.cells(kept_rows)
        # Wide rows are asked for a few columns at a time, before any other rows are.
        if kept_rows != self._indexed_rows:
            self._indexed_rows, self._by_column = kept_rows, defaultdict(list)
            for cell in self.cells(kept_rows):
                for column in columns_of(cell):
                    self._by_column[column].append(cell)
        return list(dict.fromkeys(cell for column in selection.columns for cell in self._by_column[column]))

    def slice(self, selection: Selection) -> Table:
        kept_rows, kept_columns = [*selection.header, *selection.rows], selection.columns
        cells = []
        for cell in self.selected(selection):
            row, column = bisect_left(kept_rows, cell.row), bisect_left(kept_columns, cell.column)
            row_span = bisect_left(kept_rows, cell.row + cell.row_span) - row
            column_span = bisect_left(kept_columns, cell.column + cell.column_span) - column
            cells.append(Cell(row, column, cell.text, row_span, column_span, cell.page, indent=cell.indent))
        return Table(tuple(sorted(cells, key=lambda cell: (cell.row, cell.column))), len(selection.header))


def has_text(table: Table) -> bool:
    return any(cell.text.strip() for cell in table.cells)


def plain(table: Table) -> Table:
    """As a chunk holds it, without its cells' boxes."""
    return Table(tuple(cell._replace(box=None, continued=()) for cell in table.cells), table.header_rows)


def columns_of(cell: Cell) -> range:
    return range(cell.column, cell.column + cell.column_span)


class TableBoxes:
    """A table's block has a box for each caption, and for each stretch of it in one column of one page."""

    def __init__(self, block: Block, cells: Sequence[Cell], slicer: TableSlicer):
        self._block, self._slicer = block, slicer
        self._on_page: dict[int, list[Box]] = defaultdict(list)
        for box in block.boxes:
            self._on_page[box.page].append(box)
        stretches = {self._stretch(box) for cell in cells for box in _boxes(cell)}
        self.captions = tuple(box for box in block.boxes if stretches and box not in stretches)

    def of_rows(self, rows: range, pages: set[int]) -> tuple[Box, ...]:
        by_stretch: dict[Box, list[Box]] = defaultdict(list)
        for cell in self._slicer.cells(rows):
            # The words of a cell that reaches other rows too may stand beside any of them.
            is_own = cell.row >= rows.start and cell.row + cell.row_span <= rows.stop
            for box in _boxes(cell):
                if is_own and box.page in pages:
                    by_stretch[self._stretch(box)].append(box)
        if not by_stretch:
            return tuple(box for box in self._block.boxes if box.page in pages and box not in self.captions)
        return tuple(map(_hull, by_stretch.values()))

    def _stretch(self, cell: Box) -> Box:
        x, y = (cell.x0 + cell.x1) / 2, (cell.top + cell.bottom) / 2
        return min(
            self._on_page[cell.page],
            key=lambda box: max(box.x0 - x, x - box.x1, box.top - y, y - box.bottom, 0),
            default=cell,
        )


def _boxes(cell: Cell) -> tuple[Box, ...]:
    return (cell.box, *cell.continued) if cell.box else ()


def _hull(boxes: Sequence[Box]) -> Box:
    pages, lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(pages[0], min(lefts), min(tops), max(rights), max(bottoms))
