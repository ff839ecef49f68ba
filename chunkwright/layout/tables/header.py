"""Which of a table's rows are its header, and the header's cells."""

from itertools import pairwise

from chunkwright.layout.geometry import Rect, width
from chunkwright.layout.tables.columns import Columns, text_cores
from chunkwright.layout.tables.edges import Edge, Edges, Ruling, in_line
from chunkwright.layout.tables.pieces import Piece, Row
from chunkwright.layout.tables.slots import Slot, slots_of

FULL_RULE = 0.88  # of the table's width
MOST_HEADER_LINES = 14
MOST_CARRIED_LINES = 4  # in a lone ruled row
LONGEST_HEADING = 4  # words a line
CENTRED = 0.7  # ems


def count_header_lines(rows: list[Row], region: Rect, ruling: Ruling) -> int:
    cuts = [
        at
        for at, (upper, lower) in enumerate(pairwise(rows[: 2 * MOST_HEADER_LINES]), 1)
        if ruling.level.cover(upper[0].middle, lower[0].middle) > FULL_RULE * width(region)
    ]
    cores = text_cores(rows)
    stub = cores[0][1]
    if (
        not cuts
        and len(rows) <= MOST_CARRIED_LINES
        and len(in_line(ruling.level.all)) == 2
        and ruling.upright.all
    ):
        return 0
    above = rows[: cuts[0]] if cuts else rows
    valued = [at for at, row in enumerate(above) if any(piece.is_value for piece in row)]
    half = width(region) / 2
    # The first full rule may lie under a merged cell, well into the body.
    in_body = (
        len(valued) > 2 and ruling.level.cover(rows[valued[0]][0].middle, rows[valued[2]][0].middle) > half
    )
    if in_body and (count := _last_cut(rows, valued[0], ruling.level, half)):
        return count
    if not cuts or cuts[0] > MOST_HEADER_LINES or sum(is_record(row, stub) for row in above) > 1:
        return _by_content(rows, stub, ruling.level, width(region))
    if (
        is_record(rows[0], stub)
        and all(is_record(row, stub) for row in rows[1:3])
        and _look_alike(rows, cuts)
    ):
        return 0
    count = cuts[0]
    for start, end in pairwise(cuts):
        if end > MOST_HEADER_LINES or not _is_next_tier(rows[:start], rows[start:end], rows[end:], stub):
            break
        count = end
    while count > 1 and _is_section(rows[count - 1], stub) and rows[count - 1][0].text.endswith(":"):
        count -= 1
    return count


def _last_cut(rows: list[Row], before: int, level: Edges, length: float) -> int:
    for at in range(min(before, MOST_HEADER_LINES), 0, -1):
        if level.cover(rows[at - 1][0].middle, rows[at][0].middle) > length:
            return at
    return 0


def is_record(row: Row, stub: float) -> bool:
    """A label in the first column, and values."""
    return len(row) > 1 and row[0].x0 < stub and 2 * sum(piece.is_value for piece in row[1:]) >= len(row) - 1


def _look_alike(rows: list[Row], cuts: list[int]) -> bool:
    return cuts[:2] == [1, 2] and rows[0][-1].line.style == rows[1][-1].line.style


def _is_section(row: Row, stub: float) -> bool:
    return len(row) == 1 and row[0].x0 < stub


def _is_next_tier(above: list[Row], band: list[Row], below: list[Row], stub: float) -> bool:
    if any(is_record(row, stub) for row in band) or all(_is_section(row, stub) for row in band):
        return False
    pieces = [piece for row in band for piece in row]
    if sum(len(piece.line.words) for piece in pieces) > LONGEST_HEADING * len(pieces):
        return False
    widest = max(band, key=len)
    if max(map(len, above)) < len(widest) - (widest[0].x0 < stub < min(row[0].x0 for row in above)):
        return True
    unlabelled = all(row[0].x0 > stub for row in band) and len(widest) > 1
    return unlabelled and not any(piece.is_value for piece in widest) and is_record(below[0], stub)


def _by_content(rows: list[Row], stub: float, level: Edges, table_width: float) -> int:
    head = rows[:MOST_HEADER_LINES]
    first = next((at for at, row in enumerate(head) if is_record(row, stub)), None)
    if first is None:
        bold = next((at for at, row in enumerate(head) if not all(piece.bold for piece in row)), 0)
        first = bold or next((at + (not at) for at, row in enumerate(head) if row[0].x0 < stub), 1)
    ruled = [
        at
        for at in range(1, min(first + 2, len(rows) - 1))
        if level.cover(rows[at - 1][0].middle, rows[at][0].middle) > 0.3 * table_width
    ]
    if ruled and ruled[-1] > first and not any(piece.is_value for piece in rows[first][1:2]):
        first = ruled[-1]
    while first > 1 and _is_section(rows[first - 1], stub) and first not in ruled:
        first -= 1
    return min(first, len(rows) - 1)


def header_slots(rows: list[Row], columns: Columns, ruling: Ruling) -> list[Slot]:
    """Lines over the same columns are one heading; headings over others make tiers."""
    if not columns.boxed:
        for at, row in reversed(list(enumerate(rows[:-1]))):
            for piece in row:
                _widen(piece, row, rows[at + 1 :], columns, ruling.level)
    stacks: list[Slot] = []
    lowest: dict[int, Slot] = {}
    for row in rows:
        for slot in slots_of(row, 0, columns, ruling.upright, in_header=True):
            over = [lowest[column] for column in slot.columns if column in lowest]
            if over and _carries_on(over[0], slot, ruling.level):
                over[0].pieces += slot.pieces
                continue
            slot.row = slot.last_row = max((other.row + 1 for other in over), default=0)
            stacks.append(slot)
            lowest.update(dict.fromkeys(slot.columns, slot))
    next_tier = [max((slot.row for slot in stacks), default=0) + 1] * len(columns.cores)
    for slot in reversed(stacks):
        slot.last_row = min(next_tier[column] for column in slot.columns) - 1
        for column in slot.columns:
            next_tier[column] = slot.row
    return stacks


def _carries_on(upper: Slot, lower: Slot, level: Edges) -> bool:
    above, below = upper.pieces[-1], lower.pieces[0]
    if upper.columns != lower.columns:
        return False
    # An underline is no wider than its words, and parts nothing.
    return not any(
        edge.start < below.centre < edge.end and abs(edge.length - width(above)) > 0.3 * above.size
        for edge in level.between(above.middle, below.middle)
    )


def _widen(piece: Piece, row: Row, below: list[Row], columns: Columns, level: Edges) -> None:
    """To the columns of the short rule under it, or else to those that it is centred over."""
    cores = columns.cores
    if rule := _own_rule(piece, row, below, level):
        under = [column for column in range(len(cores)) if rule.start < cores.centre(column) < rule.end]
        if under:
            piece.first, piece.last = min(under[0], piece.first), max(under[-1], piece.last)
            return
    walls = [at for at, ruled in enumerate(columns.ruled) if ruled]
    start, end = max(at for at in walls if at <= piece.first), min(at for at in walls if at > piece.last)
    if start and piece.first < piece.last and sum(start <= other.first < end for other in row) == 1:
        piece.first, piece.last = start, end - 1
        return
    over_own = any(_are_flush(piece, other) for other in below[0])
    over_span = any(other.first <= piece.first <= other.last > other.first for other in below[0])
    alone = over_own or (_sits_on_column(piece, columns) and not over_span)
    # Several headings may share one rule, each over its own columns.
    shares_rule = level.crosses(piece.middle, below[0][0].middle, piece.centre) and len(row) > 1
    alone = alone and not (shares_rule and 2 * len(row) < len(cores))
    if piece.first == 0 or (piece.first == piece.last and alone):
        return
    left = max((other.last + 1 for other in row if other.x0 < piece.x0), default=1)
    right = min((other.first for other in row if other.x0 > piece.x0), default=len(cores))
    reach = min(
        (abs(other.centre - piece.centre) for other in row if other is not piece and other.first), default=1e9
    )
    choices = [
        (last - first, first, last)
        for first in range(max(left, 1), piece.first + 1)
        for last in range(piece.last, right)
        if cores.ends[last] - cores.starts[first] < reach + piece.size
        and abs((cores.starts[first] + cores.ends[last]) / 2 - piece.centre) < 2 * CENTRED * piece.size
    ]
    if choices:
        _, piece.first, piece.last = max(choices)


def _are_flush(a: Piece, b: Piece) -> bool:
    return min(abs(a.x0 - b.x0), abs(a.centre - b.centre), abs(a.x1 - b.x1)) < CENTRED * a.size


def _sits_on_column(piece: Piece, columns: Columns) -> bool:
    start, end = columns.cores.starts[piece.first], columns.cores.ends[piece.first]
    return min(abs(piece.x0 - start), abs(piece.centre - (start + end) / 2), abs(piece.x1 - end)) < piece.size


def _own_rule(piece: Piece, row: Row, below: list[Row], level: Edges) -> Edge | None:
    for edge in level.between(piece.middle, below[-1][0].middle):
        if edge.start < piece.centre < edge.end:
            sharing = [row, *(line for line in below if line[0].middle < edge.at)]
            alone = all(sum(edge.start < other.centre < edge.end for other in line) < 2 for line in sharing)
            over = [p for line in sharing[1:] for p in line if edge.start < p.centre < edge.end]
            alone = alone and all(abs(p.centre - piece.centre) < 2 * p.size or p.x0 == piece.x0 for p in over)
            return edge if alone and edge.length > width(piece) + piece.size else None
    return None
