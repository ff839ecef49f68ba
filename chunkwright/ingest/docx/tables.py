"""Word's rows, with their spans and vertical merges, as cells on a grid."""

from collections.abc import Callable

from chunkwright.ingest.docx.xml import Element, W, children, is_on, number, value
from chunkwright.model.blocks import Cell, Table

_MAX_COLUMNS = 63  # Word's own limit, and so a bound on the spans of a damaged file


def read_table(element: Element, cell_text: Callable[[Element, bool], str]) -> Table:
    """`cell_text` is given each cell, and whether a tracked change deletes it."""
    cells: list[Cell] = []
    above: dict[int, int] = {}  # for each column of the last row, which of `cells` reaches it
    row = marked_header_rows = 0
    for row_element in children(element, "tr"):
        row_properties = row_element.find(W + "trPr")
        row_deleted = value(row_properties, "del") is not None
        column = min(number(row_properties, "gridBefore") or 0, _MAX_COLUMNS)
        here: dict[int, int] = {}
        for cell in children(row_element, "tc"):
            properties = cell.find(W + "tcPr")
            text = cell_text(cell, row_deleted or value(properties, "cellDel") is not None)
            if row_deleted:
                continue
            span = min(number(properties, "gridSpan") or 1, _MAX_COLUMNS)
            upper = cells[above[column]] if column in above else None
            if upper and upper.column_span == span and value(properties, "vMerge") in ("", "continue"):
                here[column] = above[column]
                joined = f"{upper.text}\n{text}".strip()
                cells[here[column]] = upper._replace(text=joined, row_span=upper.row_span + 1)
            else:
                here[column] = len(cells)
                cells.append(Cell(row, column, text, 1, span))
            column += span
        if here:
            marked_header_rows += marked_header_rows == row and is_on(value(row_properties, "tblHeader"))
            above, row = here, row + 1
    # Few authors mark their header, so it is the first row and those that its cells reach down into.
    header_rows = marked_header_rows or max((cell.row_span for cell in cells if cell.row == 0), default=1)
    return Table(tuple(cells), header_rows if header_rows < row else 1)
