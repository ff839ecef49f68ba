"""Smaller tables taken from a larger one, each under the header of its columns."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from chunkwright.model.blocks import Cell, Table


class Grid:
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

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> Table:
        kept_rows, kept_columns = [*self.header, *rows], list(columns)
        cells = []
        for cell in self.cells_with_header(rows, columns):
            row, column = bisect_left(kept_rows, cell.row), bisect_left(kept_columns, cell.column)
            row_span = bisect_left(kept_rows, cell.row + cell.row_span) - row
            column_span = bisect_left(kept_columns, cell.column + cell.column_span) - column
            cells.append(Cell(row, column, cell.text, row_span, column_span, cell.page))
        return Table(tuple(sorted(cells, key=lambda cell: (cell.row, cell.column))), len(self.header))
