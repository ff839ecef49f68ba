"""Where a sheet's tables begin and end, and which of their rows are titles, headers and notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from chunkwright.ingest.sheets.rows import Merges, SheetRow, filled_columns
from chunkwright.ingest.sheets.touching import cut_at_headers, touching_edges
from chunkwright.ingest.sheets.wording import (
    DATE,
    NOTE,
    TOTAL,
    is_figure,
    is_labels,
    is_name,
    is_number,
    is_value,
)
from chunkwright.ingest.sheets.worksheet import Area
from chunkwright.model.table_headers import begins_numbering, is_amount

# Such as 单位：万元 and "Prepared by: Finance".
_LABELLED = re.compile(r"[^\d:：]{1,30}[:：]")
_UNIT = re.compile(r"[(（\[]\D{1,12}[)）\]]|[%$€£¥￥]|[千万亿]?元")
_MOST_HEADER_ROWS = 5
_ROWS_SAMPLED = 20


class Region(NamedTuple):
    above: Sequence[SheetRow]  # titles and prose
    rows: Sequence[SheetRow]  # of the table, if there is one
    header_rows: int
    below: Sequence[SheetRow]


def find_regions(
    rows: Sequence[SheetRow], merges: Merges, declared: Sequence[Area] = (), *, side_by_side: bool = True
) -> Iterator[Region]:
    """`declared` are ranges that the file itself calls tables."""

    def parted(stack: list[SheetRow]) -> Iterable[list[SheetRow]]:
        """An empty column comes first: beside one table, the rows of another are no evidence."""
        is_parted = side_by_side and _edges(stack[_title_rows(stack, merges) :], merges)
        return [stack] if is_parted else cut_at_headers(stack, merges, declared)

    for stack in chain.from_iterable(map(parted, _stacks(rows, merges))):
        start = _title_rows(stack, merges)
        if side_by_side and (
            edges := sorted({*_edges(stack[start:], merges), *touching_edges(stack[start:], declared)})
        ):
            # A line over the first table alone may still be the title of all, and comes first either way.
            for left, right in pairwise([0, *edges, max(row.columns[-1] for row in stack) + 1]):
                own = [area for area in declared if left <= area.left < right]
                yield from find_regions(
                    list(_within(stack, range(left, right))), merges, own, side_by_side=False
                )
            continue
        tail = list(takewhile(lambda row: len(row.columns) == 1, reversed(stack[start:])))[::-1]
        notes = next((tail[at:] for at, row in enumerate(tail) if _is_note(row)), [])
        table = stack[start : len(stack) - len(notes)]
        header_rows = _header_rows(table, merges)
        if start and table and not header_rows and _is_first_band(stack[start - 1], table):
            start, table = start - 1, [stack[start - 1], *table]
        yield Region(stack[:start], table, header_rows, notes)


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
            notes = list(takewhile(lambda row: NOTE.match(row.joined), lines))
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
    if len(rows) == 1 or not is_labels(first):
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
        column for row in (earlier[-1], rows[1]) for column, text in row.cells.items() if is_value(text)
    }
    return any(column in valued and not DATE.match(text) for column, text in first.cells.items())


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
                if (merged or grouping or not is_labels(row)) and not _LABELLED.search(last.joined):
                    return at - 1
            return at
    return len(rows)


def _is_first_band(line: SheetRow, table: Sequence[SheetRow]) -> bool:
    """It is set like the later ones, so as a caption it would claim their rows too."""
    like = (
        own for own in table[:-1] if (own.columns, own.bold, own.look) == (line.columns, line.bold, line.look)
    )
    return len(line.columns) == 1 and is_labels(line) and not table[0].after_gap and any(like)


def _edges(rows: Sequence[SheetRow], merges: Merges) -> list[int]:
    """Where a table starts beside another. After a mere spacer column come amounts, not labels."""
    columns = filled_columns(rows)
    starts = [at for at in range(1, len(columns)) if columns[at] > columns[at - 1] + 1]
    edges = []
    for before, start, end in zip([0, *starts], starts, [*starts[1:], len(columns)], strict=False):
        texts = [text for row in rows[1:_ROWS_SAMPLED] if (text := row.cells.get(columns[start]))]
        amounts = sum(map(is_figure, texts))
        is_spanned = merges.get((rows[0].number, columns[start - 1]), (0, 0))[1] >= columns[start] - 1
        is_new = 2 * amounts < len(texts) or _begins_lower(rows, columns[start])
        if min(start - before, end - start) > 1 and is_new and not is_spanned:
            edges.append(columns[start])
    return edges


def _begins_lower(rows: Sequence[SheetRow], edge: int) -> bool:
    """Whether the right has a header of its own, beside the data of the left."""
    at = next(at for at, row in enumerate(rows) if row.columns[-1] >= edge)
    names = [text for column, text in rows[at].cells.items() if column >= edge]
    return len(names) > 1 and all(map(is_name, names)) and not all(map(is_labels, rows[:at]))


def _within(rows: Sequence[SheetRow], columns: range) -> Iterator[SheetRow]:
    gap = False
    for row in rows:
        cells = {column: text for column, text in row.cells.items() if column in columns}
        if cells:
            yield row.with_cells(cells)._replace(after_gap=row.after_gap or gap)
        gap = not cells


def _header_rows(rows: Sequence[SheetRow], merges: Merges) -> int:
    if len(rows) < 2:
        return int(bool(rows) and is_labels(rows[0]))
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
    if any(is_number(below) and not is_figure(text) for text, below in pairs):
        return False
    if first.bold:
        return not is_labels(first) and any(is_amount(text) or TOTAL.match(text) for text in first.texts)
    return not is_labels(first) or any(DATE.match(text) and DATE.match(below) for text, below in pairs)


def _completes_header(first: SheetRow, second: SheetRow, data: SheetRow) -> bool:
    """With no merge to say so, as in CSV: a row of units, or of the names under a sparse row of groups."""
    if not is_labels(second) or not any(is_number(data.cells.get(c, "")) for c in second.columns):
        return False
    unnamed = set(second.columns[1:]) - set(first.columns)
    return 3 * len(unnamed) >= len(second.columns) or all(map(_UNIT.fullmatch, second.texts))


def _is_tier(row: SheetRow, header: Sequence[SheetRow], merges: Merges) -> bool:
    """A header cell reaches down into it, or it divides a merged cell above."""
    for above in header:
        for column in above.columns:
            last_row, last_column = merges.get((above.number, column), (0, 0))
            beneath = sum(column <= own <= last_column for own in row.columns)
            if last_row >= row.number or (above is header[-1] and beneath > 1 and is_labels(row)):
                return True
    return False


def _is_note(row: SheetRow) -> bool:
    return row.after_gap or bool(NOTE.match(row.joined))
