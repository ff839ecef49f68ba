"""A header's lines -> its cells, in tiers."""

from math import inf

from chunkwright.layout.geometry import width
from chunkwright.layout.tables.columns import Columns, Cores
from chunkwright.layout.tables.edges import Edge, Edges, Ruling
from chunkwright.layout.tables.pieces import Piece, Row
from chunkwright.layout.tables.slots import Slot, slots_of

CENTRED = 0.7  # ems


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
    """To the short rule under it, to the upright rules beside it, or to what it is centred over."""
    cores = columns.cores
    rule = _own_rule(piece, row, below, level)
    under = [at for at in range(len(cores)) if rule.start < cores.centre(at) < rule.end] if rule else []
    walls = [at for at, ruled in enumerate(columns.ruled) if ruled]
    start, end = max(at for at in walls if at <= piece.first), min(at for at in walls if at > piece.last)
    if under:
        piece.first, piece.last = min(under[0], piece.first), max(under[-1], piece.last)
    elif start and piece.first < piece.last and sum(start <= other.first < end for other in row) == 1:
        piece.first, piece.last = start, end - 1
    elif piece.first and not _heads_one_column(piece, row, below[0], columns, level):
        _spread_evenly(piece, row, columns.cores)


def _heads_one_column(piece: Piece, row: Row, below: Row, columns: Columns, level: Edges) -> bool:
    # Several headings may share one rule, each over its own columns.
    few = 1 < len(row) < len(columns.cores) / 2
    if piece.first < piece.last or (few and level.crosses(piece.middle, below[0].middle, piece.centre)):
        return False
    if any(_are_flush(piece, other) for other in below):
        return True
    over_span = any(other.first <= piece.first <= other.last > other.first for other in below)
    return _sits_on_column(piece, columns) and not over_span


def _spread_evenly(piece: Piece, row: Row, cores: Cores) -> None:
    left = max((other.last + 1 for other in row if other.x0 < piece.x0), default=1)
    right = min((other.first for other in row if other.x0 > piece.x0), default=len(cores))
    others = [other for other in row if other is not piece and other.first]
    reach = min((abs(other.centre - piece.centre) for other in others), default=inf)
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
