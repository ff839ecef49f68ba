"""Word's tables: as cells on a grid, or as prose where they only lay text out on the page."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from chunkwright.ingest.docx.measures import stated, stated_indent
from chunkwright.ingest.docx.styles import WordStyles
from chunkwright.ingest.docx.xml import children, draws_borders, number, value
from chunkwright.ingest.office.package import Element, W, is_on
from chunkwright.ingest.structure.lines import HANGING_LABEL, StyledLine
from chunkwright.model.blocks import Cell, Table
from chunkwright.model.table_indents import CENTRED, EM, LABEL_COLUMNS, leading_indent, with_depths

_MAX_COLUMNS = 63  # Word's own limit, and so a bound on the spans of a damaged file
CellLines = list[StyledLine]
RowLines = list[CellLines]

_FIELD_NAME = re.compile(r"[^\d：:\n][^：:\n]{0,30}(?=：|:(?:\s|$))")
_LONGEST_BAND = 80
_SHORTEST_CLAUSE = 20  # on average; shorter texts beside numbers are data
_SHORTEST_COLUMN = 300  # of running text, in characters


def read_table(element: Element, cell_text: Callable[[Element, bool], str], styles: WordStyles) -> Table:
    """`cell_text` is given each cell, and whether a tracked change deletes it."""
    cells: list[Cell] = []
    above: dict[int, int] = {}  # for each column of the last row, which of `cells` reaches it
    fills: dict[int, str | None] = {}  # of the cells that span, by row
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
                indent = _indent(cell, styles) if text and column < LABEL_COLUMNS else 0
                cells.append(Cell(row, column, text, 1, span, indent=indent))
            column += span
            if span > 1:
                fills[row] = next((own.get(W + "fill") for own in cell.iterfind(f"{W}tcPr/{W}shd")), None)
        if here:
            marked_header_rows += marked_header_rows == row and is_on(value(row_properties, "tblHeader"))
            above, row = here, row + 1
    if not marked_header_rows and _opens_with_band(cells, fills):
        return with_depths(Table(tuple(cells), 0))
    # Few authors mark their header, so it is the first row and those that its cells reach down into.
    header_rows = marked_header_rows or max((cell.row_span for cell in cells if cell.row == 0), default=1)
    return with_depths(Table(tuple(cells), header_rows if header_rows < row else 1))


def _indent(cell: Element, styles: WordStyles) -> int:
    """Of its first line, with any spaces typed there. An em is taken as ten points."""
    if (paragraph := next(cell.iter(W + "p"), None)) is None:
        return 0
    direct = paragraph.findall(W + "pPr")
    lineage = styles.lineage(stated(direct, "pStyle"), "")
    own = [*direct, *(found for style in lineage for found in style.iterchildren(W + "pPr"))]
    if stated(own, "jc") in ("center", "right", "end"):
        return CENTRED
    indent = partial(stated_indent, own, EM)
    typed = (each.text or "\t" * (each.tag == W + "tab") for run in paragraph.iter(W + "r") for each in run)
    first = -indent("hanging") or indent("firstLine")
    return max(0, round(indent("left", "start") + first)) + leading_indent("".join(typed))


def _opens_with_band(cells: Sequence[Cell], fills: Mapping[int, str | None]) -> bool:
    """A form's first row names only its first part if a like row further down names another.

    One with another right under it is the title of the whole.
    """
    if not cells or cells[0].column_span == 1:
        return False
    width = max(cell.column + cell.column_span for cell in cells)
    bands = [
        cell.row
        for cell in cells
        if cell.column_span == width and 0 < len(cell.text) <= _LONGEST_BAND and cell.row < cells[-1].row
    ]
    return bands[:1] == [0] and 1 not in bands and any(fills.get(row) == fills.get(0) for row in bands[1:])


def as_prose(table: Element, rows: Sequence[RowLines], styles: WordStyles) -> list[StyledLine] | None:
    """None for a table of data."""
    filled = [cells for row in rows if (cells := [cell for cell in row if cell])]
    cells = list(chain(*filled))
    if table.find(f"{W}tr/{W}trPr/{W}tblHeader") is not None and len(rows) > 1:
        return None
    if all(len(row) <= 1 for row in rows):
        return list(chain(*cells))
    if _is_ruled(table, styles) or next(table.iterancestors(W + "tc"), None) is not None:
        return None
    if _has_hanging_labels(filled):
        return [line for row in filled for line in _labelled(row)]
    names = [[_field_name(cell) for cell in row] for row in filled]
    if _is_signed_side_by_side(rows, names):
        return list(chain(*chain(*zip(*rows, strict=True))))  # each name stays with its own party
    is_form = all(map(all, names))
    if is_form or len(rows) == 1 or any(map(_is_column, filled[0])):
        return list(chain(*cells))
    return None


def _is_ruled(table: Element, styles: WordStyles) -> bool:
    if any(map(draws_borders, table.iterfind(f"{W}tr/{W}tc/{W}tcPr/{W}tcBorders"))):
        return True
    if (own := table.find(f"{W}tblPr/{W}tblBorders")) is not None:
        return draws_borders(own)
    return "ruled" in styles.style(value(table.find(W + "tblPr"), "tblStyle"))


def _has_hanging_labels(rows: Sequence[RowLines]) -> bool:
    pairs = [row for row in rows if len(row) > 1]
    if not pairs or any(len(row) > 2 or len(row[0]) > 1 for row in pairs):
        return False
    if any(cell[0].block.table or cell[0].block.image for row in pairs for cell in row):
        return False
    is_long = sum(len(line.block.text) for row in pairs for line in row[1]) >= _SHORTEST_CLAUSE * len(pairs)
    return is_long and all(HANGING_LABEL.fullmatch(row[0][0].block.text) for row in pairs)


def _labelled(row: RowLines) -> CellLines:
    if len(row) == 1:
        return row[0]
    (label,), (first, *rest) = row
    block = replace(first.block, text=f"{label.block.text} {first.block.text}")
    return [first._replace(block=block, lead=first.lead and first.lead + len(label.block.text) + 1), *rest]


def _field_name(cell: CellLines) -> str:
    return name[0] if (name := _FIELD_NAME.match(cell[0].block.text)) else ""


def _is_signed_side_by_side(rows: Sequence[RowLines], names: Sequence[list[str]]) -> bool:
    """Two columns with the same fields."""
    repeats = any(len(row) == 2 and row[0] and row[0] == row[1] for row in names)
    return repeats and all(len(row) == 2 for row in rows)


def _is_column(cell: CellLines) -> bool:
    cell = [line for line in cell if line.block.kind not in ("footnote", "image")]
    is_long = sum(len(line.block.text) for line in cell) >= _SHORTEST_COLUMN
    return len(cell) > 1 and (is_long or any(line.block.level or line.block.table for line in cell))
