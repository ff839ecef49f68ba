"""Tables that only lay text out on the page, read as the prose that they hold."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from chunkwright.ingest.docx.styled import Styled
from chunkwright.ingest.docx.styles import Styles
from chunkwright.ingest.docx.xml import Element, W, draws_borders, value

CellLines = list[Styled]
Row = list[CellLines]

_FIELD_NAME = re.compile(r"[^\d：:\n][^：:\n]{0,30}(?=：|:(?:\s|$))")
_HANGING_LABEL = re.compile(r"第.{1,8}[条條章]|Article \w+|[（(]\w{1,4}[）)]|\d+(?:\.\d+)+|\w{1,3}[.)、]|•")
_SHORTEST_CLAUSE = 20  # on average; shorter texts beside numbers are data
_SHORTEST_COLUMN = 300  # of running text, in characters


def as_prose(table: Element, rows: Sequence[Row], styles: Styles) -> list[Styled] | None:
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


def _is_ruled(table: Element, styles: Styles) -> bool:
    if any(map(draws_borders, table.iterfind(f"{W}tr/{W}tc/{W}tcPr/{W}tcBorders"))):
        return True
    if (own := table.find(f"{W}tblPr/{W}tblBorders")) is not None:
        return draws_borders(own)
    return "ruled" in styles.style(value(table.find(W + "tblPr"), "tblStyle"))


def _has_hanging_labels(rows: Sequence[Row]) -> bool:
    pairs = [row for row in rows if len(row) > 1]
    if not pairs or any(len(row) > 2 or len(row[0]) > 1 for row in pairs):
        return False
    if any(cell[0].block.table or cell[0].block.image for row in pairs for cell in row):
        return False
    is_long = sum(len(line.block.text) for row in pairs for line in row[1]) >= _SHORTEST_CLAUSE * len(pairs)
    return is_long and all(_HANGING_LABEL.fullmatch(row[0][0].block.text) for row in pairs)


def _labelled(row: Row) -> CellLines:
    if len(row) == 1:
        return row[0]
    (label,), (first, *rest) = row
    block = replace(first.block, text=f"{label.block.text} {first.block.text}")
    return [first._replace(block=block), *rest]


def _field_name(cell: CellLines) -> str:
    return name[0] if (name := _FIELD_NAME.match(cell[0].block.text)) else ""


def _is_signed_side_by_side(rows: Sequence[Row], names: Sequence[list[str]]) -> bool:
    """Two columns with the same fields."""
    repeats = any(len(row) == 2 and row[0] and row[0] == row[1] for row in names)
    return repeats and all(len(row) == 2 for row in rows)


def _is_column(cell: CellLines) -> bool:
    cell = [line for line in cell if line.block.kind not in ("footnote", "image")]
    is_long = sum(len(line.block.text) for line in cell) >= _SHORTEST_COLUMN
    return len(cell) > 1 and (is_long or any(line.block.level or line.block.table for line in cell))
