"""Tables with no empty row or column between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from chunkwright.ingest.sheets.rows import Merges, SheetRow, filled_columns
from chunkwright.ingest.sheets.wording import DATE, NOTE, TOTAL, is_figure, is_labels, is_value
from chunkwright.ingest.sheets.worksheet import Area

_NEAR = 3  # rows that say what a column holds, and that may stand over a header
# A whole cell of a joined row, other than a year. One search passes over most rows of a long sheet.
_HAS_NUMBER = re.compile(
    r"(?<![^\0])(?!(?:19|20)\d\d(?![^\0]))[^\w\0]{0,4}\d[^a-zA-Z\0\u4e00-\u9fff]*(?![^\0])"
)
# What heads a column of numbers, and is seldom a value in one.
_MEASURE = re.compile(
    r"\b(?:amount|balance|budget|costs?|count|date|hours|prices?|qty|quantity|rate|revenue|salary|sales"
    r"|score|stock|total|units|value|q[1-4]|fy ?\d+)\b"
    r"|[(（%]|金额|余额|[数销产]量|[单总]价|人数|日期|收入|成本|工资|合计|比例|预算|\d[年月]$",
    re.IGNORECASE,
)


def cut_at_headers(
    rows: list[SheetRow], merges: Merges, declared: Sequence[Area]
) -> Iterator[list[SheetRow]]:
    """Each table takes the titles and the upper tiers that stand over its header."""
    numeric = [bool(_HAS_NUMBER.search(row.joined)) for row in rows]
    tops, start, header = {area.top for area in declared}, 0, None
    for at, row in enumerate(rows[:-1]):
        if header is None or len(row.columns) < 2:
            header = at if header is None and len(row.columns) > 1 else header
            continue
        after = rows[at + 1]
        stands_out = numeric[at + 1] or (row.bold, row.look) != (after.bold, after.look)
        if row.number not in tops and (numeric[at] or not stands_out):
            continue
        top = at
        while (
            top > max(header + 1, at - _NEAR) and not numeric[top - 1] and _leads(rows[top - 1], row, merges)
        ):
            top -= 1
        above = [own for own in rows[max(header + 1, top - _NEAR) : top] if len(own.columns) > 1]
        below = rows[at + 1 : at + 1 + _NEAR]
        if above and (_is_declared(row, declared) or _is_header(row, rows[header], above, below, top < at)):
            yield rows[start:top]
            start, header = top, at
    yield rows[start:] if start else rows


def _leads(row: SheetRow, header: SheetRow, merges: Merges) -> bool:
    if len(row.columns) == 1:
        return not NOTE.match(row.joined)
    is_merged = any(merges.get((row.number, column), (0, 0))[1] > column for column in row.columns)
    return is_merged and (row.bold, row.look) == (header.bold, header.look)


def _is_declared(row: SheetRow, declared: Sequence[Area]) -> bool:
    """Not where the rows of another table run on beside it."""
    own = [area for area in declared if area.top == row.number]
    beside = (text for column, text in row.cells.items() if not any(a.holds(row.number, column) for a in own))
    passed = any(area.top < row.number <= area.bottom for area in declared)
    return bool(own) and not passed and not any(map(is_value, beside))


def _is_header(
    row: SheetRow, header: SheetRow, above: Sequence[SheetRow], below: Sequence[SheetRow], titled: bool
) -> bool:
    """One sign is not enough: a row of data may be bold, or have words where the others have numbers."""
    below = [below[0], *takewhile(lambda own: not is_labels(own) or is_labels(below[0]), below[1:])]
    cells, texts = row.cells, row.texts
    if (
        any(own.cells.get(column) == text for own in (*above, *below) for column, text in cells.items())
        or (texts[1:] == header.texts[1:] and not titled)
        or any(is_figure(text) or is_value(text) for text in texts)
        or TOTAL.match(row.joined)
        or "<del>" in row.joined
        or len(below[0].columns) < 2
        or set(filled_columns(below)[1:]) - cells.keys()
    ):
        return False
    before, after = _value_columns(above), _value_columns(below)
    named = [text for column, text in cells.items() if column in after]
    is_bold = row.bold and not any(own.bold for own in (*above, *below))
    is_marked = bool(row.look) and all(own.look != row.look for own in (*above, *below))
    is_new = bool({*texts} & {*header.texts}) or row.columns[-1] != filled_columns([header, *above])[-1]
    if not named or len(set(named)) < len(named):
        return is_bold and ((is_marked and row.look == header.look) or titled or is_new or before != after)
    if not (before or is_bold or (above[1:] and {own.columns for own in above} == {header.columns})):
        return False  # they may be the upper rows of one deep header
    is_rearranged = before != after and bool(before & after or (before - after and after - before))
    is_rearranged |= bool(before & after) and _date_columns(above) != _date_columns(below)
    years = [int(text) for text in named if text.isdecimal()]
    are_measures = any(map(_MEASURE.search, named)) or any(abs(a - b) == 1 for a, b in pairwise(years))
    return is_bold or is_new or is_rearranged or are_measures or (len(named) > 1 and (titled or is_marked))


def _value_columns(rows: Sequence[SheetRow]) -> set[int]:
    cells = [cell for row in rows for cell in row.cells.items()]
    worded = {column for column, text in cells if not (is_figure(text) or is_value(text) or text.isdecimal())}
    return {column for column, _ in cells} - worded


def _date_columns(rows: Sequence[SheetRow]) -> set[int]:
    return {column for row in rows for column, text in row.cells.items() if DATE.match(text)}


def touching_edges(rows: Sequence[SheetRow], declared: Sequence[Area]) -> Iterator[int]:
    """The columns in which a table begins right beside another."""
    if len(rows) < 2:
        return
    own = [area for area in declared if area.top <= rows[-1].number and area.bottom >= rows[0].number]
    ends = {end for area in own for end in (area.left, area.right + 1)}
    if any(area.right < other.left for area in own for other in own):
        first, *_, last = filled_columns(rows)
        yield from (end for end in ends if first < end <= last)
    names, columns, values, left = rows[0].texts, rows[0].columns, _value_columns(rows[1 : 1 + _NEAR]), 0
    for at in range(2, len(columns) - 1) if is_labels(rows[0]) and columns[0] <= rows[1].columns[0] else ():
        edge, before = columns[at], names[left:at]
        if len(before) < 2 or len(set(before)) < len(before):
            continue
        is_seam = edge not in values and (columns[at - 1] in values or edge in ends)
        if names[at : at + 2] == before[:2] or (
            is_seam and _end_apart(rows, edge, names[at + 1] in before or edge in ends)
        ):
            yield edge
            left = at


def _end_apart(rows: Sequence[SheetRow], edge: int, are_alike: bool) -> bool:
    """The right of one table may be empty at its foot, and its left wherever a group goes on."""
    if all(row.columns[-1] < edge for row in rows[-2:]):
        return are_alike
    if not all(row.columns[0] == edge and not is_figure(row.texts[0]) for row in rows[-2:]):
        return False
    has_left = [row.columns[0] < edge for row in rows]
    return sum(has_left) > 2 and has_left == sorted(has_left, reverse=True)
