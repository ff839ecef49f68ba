"""A <table> as cells on a grid, unless it only arranges the page."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from chunkwright.ingest.html.amounts import with_whole_amounts
from chunkwright.ingest.html.dom import attribute, integer
from chunkwright.ingest.html.styles import PageStyles
from chunkwright.model.blocks import Cell, Table
from chunkwright.model.table_indents import CENTRED, EM, LABEL_COLUMNS, leading_indent, with_depths

_MAX_COLUMN_SPAN = 1000  # as in browsers
_LONGEST_DATA_CELL = 600  # characters; where no header says otherwise, more is an article beside its menu
_FIRST_TEXTS = 12  # of a cell, among which its words begin
_AN_EM = {"em": 1, "rem": 1, "px": 14, "pt": 10, "in": 0.14, "cm": 0.35, "%": 2}
_LENGTH = re.compile(rf"(-?\d{{0,4}}\.?\d{{1,9}})({'|'.join(_AN_EM)})")
_SIDES = re.compile(r"(?<![\w-])(padding|margin)\s*:([^;!]+)")

Row = list[LexborNode]


def is_layout(table: LexborNode) -> bool:
    if attribute(table, "role") in ("presentation", "none"):
        return True
    rows = [_children(row, "td", "th") for group in _groups(table) for row in _children(group, "tr")]
    cells = [cell for row in rows for cell in row]
    if _children(table, "caption", "thead") or any(cell.tag == "th" for cell in cells):
        return False
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return True
    if len(rows) == 2 and not any(cell.text().strip() for cell in rows[0]):  # it only sets the widths
        return True
    holders = sum(
        cell.css_first("table, h1, h2, h3") is not None or len(cell.text(strip=True)) > _LONGEST_DATA_CELL
        for cell in cells
    )
    # One long cell does not unmake a regular grid of several rows.
    return holders > 0 and sum(len(row) == max(map(len, rows)) for row in rows) < 3


def read_table(
    table: LexborNode,
    is_kept: Callable[[LexborNode], bool],
    text_of: Callable[[LexborNode], str],
    styles: PageStyles,
) -> Table:
    cells: list[Cell] = []
    top = marked_header_rows = 0
    for group in filter(is_kept, _groups(table)):
        rows = [
            list(filter(is_kept, _children(tr, "td", "th"))) for tr in filter(is_kept, _children(group, "tr"))
        ]
        for number, row in enumerate(rows, top):
            is_header = group.tag == "thead" or all(cell.tag == "th" for cell in row)
            marked_header_rows += is_header and marked_header_rows == number
        cells += _placed(rows, top, text_of, styles)
        top += len(rows)
    header_rows = marked_header_rows or max((cell.row_span for cell in cells if cell.row == 0), default=1)
    return with_depths(Table(tuple(with_whole_amounts(cells)), header_rows if header_rows < top else 1))


def _placed(
    rows: list[Row], top: int, text_of: Callable[[LexborNode], str], styles: PageStyles
) -> Iterator[Cell]:
    """A span ends with its group of rows, and before a cell that reaches down from above."""
    free_from: dict[int, int] = {}
    for number, row in enumerate(rows):
        column, rows_left = 0, len(rows) - number
        for cell in row:
            while free_from.get(column, 0) > number:
                column += 1
            down = min(max(integer(cell, "rowspan", 1) or rows_left, 1), rows_left)
            widest = min(max(integer(cell, "colspan", 1), 1), _MAX_COLUMN_SPAN)
            across = next((n for n in range(1, widest) if free_from.get(column + n, 0) > number), widest)
            free_from.update(dict.fromkeys(range(column, column + across), number + down))
            indent = _indent(cell, styles) if column < LABEL_COLUMNS else 0
            yield Cell(top + number, column, text_of(cell), down, across, indent=indent)


def _indent(cell: LexborNode, styles: PageStyles) -> int:
    """Of its first words: what the elements around them state, and the spaces before them that show."""
    texts = [node for node in cell.traverse(include_text=True) if node.tag == "-text"][:_FIRST_TEXTS]
    node = next((text.parent for text in texts if text.text().strip()), None)
    lengths: list[str] = []
    while node:
        style = styles.of(node)
        if (style.get("text-align") or attribute(node, "align").lower()) in ("center", "right"):
            return CENTRED
        lengths += (style.get(name, "") for name in ("padding-left", "margin-left", "text-indent"))
        for name, sides in _SIDES.findall(attribute(node, "style").lower()):
            if f"{name}-left" not in style and (four := sides.split()):  # top, right, bottom and left
                lengths.append(four[3] if len(four) > 3 else four[:2][-1])
        node = None if node.mem_id == cell.mem_id else node.parent
    ems = sum(float(found[1]) / _AN_EM[found[2]] for found in map(_LENGTH.match, lengths) if found)
    typed = "".join(text.text().strip(" \t\r\n") for text in texts)
    return max(0, round(EM * ems)) + leading_indent(typed)


def _groups(table: LexborNode) -> list[LexborNode]:
    return [group for tag in ("thead", "tbody", "tfoot") for group in _children(table, tag)]


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]
