"""How deep each row's label stands under others, from how far a reader found it indented."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chunkwright.model.blocks import INLINE_MARK, Cell, Table

EM = 10  # a reader measures in tenths of an em
LABEL_COLUMNS = 2  # the first may hold serial numbers
_LEAST_STEP = 4
_DEEPEST = 6
_LONGEST_LABEL = 200  # characters; a longer cell is a paragraph, whose indent says nothing
TOTAL = re.compile(r"(?:sub-?)?totals?\b|net cash\b|.*[合总總小] ?[计計]$", re.IGNORECASE)
ASIDE = re.compile(r"(?:其中|[加减]|less|add|plus|of which|including)[:：]", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}")


def with_depths(table: Table) -> Table:
    """Each `indent` comes as a measure, and leaves as a count of the labels that the cell stands under."""
    if not any(cell.indent for cell in table.cells):
        return table
    body = [cell for cell in table.cells if cell.row >= table.header_rows and cell.text.strip()]
    depths = _depths(_labels(body))
    return replace(table, cells=tuple(cell._replace(indent=depths.get(cell[:2], 0)) for cell in table.cells))


def _labels(body: Sequence[Cell]) -> list[Cell]:
    """The first column of words, with the bands that reach across it."""
    for column in range(LABEL_COLUMNS):
        cells = [cell for cell in body if cell.column <= column < cell.column + cell.column_span]
        if 2 * sum(bool(_WORD.search(cell.text)) for cell in cells) > len(cells):
            return cells
    return []


def _depths(labels: Sequence[Cell]) -> dict[tuple[int, int], int]:
    depths = {}
    over: list[int] = []  # the indents of the last label and of those that it stands under
    before = ""
    for cell in labels:
        text = INLINE_MARK.sub("", cell.text).strip()
        indent = cell.indent if len(text) <= _LONGEST_LABEL else min(over, default=0)
        # A sum is often set in further than its parts, and the items after "其中：" line up with its first.
        is_level = TOTAL.match(text) or (ASIDE.match(before) and not ASIDE.match(text))
        if over and is_level and not before.endswith((":", "：")) and indent >= over[-1] + _LEAST_STEP:
            if TOTAL.match(text):
                over = over[: -1 if TOTAL.match(before) else None] or over
                indent = over[-1]
            over.pop()
        over = [other for other in over if other <= indent - _LEAST_STEP][:_DEEPEST]
        depths[cell.row, cell.column] = len(over)
        over.append(indent)
        before = text
    return depths
