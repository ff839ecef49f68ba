"""Comparing a table's rows with those after a break, and putting them together."""

import re
from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

from chunkwright.layout.geometry import width
from chunkwright.layout.parts import PagePart
from chunkwright.layout.tables.pieces import is_number, is_value
from chunkwright.layout.tables.wrapped_numbers import is_broken_number
from chunkwright.layout.text import ends_sentence, join_lines, starts_item
from chunkwright.model.blocks import Cell, Table
from chunkwright.model.han import is_cjk

# Of the table's width. SortedEdges found from text wander more than ruled ones do.
SHIFTED_EDGE = 0.08
SAME_EDGE = 0.012
SHARED_EDGES = 0.6
PADDING = 2.5  # ems that a full line leaves unused in its cell
_RECENT_CELLS = 400


def repeated_rows(table: Table, later: Table) -> int:
    """How many of the later table's first rows say again what the table's header says."""
    count = table.header_rows
    if not count or later.row_count <= count:
        return 0
    for rows in (count, later.header_rows):
        if rows and _letters(table, count) == _letters(later, rows):
            return rows
    return 0


def _letters(table: Table, rows: int) -> list[str]:
    cells = takewhile(lambda cell: cell.row < rows, table.cells)
    return sorted(re.sub(r"\W+", "", "".join(cell.text for cell in cells)))


def has_own_header(table: Table, later: Table) -> bool:
    """Its first row is full, and has words over the columns that go on to hold values."""
    if not later.header_rows:
        return False
    values: dict[int, list[bool]] = defaultdict(list)
    for cell in later.cells:
        if cell.row >= later.header_rows and cell.column:
            values[cell.column].append(is_value(cell.text))
    heads = [cell for cell in later.cells if cell.row < later.header_rows]
    if 2 * sum(cell.column_span for cell in heads) < later.column_count:
        return False
    numeric = [cell for cell in heads if sum(values[cell.column]) > len(values[cell.column]) / 2]
    if numeric:
        return not any(is_value(cell.text) for cell in numeric)
    first = {cell.text for cell in table.cells if cell.row < table.header_rows}
    return 2 * sum(cell.text in first for cell in heads) >= max(2, len(heads))


class Match(NamedTuple):
    edges: tuple[float, ...]  # of the columns of the two together
    earlier: list[int]  # for each edge of the earlier table, which of those it is
    later: list[int]


def matching_columns(whole: PagePart, part: PagePart, said_to_continue: bool) -> Match | None:
    """Columns may be empty or merged on one page only. Facing pages shift the table as a whole."""
    old = whole.column_edges
    new = [x - part.column_edges[0] + old[0] for x in part.column_edges]
    if len(old) == len(new):
        slack = SHIFTED_EDGE * width(whole)
        if said_to_continue or all(abs(a - b) < slack for a, b in zip(old, new, strict=True)):
            return Match(old, list(range(len(old))), list(range(len(old))))
    slack = SAME_EDGE * width(whole)
    added = [x for x in new if all(abs(x - other) > slack for other in old)]
    edges = sorted((*old, *added))
    later = [min(range(len(edges)), key=lambda at: abs(edges[at] - x)) for x in new]
    shared = len(new) - len(added)
    if (
        abs(new[-1] - old[-1]) > slack
        or len(set(later)) < len(new)
        or shared < max(3, SHARED_EDGES * len(edges))
    ):
        return None
    return Match(tuple(edges), [edges.index(x) for x in old], later)


def in_columns(cells: list[Cell], edges: list[int]) -> list[Cell]:
    return [
        cell._replace(
            column=edges[cell.column], column_span=edges[cell.column + cell.column_span] - edges[cell.column]
        )
        for cell in cells
    ]


def append_rows(cells: list[Cell], later: list[Cell]) -> None:
    start = max(0, len(cells) - _RECENT_CELLS)
    end = max(cell.row + cell.row_span for cell in cells[start:])
    shift = end - min((cell.row for cell in later), default=0)
    moved = [cell._replace(row=cell.row + shift) for cell in later]
    over = {
        cells[at].column: at for at in range(start, len(cells)) if cells[at].row + cells[at].row_span == end
    }
    first = [cell for cell in moved if cell.row == end]
    if not _is_rest_of_row(first, {column: cells[at] for column, at in over.items()}):
        cells += moved
        return
    for cell in first:
        upper = cells[over[cell.column]]
        texts = [upper.text, cell.text]
        text = "".join(texts).replace(" ", "") if is_broken_number(texts) else join_lines(texts)
        continued = (*upper.continued, cell.box) if cell.box else upper.continued
        row_span = upper.row_span + cell.row_span - 1
        cells[over[cell.column]] = upper._replace(text=text, row_span=row_span, continued=continued)
    cells += [cell._replace(row=cell.row - 1) for cell in moved if cell.row > end]


def _is_rest_of_row(row: list[Cell], over: dict[int, Cell]) -> bool:
    if not row or any(c.column not in over or over[c.column].column_span != c.column_span for c in row):
        return False
    pairs = [(over[cell.column], cell) for cell in row]
    if any(is_broken_number([upper.text, lower.text]) for upper, lower in pairs):
        return True
    if any(is_number(upper.text) and is_number(lower.text) for upper, lower in pairs):
        return False
    if row[0].column > 0:
        return len(row) == 1 or any(_reads_on(upper, lower) for upper, lower in pairs)
    if len(row) == len(over):
        return row[0].text[0].islower() and not over[0].text[0].islower()
    return _reads_on(*pairs[0])


def _reads_on(upper: Cell, lower: Cell) -> bool:
    if ends_sentence(upper.text) or starts_item(lower.text) or lower.text[-1] in ":：":
        return False
    if not is_cjk(lower.text[0]):
        return lower.text[0].islower()
    if not (upper.box and lower.box):
        return False
    # Chinese has no capitals to go by, but the upper half must at least fill a line.
    size = min(box.bottom - box.top for box in (upper.box, lower.box))
    return (len(upper.text) + PADDING) * size > upper.box.x1 - upper.box.x0
