"""Which of a table's rows are its header."""

import re
from itertools import pairwise

from chunkwright.layout.content import WHITE
from chunkwright.layout.geometry import Rect, merged_intervals, width, x_overlap
from chunkwright.layout.tables.columns import text_extents
from chunkwright.layout.tables.edges import SNAP, Ruling, SortedEdges, in_line
from chunkwright.layout.tables.pieces import STAGGERED, Row
from chunkwright.layout.tables.wrapping import LONG_LINE, is_tighter
from chunkwright.model.table_headers import is_amount

# Of the table's width.
FULL_RULE = 0.88
SHORT_RULE = 0.3
MOST_HEADER_LINES = 14
MOST_CARRIED_LINES = 4  # in a lone ruled row
MOST_STUB_LINES = 3  # in the heading of the first column; more are the labels of rows of words
LONGEST_HEADING = 4  # words a line
LONGEST_HEADING_LINE = 20  # ems
_SERIAL = re.compile(r"\d{1,3}[.)、]")


def count_header_lines(rows: list[Row], region: Rect, ruling: Ruling) -> int:
    cuts = [
        at
        for at, (upper, lower) in enumerate(pairwise(rows[: 2 * MOST_HEADER_LINES]), 1)
        if ruling.horizontal.cover(upper[0].middle, lower[0].middle) > FULL_RULE * width(region)
    ]
    stub = text_extents(rows)[0][1]  # where the first column ends
    if _has_no_header(rows, cuts, stub, ruling):
        return 0
    above = rows[: cuts[0]] if cuts else rows
    if not cuts or cuts[0] > MOST_HEADER_LINES or sum(is_record(row, stub) for row in above) > 1:
        return _by_content(rows, stub, ruling.horizontal, width(region))
    return _by_rules(rows, cuts, stub)


def _has_no_header(rows: list[Row], cuts: list[int], stub: float, ruling: Ruling) -> bool:
    """As where a table comes over from the page before."""
    if all(len(row) > 1 and _SERIAL.fullmatch(row[0].text) for row in rows[:2]):
        return True
    if not cuts:
        framed = bool(ruling.vertical.all) and len(in_line(ruling.horizontal.all)) == 2
        return framed and len(rows) <= MOST_CARRIED_LINES
    if (ruling.vertical.all and _is_entry(rows[: cuts[0]], stub)) or _are_entries(rows[: cuts[0]], stub):
        return True
    alike = cuts[:2] == [1, 2] and rows[0][-1].line.style == rows[1][-1].line.style
    return _is_running_text(rows[: cuts[0]]) or (alike and all(is_record(row, stub) for row in rows[:3]))


def _is_entry(band: list[Row], stub: float) -> bool:
    """The lines between two rules hold an amount, or a serial number and its words."""
    first, *others = sorted((piece for row in band for piece in row), key=lambda piece: piece.x0)
    numbered = first.is_value and first.text.isdigit() and first.x0 < stub and not first.bold
    worded = 2 * sum(piece.is_number for piece in others) < len(others)
    return (numbered and worded) or any(is_amount(piece.text) for piece in others)


def _are_entries(band: list[Row], stub: float) -> bool:
    """From its first full line on, each has a label and a figure."""
    full = [row for row in band if len(row) > 2]
    return (
        len(full) > 2
        and all(row[0].x0 < stub and any(p.is_value for p in row[1:]) for row in full)
        and all(len(row) == 1 for row in band[: band.index(full[0])])
    )


def _by_rules(rows: list[Row], cuts: list[int], stub: float) -> int:
    count = cuts[0]
    # The lowest tier may have no rule under it.
    record = next((at for at, row in enumerate(rows[:MOST_HEADER_LINES]) if is_record(row, stub)), 0)
    unruled = [record] if record > count and all(row[0].x0 > stub for row in rows[count:record]) else []
    for start, end in pairwise(sorted({*cuts, *unruled})):
        if end > MOST_HEADER_LINES or not _is_next_header_row(
            rows[:start], rows[start:end], rows[end:], stub
        ):
            break
        count = end
    while count < len(rows) - 1 and _is_white(rows[0]) and _is_white(rows[count]) and not _is_white(rows[-1]):
        count += 1  # still in the header's dark band
    while count > 1 and _is_section(rows[count - 1], stub) and rows[count - 1][0].text.endswith(":"):
        count -= 1
    return count


def is_record(row: Row, stub: float) -> bool:
    """A label in the first column, and values."""
    return len(row) > 1 and row[0].x0 < stub and 2 * sum(piece.is_value for piece in row[1:]) >= len(row) - 1


def _opens_with_label(row: Row, stub: float) -> bool:
    return len(row) > 1 and row[0].x0 < stub and not (row[0].bold or row[0].text[0].islower())


def _is_values(row: Row, before: Row) -> bool:
    """One is enough where it is centred on the lines of its label."""
    is_centred = before[0].x1 < row[0].x0 and row[0].baseline - before[0].baseline < STAGGERED * row[0].size
    values = sum(piece.is_value for piece in row)
    return values > (0 if is_centred else max(1, len(row) / 2)) and not _is_bold(row)


def _is_bold(row: Row) -> bool:
    return all(piece.bold for piece in row)


def _is_running_text(rows: list[Row]) -> bool:
    return sum(max(width(piece) / piece.size for piece in row) > LONGEST_HEADING_LINE for row in rows) > 3


def _is_white(row: Row) -> bool:
    return all(piece.line.style.color == WHITE for piece in row)


def _is_section(row: Row, stub: float) -> bool:
    return len(row) == 1 and row[0].x0 < stub


def _is_next_header_row(above: list[Row], band: list[Row], below: list[Row], stub: float) -> bool:
    if all(_is_section(row, stub) for row in band) or _is_entry(band, stub):
        return False
    if any(is_record(row, stub) for row in band):
        return _is_scale(above[-1], band[0], below[0], stub)
    pieces = [piece for row in band for piece in row]
    if sum(len(piece.line.words) for piece in pieces) > LONGEST_HEADING * len(pieces):
        return False
    widest = max(band, key=len)
    upper, lower = (merged_intervals((p.x0, p.x1) for row in rows for p in row) for rows in (above, band))
    if sum(piece.is_value for piece in pieces) > 1 and len(upper) > 2:
        return False
    if len(upper) < len(lower) - (lower[0][0] < stub < upper[0][0]):
        return True
    unlabelled = all(row[0].x0 > stub for row in band) and len(widest) > 1
    return unlabelled and not any(piece.is_value for piece in widest) and is_record(below[0], stub)


def _is_scale(above: Row, row: Row, below: Row, stub: float) -> bool:
    """Numbers, such as sizes or versions, name the columns under one heading, and their label the rows."""
    is_spanned = len(above) == 1 and above[0].x0 > stub and len(below) == len(row) > 2
    return is_spanned and ((row[0].bold and not below[0].bold) or not any(p.is_number for p in below[1:]))


def _by_content(rows: list[Row], stub: float, horizontal: SortedEdges, table_width: float) -> int:
    head = rows[:MOST_HEADER_LINES]
    # Under a row of headings, values make a record even if their label stands on other lines.
    full = min(3, max(map(len, head)))
    headings = next(at for at, row in enumerate(head) if len(row) >= full)
    records = (
        at
        for at, row in enumerate(head)
        if is_record(row, stub) or (at > headings and _is_values(row, head[at - 1]))
    )
    first = next(records, None)
    if first is None or sum(_opens_with_label(row, stub) for row in head[:first]) > MOST_STUB_LINES:
        if any(width(piece) > LONGEST_HEADING_LINE * piece.size and not piece.bold for piece in rows[0]):
            return 0
        bold = next((at for at, row in enumerate(head) if not _is_bold(row)), 0)
        first = bold or next((at + (not at) for at, row in enumerate(head) if row[0].x0 < stub), 1)
    ruled = [
        at
        for at in range(1, min(first + 2, len(rows) - 1))
        if horizontal.cover(rows[at - 1][0].middle, rows[at][0].middle) > SHORT_RULE * table_width
    ]
    if ruled and ruled[-1] > first and not any(piece.is_value for piece in rows[first][1:2]):
        first = ruled[-1]
    first = min(first, len(rows) - 1)
    start = _start_of_row(rows, first)
    while first > 1 and (first > start or _is_section(rows[first - 1], stub)) and first not in ruled:
        first -= 1
    return first


def _start_of_row(rows: list[Row], first: int) -> int:
    """Words that begin above their row's values are drawn after its label, or stand nearer to them."""
    label, start = rows[first][0], first
    while start > 1 and rows[0][-1].line.order < label.line.order < rows[start - 1][-1].line.order:
        start -= 1
    margins = [piece.x0 for row in rows[first : first + 2] for piece in row if not piece.is_number]
    for at in range(first - 1, 0, -1):
        if start < first or not all(any(abs(p.x0 - x) < SNAP / 2 for x in margins) for p in rows[at]):
            break
        if is_tighter(rows[at][0], rows[at + 1][0], rows[at - 1 : at + 1]) or _leaves_header(rows, at):
            return at
    return start


def _leaves_header(rows: list[Row], at: int) -> bool:
    """It is plain under bold headings, or too long to be the rest of them."""
    pairs = [(above, piece) for piece in rows[at] for above in rows[at - 1] if x_overlap(above, piece) > 0]
    return len(rows[at]) < len(rows[at - 1]) and any(
        above.bold > piece.bold or width(piece) > max(2 * width(above), LONG_LINE * piece.size)
        for above, piece in pairs
    )
