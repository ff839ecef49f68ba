"""Where a table's columns lie: between its vertical rules, and between the gutters of its text."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from chunkwright.layout.geometry import Bounded, Rect
from chunkwright.layout.lines import TextLine
from chunkwright.layout.tables.edges import Ruling, covered, in_line
from chunkwright.layout.tables.pieces import STAGGERED, Piece, Row

# Of the rows that fill the thinner column beside it, this share may run across a gutter.
MOST_CROSSING = 0.34
# A ruled column is parted only where this share of its rows show a gutter.
LEAST_PARTED = 0.6
WIDER_THAN_SPACE = 0.36  # ems

Span = tuple[float, float]


class TextExtents:
    """The stretches that the text of each column takes up, from the left."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self.starts = [start for start, _ in ordered]
        self.ends = [end for _, end in ordered]

    def __len__(self) -> int:
        return len(self.starts)

    def under(self, item: Bounded) -> range:
        return range(bisect_right(self.ends, item.x0), bisect_left(self.starts, item.x1))

    def centre(self, column: int) -> float:
        return (self.starts[column] + self.ends[column]) / 2

    def take_in(self, piece: Piece) -> None:
        under = self.under(piece)
        at = under.start
        if len(under) == 1:
            self.starts[at], self.ends[at] = min(self.starts[at], piece.x0), max(self.ends[at], piece.x1)
        elif not under:
            self.starts.insert(at, piece.x0)
            self.ends.insert(at, piece.x1)


class Columns(NamedTuple):
    edges: list[float]  # one more than there are columns
    ruled: list[bool]  # of each edge
    extents: TextExtents
    boxed: bool  # most columns have a rule between them

    def place(self, piece: Piece) -> None:
        slack = min(0.3 * piece.size, (piece.x1 - piece.x0) / 3)
        extents = self.extents
        under = range(
            bisect_right(extents.ends, piece.x0 + slack), bisect_left(extents.starts, piece.x1 - slack)
        )
        if len(under) > 1 or (under and not self.boxed):
            piece.first, piece.last = under[0], under[-1]
        else:
            piece.first = piece.last = bisect_right(self.edges, piece.centre, 1, len(self.edges) - 1) - 1


def text_extents(rows: Sequence[Row]) -> list[Span]:
    """Peaks in how many rows have text at each place, with the valleys between them taken out."""
    steps: dict[float, int] = defaultdict(int)
    for row in [row for row in rows if len(row) > 1] or rows:
        for piece in row:
            steps[piece.x0] += 1
            steps[piece.x1 + 0.01] -= 1
    profile, depth = [], 0
    for start, end in pairwise(sorted(steps)):
        depth += steps[start]
        profile.append((start, end, depth))
    groups: list[list[tuple[float, float, int]]] = [[]]
    peak, valley = 0, 0
    for step in profile:
        group = groups[-1]
        floor = group[valley][2] if group else 0
        if group and step[2] > floor and floor <= MOST_CROSSING * min(peak, step[2]):
            groups[-1:] = [group[:valley], [other for other in group[valley:] if other[2] > floor]]
            group, peak = groups[-1], 0
        group.append(step)
        if step[2] >= peak:
            peak, valley = step[2], len(group) - 1
        elif step[2] < group[valley][2]:
            valley = len(group) - 1
    return [(group[0][0], group[-1][1]) for group in groups if group]


def find_columns(header: list[Row], body: list[Row], region: Rect, ruling: Ruling) -> Columns:
    size = body[-1][0].size
    left, right = region.x0 + 0.8 * size, region.x1 - 0.8 * size
    verticals = [
        group[0].at
        for group in in_line(ruling.vertical.all)
        if left < group[0].at < right and covered(group) > size
    ]
    edges, ruled, spans = [region.x0], [True], []
    for x0, x1 in pairwise((region.x0, *verticals, region.x1)):
        if verticals:
            inner = _parted(_between(header, x0, x1), _between(body, x0, x1)) or [(x0, x1)]
        else:
            inner = _unruled(header, body)
        edges += [*((a[1] + b[0]) / 2 for a, b in pairwise(inner)), x1]
        ruled += [False] * (len(inner) - 1) + [True]
        spans += inner
    return Columns(edges, ruled, TextExtents(spans), len(verticals) > (len(spans) - 1) / 2)


def cut_at_gutters(row: Row, columns: Columns) -> Row:
    """The headings of tight columns may stand as close as the words of a line."""
    if columns.boxed:
        return row
    cut: Row = []
    for piece in row:
        words = piece.line.words
        if len(words) < 2 or len(under := columns.extents.under(piece)) < 2 or piece.top != piece.line.top:
            cut.append(piece)
            continue
        homes = [bisect_right(columns.edges, (word.x0 + word.x1) / 2) for word in words]
        changes = [at for at in range(1, len(words)) if homes[at] != homes[at - 1]]
        parts = _parts(piece, changes)
        numbered = sum(any(map(str.isdigit, part.text)) for part in parts) > max(1, len(parts) / 2)
        if not numbered or not all(_is_flush(part, columns.extents) for part in parts):
            gaps = [b.x0 - a.x1 for a, b in pairwise(words)]
            space = max(WIDER_THAN_SPACE * piece.size, 1.3 * min(gaps) if len(words) > len(under) else 0)
            parts = _parts(piece, [at for at in changes if gaps[at - 1] > space])
        cut += (
            parts if 2 * sum(len(columns.extents.under(part)) > 1 for part in parts) < len(parts) else [piece]
        )
    return cut


def _parts(piece: Piece, starts: list[int]) -> Row:
    words = piece.line.words
    return [Piece(TextLine(words[a:b])) for a, b in pairwise((0, *starts, len(words)))]


def _is_flush(piece: Piece, extents: TextExtents) -> bool:
    under = extents.under(piece)
    if len(under) != 1:
        return False
    offsets = (piece.x1 - extents.ends[under.start], piece.centre - extents.centre(under.start))
    return min(map(abs, offsets)) < 0.6 * piece.size


def _between(rows: list[Row], x0: float, x1: float) -> list[Row]:
    inside = ([piece for piece in row if x0 - 1 <= piece.x0 and piece.x1 <= x1 + 1] for row in rows)
    return [row for row in inside if row]


def _parted(header: list[Row], body: list[Row]) -> list[Span]:
    parted = [row for row in body if len(row) > 1]
    if len(parted) < max(2, LEAST_PARTED * len(body)) and sum(row[-1].is_number for row in parted) < 4:
        return []
    spans = _unruled(header, body)
    return spans if len(spans) > 1 else []


def _unruled(header: list[Row], body: list[Row]) -> list[Span]:
    extents = TextExtents(text_extents(body or header))
    # A column may be empty but for its heading, or hold only labels that stand on rows of their own.
    for piece in max(reversed(header), key=len, default=[]):
        if not extents.under(piece):
            extents.take_in(piece)
    for row in body:
        if not extents.under(row[0]) or (len(row) == 1 and extents.under(row[0]) == range(1)):
            extents.take_in(row[0])
    return _without_twins(extents, header + body)


def _without_twins(extents: TextExtents, rows: list[Row]) -> list[Span]:
    """Neighbours that no row fills both of are one column, set flush in two ways."""
    users: list[set[int]] = [set() for _ in range(len(extents))]
    number = 0
    for before, row in pairwise([rows[0], *rows]):
        number += row[0].baseline - before[0].baseline > STAGGERED * row[0].size
        for piece in row:
            if len(under := extents.under(piece)) == 1:
                users[under.start].add(number)
    spans = list(zip(extents.starts, extents.ends, strict=True))
    for at in sorted(range(1, len(spans)), key=lambda at: spans[at][0] - spans[at - 1][1]):
        if users[at].isdisjoint(users[at - 1]):
            twins, both = (spans[at - 1], spans[at]), users[at] | users[at - 1]
            for other in [other for other, span in enumerate(spans) if span in twins]:
                spans[other], users[other] = (twins[0][0], twins[1][1]), both
    return sorted(set(spans))
