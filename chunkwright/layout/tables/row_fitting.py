"""The lines between two rules -> the rows that fit all the evidence best.

A line by itself may end the label above, start the one below, or be a band. What decides is that a table sets
all its cells alike, at the top, middle or foot of their rows. So the best rows are found for each of the
three, and the best of those is kept.
"""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from chunkwright.layout.tables.drawn_rows import drawn_joins
from chunkwright.layout.tables.pieces import STAGGERED, Piece, Row
from chunkwright.layout.tables.wrapping import STRONG, SURE, Band, Wrapping, are_records

SETTINGS = (0.0, 0.5, 1.0)  # how far down its row a cell is set
LEVEL = 0.3  # ems
MOST_LINES = 80  # in a row
# What a row's shape costs, in the weights of `wrapping`.
LABEL_ALONE, OTHER_ALONE = 1.5, 3.0
UNLABELLED = 2.5
SET_OTHERWISE = 2.0
BEFORE_LABEL = 2.25  # text begins over its row's label, and nothing shows it to wrap
STEPPED = 4.0  # no cell is as tall as the row

Span = tuple[float, float]  # a cell's first and last baseline


class _Link(NamedTuple):
    below: int  # a later line
    weight: float  # for its being in the same row


class _Choice(NamedTuple):
    score: float  # of all the rows so far
    start: int  # the first line of the last of them


def fitted_rows(band: Band, wrapping: Wrapping) -> list[list[Piece]]:
    if all(are_records(*pair) for pair in pairwise(band)):
        return band
    links = _links(band, wrapping)
    best = [[_Choice(0, 0)] for _ in SETTINGS]
    for end in range(len(band)):
        rows = list(_rows_ending(end, band, links))
        for setting, chosen in enumerate(best):
            chosen.append(max(_Choice(chosen[start].score + fits[setting], start) for start, fits in rows))
    chosen, cuts = max(best, key=lambda chosen: chosen[-1].score), [len(band)]
    while cuts[-1]:
        cuts.append(chosen[cuts[-1]].start)
    return [[piece for line in band[a:b] for piece in line] for a, b in pairwise(reversed(cuts))]


def level_settings(cells: Collection[Span], size: float) -> list[bool]:
    """Whether their tops are level, their middles, and their feet."""
    levels = ([top + share * (foot - top) for top, foot in cells] for share in SETTINGS)
    return [max(level) - min(level) < LEVEL * size for level in levels]


def _links(band: Band, wrapping: Wrapping) -> list[list[_Link]]:
    """From each line to those with the next piece of each of its columns."""
    drawn = drawn_joins(band) if wrapping.by_cells else {}
    lowest: dict[int, tuple[int, Piece]] = {}
    links: list[list[_Link]] = [[] for _ in band]
    for at, line in enumerate(band):
        if at and are_records(band[at - 1], line):  # as most are, which spares weighing each column
            links[at - 1].append(_Link(at, -2 * SURE))
            lowest = {piece.first: (at, piece) for piece in line}
            continue
        if at and at in drawn:
            links[at - 1].append(_Link(at, 2 * SURE if drawn[at] else -2 * SURE))
        if at and line[0].baseline - band[at - 1][0].baseline < STAGGERED * line[0].size:
            links[at - 1].append(_Link(at, STRONG))
        for piece in line:
            place, above = lowest.get(piece.first, (at, piece))
            if place < at:
                links[place].append(_Link(at, wrapping.weight(above, piece, band[place], line)))
            lowest[piece.first] = at, piece
        if at and (_covers_figure(band[at - 1], line) or _covers_figure(line, band[at - 1])):
            links[at - 1].append(_Link(at, -SURE))
    return links


def _covers_figure(line: Row, other: Row) -> bool:
    """Words run on into the column of a figure on the other line, and would take it into their cell."""
    spans = [piece for piece in line if piece.first < piece.last]
    return any(span.first < piece.first <= span.last and piece.is_number for span in spans for piece in other)


def _rows_ending(end: int, band: Band, links: list[list[_Link]]) -> Iterator[tuple[int, list[float]]]:
    """The first line of each row that could end with this one, and its score in each setting."""
    cells: dict[int, Span] = {}
    score = peak = 0.0
    for start in range(end, max(-1, end - MOST_LINES), -1):
        score += sum(link.weight for link in links[start] if link.below <= end)
        if score <= (peak := max(peak, score)) - SURE:
            return
        for piece in band[start]:
            cells[piece.first] = piece.baseline, cells.get(piece.first, (0, piece.baseline))[1]
        if start == end and len(cells) > 1:  # one line is level in every setting
            yield start, [-UNLABELLED * (0 not in cells)] * len(SETTINGS)
            continue
        is_early = score < 0 and 0 in cells and band[start][0].first > 0
        yield start, [score - BEFORE_LABEL * is_early - cost for cost in _costs(cells, band[end][0].size)]


def _costs(cells: dict[int, Span], size: float) -> list[float]:
    if len(cells) == 1:
        return [LABEL_ALONE if 0 in cells else OTHER_ALONE] * len(SETTINGS)
    tops, feet = zip(*cells.values(), strict=True)
    is_stepped = max(feet) - min(tops) > max(foot - top for top, foot in cells.values()) + STAGGERED * size
    cost = UNLABELLED * (0 not in cells) + STEPPED * is_stepped
    return [cost + SET_OTHERWISE * (not is_level) for is_level in level_settings(cells.values(), size)]
