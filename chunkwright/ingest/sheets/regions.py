"""Where a sheet's tables begin and end, and which of their rows are titles, headers and notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from chunkwright.ingest.sheets.rows import Merges, SheetRow
from chunkwright.model.table_headers import begins_numbering, is_amount

_AMOUNT = re.compile(r"\W{0,4}\d[\d,.'’\s]*(?:[eE][+-]?\d+)?\W{0,3}[万亿]?元?")
_NO_AMOUNT = re.compile(
    r"[$€£¥￥ ]*[-–—−－/]+ *%?|n/?[am]|n\.[am]\.|nil|不适用|#[A-Z/0]+[!?]?", re.IGNORECASE
)
_TOTAL = re.compile(r"(?:grand )?totals?\b|[合总總] ?[计計]", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}")
# Such as 单位：万元 and "Prepared by: Finance".
_LABELLED = re.compile(r"[^\d:：]{1,30}[:：]")
_NOTE = re.compile(r"(?:备?注|说明|(?:资料|数据)?来源|notes?|sources?)\s*\d*[:：]|\*", re.IGNORECASE)
_UNIT = re.compile(r"[(（\[]\D{1,12}[)）\]]|[%$€£¥￥]|[千万亿]?元")
_MOST_HEADER_ROWS = 5
_ROWS_SAMPLED = 20


class Region(NamedTuple):
    above: Sequence[SheetRow]  # titles and prose
    rows: Sequence[SheetRow]  # of the table, if there is one
    header_rows: int
    below: Sequence[SheetRow]


def find_regions(rows: Sequence[SheetRow], merges: Merges, *, side_by_side: bool = True) -> Iterator[Region]:
    for stack in _stacks(rows, merges):
        start = _title_rows(stack, merges)
        if side_by_side and (edges := _edges(stack[start:])):
            # A line over the first table alone may still be the title of all, and comes first either way.
            for left, right in pairwise([0, *edges, max(row.columns[-1] for row in stack) + 1]):
                yield from find_regions(list(_within(stack, range(left, right))), merges, side_by_side=False)
            continue
        tail = list(takewhile(lambda row: len(row.columns) == 1, reversed(stack[start:])))[::-1]
        notes = next((tail[at:] for at, row in enumerate(tail) if _is_note(row)), [])
        table = stack[start : len(stack) - len(notes)]
        yield Region(stack[:start], table, _header_rows(table, merges), notes)


def filled_columns(rows: Sequence[SheetRow]) -> list[int]:
    return sorted({column for columns in {row.columns for row in rows} for column in columns})


def _stacks(rows: Sequence[SheetRow], merges: Merges) -> Iterator[list[SheetRow]]:
    """An empty row ends a table only if another begins after it: most just space out groups of rows."""
    starts = [at for at, row in enumerate(rows) if row.after_gap or not at]
    stack: list[SheetRow] = []
    lines: list[SheetRow] = []  # wait to see whether they stand over a new table or within this one
    for start, end in pairwise([*starts, len(rows)]):
        band = rows[start:end]
        if (first := _title_rows(band, merges)) == len(band):
            lines += band
            continue
        if stack and _opens_table(band[first : first + _MOST_HEADER_ROWS], stack, bool(lines or first)):
            notes = list(takewhile(lambda row: _NOTE.match(row.joined), lines))
            yield stack + notes
            stack, lines = [], lines[len(notes) :]
        stack += [*lines, *band]
        lines = []
    if stack or lines:
        yield stack + lines


def _opens_table(rows: Sequence[SheetRow], above: Sequence[SheetRow], titled: bool) -> bool:
    first, earlier = rows[0], above[-_ROWS_SAMPLED:]
    columns = filled_columns([*above[:_ROWS_SAMPLED], *earlier])
    if 2 * len(set(first.columns) - set(columns)) >= len(first.columns):
        return True
    if len(rows) == 1 or not _is_labels(first):
        return False
    # Under a bold header, a plain row after a band is more of the same table.
    header = next((row for row in above if len(row.columns) > 1), first)
    if (
        (titled and (first.bold or not header.bold))
        or (first.bold and not rows[-1].bold)
        or filled_columns(rows)[-1] > columns[-1]
    ):
        return True
    valued = {
        column for row in (earlier[-1], rows[1]) for column, text in row.cells.items() if _is_value(text)
    }
    return any(column in valued and not _DATE.match(text) for column, text in first.cells.items())


def _title_rows(rows: Sequence[SheetRow], merges: Merges) -> int:
    sample = rows[:_ROWS_SAMPLED]
    width = max(len(row.columns) for row in sample)
    for at, row in enumerate(rows):
        if len(row.columns) > 1:
            if len(row.columns) < width and all(map(_LABELLED.match, row.texts)):
                continue
            # A lone cell past the first column is a tier of the header, or a header beside an empty corner.
            if at and not row.after_gap and (last := rows[at - 1]).columns[0] > filled_columns(sample)[0]:
                merged = (last.number, last.columns[0]) in merges
                grouping = at + 1 < len(rows) and _completes_header(last, row, rows[at + 1])
                if (merged or grouping or not _is_labels(row)) and not _LABELLED.search(last.joined):
                    return at - 1
            return at
    return len(rows)


def _edges(rows: Sequence[SheetRow]) -> list[int]:
    """Where a table starts beside another. After a mere spacer column come amounts, not labels."""
    columns = filled_columns(rows)
    starts = [at for at in range(1, len(columns)) if columns[at] > columns[at - 1] + 1]
    edges = []
    for before, start, end in zip([0, *starts], starts, [*starts[1:], len(columns)], strict=False):
        texts = [text for row in rows[1:_ROWS_SAMPLED] if (text := row.cells.get(columns[start]))]
        amounts = sum(map(_is_figure, texts))
        if min(start - before, end - start) > 1 and 2 * amounts < len(texts):
            edges.append(columns[start])
    return edges


def _within(rows: Sequence[SheetRow], columns: range) -> Iterator[SheetRow]:
    gap = False
    for row in rows:
        cells = {column: text for column, text in row.cells.items() if column in columns}
        if cells:
            yield SheetRow.of(row.number, cells, row.bold, row.after_gap or gap)
        gap = not cells


def _header_rows(rows: Sequence[SheetRow], merges: Merges) -> int:
    if len(rows) < 2:
        return int(bool(rows) and _is_labels(rows[0]))
    empty_corner = rows[0].columns[0] > rows[1].columns[0]
    if not empty_corner and (_is_data(rows[0], rows[1]) or begins_numbering([row.texts for row in rows[:3]])):
        return 0
    count = 2 if len(rows) > 2 and _completes_header(*rows[:3]) else 1
    while count < min(len(rows) - 1, _MOST_HEADER_ROWS) and _is_tier(rows[count], rows[:count], merges):
        count += 1
    return count


def _is_data(first: SheetRow, second: SheetRow) -> bool:
    """A header may hold numbers too, but then it is bold, or has a name over some column of amounts."""
    pairs = [(text, second.cells.get(column, "")) for column, text in first.cells.items()]
    if any(_is_amount(below) and not _is_figure(text) for text, below in pairs):
        return False
    if first.bold:
        return not _is_labels(first) and any(is_amount(text) or _TOTAL.match(text) for text in first.texts)
    return not _is_labels(first) or any(_DATE.match(text) and _DATE.match(below) for text, below in pairs)


def _completes_header(first: SheetRow, second: SheetRow, data: SheetRow) -> bool:
    """With no merge to say so, as in CSV: a row of units, or of the names under a sparse row of groups."""
    if not _is_labels(second) or not any(_is_amount(data.cells.get(c, "")) for c in second.columns):
        return False
    unnamed = set(second.columns[1:]) - set(first.columns)
    return 3 * len(unnamed) >= len(second.columns) or all(map(_UNIT.fullmatch, second.texts))


def _is_tier(row: SheetRow, header: Sequence[SheetRow], merges: Merges) -> bool:
    """A header cell reaches down into it, or it divides a merged cell above."""
    for above in header:
        for column in above.columns:
            last_row, last_column = merges.get((above.number, column), (0, 0))
            beneath = sum(column <= own <= last_column for own in row.columns)
            if last_row >= row.number or (above is header[-1] and beneath > 1 and _is_labels(row)):
                return True
    return False


def _is_note(row: SheetRow) -> bool:
    return row.after_gap or bool(_NOTE.match(row.joined))


def _is_labels(row: SheetRow) -> bool:
    texts = row.texts
    return not any(map(_is_amount, texts)) and not (texts[1:] and all(map(_is_figure, texts[1:])))


def _is_figure(text: str) -> bool:
    """An amount, or the dash that stands for none."""
    return _is_amount(text) or bool(_NO_AMOUNT.fullmatch(text))


def _is_value(text: str) -> bool:
    return _is_amount(text) or bool(_DATE.match(text))


def _is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text)) and not _YEAR.fullmatch(text)
