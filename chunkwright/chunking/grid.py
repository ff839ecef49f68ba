"""Smaller tables taken from a larger one, each under the header of its columns."""

from collections.abc import Sequence

from chunkwright.model.document import Cell, Table


class Grid:
    def __init__(self, table: Table, header_rows: int):
        self.header = range(header_rows)
        self.columns = range(table.column_count)
        self._reaching: list[list[Cell]] = [[] for _ in range(table.row_count)]
        for cell in table.cells:
            for row in range(cell.row, cell.row + cell.row_span):
                self._reaching[row].append(cell)
        self.body = range(header_rows, len(self._reaching))

    def cells(self, rows: Sequence[int]) -> list[Cell]:
        """A merged cell belongs to every row that it reaches."""
        return list(dict.fromkeys(cell for row in rows for cell in self._reaching[row]))

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> Table:
        kept_rows = [*self.header, *rows]
        new_row = {row: place for place, row in enumerate(kept_rows)}
        new_column = {column: place for place, column in enumerate(columns)}
        cells = []
        for cell in self.cells(kept_rows):
            down = [place for row, place in new_row.items() if 0 <= row - cell.row < cell.row_span]
            across = [
                new_column[c] for c in range(cell.column, cell.column + cell.column_span) if c in new_column
            ]
            if across:
                cells.append(Cell(down[0], across[0], cell.text, len(down), len(across), cell.page))
        return Table(tuple(sorted(cells, key=lambda cell: (cell.row, cell.column))), len(self.header))
