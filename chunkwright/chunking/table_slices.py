"""Some of a table's rows and columns: as a smaller table under their header, and as boxes on its pages."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from chunkwright.model.blocks import Block, Box, Cell, Table


class TableSlicer:
    """Rows and columns are asked for in ascending order."""

    def __init__(self, table: Table, header_rows: int):
        self.header = range(header_rows)
        self.columns = range(table.column_count)
        self._reaching: list[list[Cell]] = [[] for _ in range(table.row_count)]
        for cell in table.cells:
            for row in range(cell.row, cell.row + cell.row_span):
                self._reaching[row].append(cell)
        self.body = range(header_rows, len(self._reaching))
        self._indexed_rows: list[int] = []
        self._by_column: dict[int, list[Cell]] = {}

    def cells(self, rows: Sequence[int]) -> list[Cell]:
        """A merged cell belongs to every row that it reaches."""
        return list(dict.fromkeys(cell for row in rows for cell in self._reaching[row]))

    def cells_with_header(self, rows: Sequence[int], columns: Sequence[int]) -> list[Cell]:
        kept_rows = [*self.header, *rows]
        if len(columns) == len(self.columns):
            return self.cells(kept_rows)
        # A wide row is asked for a few columns at a time, before any other row is.
        if kept_rows != self._indexed_rows:
            self._indexed_rows, self._by_column = kept_rows, defaultdict(list)
            for cell in self.cells(kept_rows):
                for column in range(cell.column, cell.column + cell.column_span):
                    self._by_column[column].append(cell)
        return list(dict.fromkeys(cell for column in columns for cell in self._by_column[column]))

    def slice(self, rows: Sequence[int], columns: Sequence[int]) -> Table:
        kept_rows, kept_columns = [*self.header, *rows], list(columns)
        cells = []
        for cell in self.cells_with_header(rows, columns):
            row, column = bisect_left(kept_rows, cell.row), bisect_left(kept_columns, cell.column)
            row_span = bisect_left(kept_rows, cell.row + cell.row_span) - row
            column_span = bisect_left(kept_columns, cell.column + cell.column_span) - column
            cells.append(Cell(row, column, cell.text, row_span, column_span, cell.page))
        return Table(tuple(sorted(cells, key=lambda cell: (cell.row, cell.column))), len(self.header))


class TableBoxes:
    """A table's block has a box for each caption, and for each stretch of it in one column of one page."""

    def __init__(self, block: Block, cells: Sequence[Cell], slicer: TableSlicer):
        self._block, self._slicer = block, slicer
        self._on_page: dict[int, list[Box]] = defaultdict(list)
        for box in block.boxes:
            self._on_page[box.page].append(box)
        stretches = {self._stretch(box) for cell in cells for box in _boxes(cell)}
        self.captions = tuple(box for box in block.boxes if stretches and box not in stretches)

    def of_rows(self, rows: Sequence[int], pages: set[int], with_caption: bool) -> tuple[Box, ...]:
        """The header and the caption are cited only with the rows that they stand beside."""
        body = self._slicer.body
        start = 0 if rows[0] == body[0] else rows[0]
        by_stretch: dict[Box, list[Box]] = defaultdict(list)
        for cell in self._slicer.cells(range(start, rows[-1] + 1)):
            # The words of a cell that reaches other rows too may stand beside any of them.
            is_own = cell.row >= start and cell.row + cell.row_span <= rows[-1] + 1
            for box in _boxes(cell):
                if is_own and box.page in pages:
                    by_stretch[self._stretch(box)].append(box)
        if not by_stretch:
            return tuple(box for box in self._block.boxes if box.page in pages)
        beside_caption = rows[-1] == body[-1] if self._block.caption_below else start == 0
        captions = self.captions if with_caption and beside_caption else ()
        return (*map(_hull, by_stretch.values()), *(box for box in captions if box.page in pages))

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
