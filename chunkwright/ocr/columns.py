"""Chinese written downward. On a page turned to its left, each column is a line of fallen characters."""

from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from chunkwright.layout.geometry import Rect, cluster, grown, height, hull, width
from chunkwright.model.han import CJK_CHARACTER
from chunkwright.ocr.engine import LineReading, Pixels
from chunkwright.ocr.segmented_page import SegmentedPage
from chunkwright.ocr.segments import Segment, black_on_white, segment

PITCHES = 0.95, 1.6  # of characters down a column, in its widths
STEPS = 0.5, 1.5  # from one cut to the next, in pitches
UNEVEN = 3.0  # what a step that is off by a whole pitch costs, where a cut through solid ink costs 1
WIDER = 1.2  # than the usual column, as a heading is
TIGHT = 0.06  # of the type's size, between characters once they are set across
ALONG, ACROSS = 0.9, 0.06  # in a column's widths, by which each piece of it reaches for the others
FURTHER_APART = 1.12  # characters across the page than down it, where they stand in columns
FEWEST_ROWS = 5


def stand_in_columns(page: SegmentedPage, readings: list[LineReading]) -> bool:
    """Columns that are set on a grid read as rows too, but their characters are closer downward."""
    rows = [
        (found.box, len(reading.text.replace(" ", "")))
        for found, reading in zip(page.segments, readings, strict=True)
        if len(CJK_CHARACTER.findall(reading.text)) > 2
    ]
    if len(rows) < FEWEST_ROWS:
        return False
    across = median((width(box) - height(box)) / (count - 1) for box, count in rows)
    steps = [b.top - a.top for (a, _), (b, _) in pairwise(rows) if b.top - a.top > height(a) / 2]
    return len(steps) >= FEWEST_ROWS - 1 and across > FURTHER_APART * median(steps)


def are_set_apart(page: SegmentedPage) -> bool:
    """The same, seen from the columns. A table's names make columns too, but those touch each other."""
    columns = list(filter(page.is_line, page.segments))
    steps = [b.box.top - a.box.top for a, b in pairwise(columns) if b.box.top - a.box.top > height(a.box) / 2]
    return bool(steps) and min(steps) > FURTHER_APART * median(_pitch(c.line) * len(c.line) for c in columns)


def whole_columns(grey: Pixels) -> SegmentedPage:
    """On its side a character falls into its radicals, and a stop stands far from its neighbours."""
    page = SegmentedPage(grey, 3)
    page.in_columns = True
    if sizes := [height(found.box) for found in page.segments if page.is_line(found)]:
        size = median(sizes)
        # The page's own segments lack what is too thin for a line, as 一 is on its side.
        scraps = (found for found in segment(page.unruled, page.rules).segments if not page.in_picture(found))
        pieces = {grown(found.box, ALONG * size, ACROSS * size): found for found in scraps}
        columns = [[pieces[box] for box in group] for group in cluster(list(pieces), 0)]
        page.replace(set(range(len(page.segments))), [_joined(column, page) for column in columns])
    return page


def _joined(pieces: list[Segment], page: SegmentedPage) -> Segment:
    x0, top, x1, bottom = map(int, hull([piece.box for piece in pieces]))
    line = black_on_white(page.unruled[top:bottom, x0:x1])
    return Segment(Rect(x0, top, x1, bottom), line, sum(piece.blots for piece in pieces))


def set_across(columns: list[Pixels]) -> list[Pixels]:
    """Each as a line of upright characters. The longest columns show the size and pitch of the type."""
    longest = sorted(columns, key=lambda column: -len(column[0]))[:3]
    if not longest:
        return []
    size = median(map(len, longest))
    pitch = median(map(_pitch, longest))
    return [_across(c, len(c) if len(c) > WIDER * size else round(size), pitch) for c in columns]


def _ink(column: Pixels) -> NDArray[np.float64]:
    return np.asarray((column < 128).mean(axis=0))


def _pitch(column: Pixels) -> float:
    """In widths: the one at which the gaps between characters recur."""
    gaps, pitches = _ink(column) == 0, np.arange(*PITCHES, 0.005)
    waves = np.exp(2j * np.pi * np.flatnonzero(gaps) / (pitches[:, None] * len(column)))
    return float(pitches[np.abs(waves.sum(axis=1)).argmax()])


def _across(column: Pixels, size: int, pitch: float) -> Pixels:
    step = round(pitch * size)
    column = np.pad(column, ((0, 0), (step, step)), constant_values=255)
    squares = []
    for start, end in pairwise(_cuts(_ink(column), step)):
        upright = np.rot90(column[:, start:end], -1)
        if len(inked := np.flatnonzero(upright.min(axis=1) < 128)):
            squares.append(_in_square(upright[inked[0] : inked[-1] + 1], size))
    if not squares:
        return column
    line = np.hstack(squares)
    inked = np.flatnonzero(_ink(line))
    return line[:, inked[0] : inked[-1] + 1] if len(inked) else line


def _cuts(ink: NDArray[np.float64], step: int) -> list[int]:
    """As even as they can be, and through as little ink. There is a step of paper at either end."""
    lengths = np.arange(max(1, int(STEPS[0] * step)), int(STEPS[1] * step) + 1)
    unevenness = UNEVEN * (lengths / step - 1) ** 2
    cost, before = np.zeros(len(ink)), np.full(len(ink), -1)
    for at in range(step, len(ink)):
        starts = at - lengths[lengths <= at]
        totals = cost[starts] + unevenness[: len(starts)]
        cost[at], before[at] = totals.min() + ink[at] ** 0.5, starts[totals.argmin()]
    cuts = [len(ink) - step + int(cost[-step:].argmin())]
    while before[cuts[-1]] >= 0:
        cuts.append(int(before[cuts[-1]]))
    return cuts[::-1]


def _in_square(character: Pixels, size: int) -> Pixels:
    """A stop or a comma stands at the foot of a line, wherever it stood in its column."""
    character = character[:size]
    is_stop = max(len(character), (character.min(axis=0) < 128).sum()) < size / 2
    spare, side = size - len(character), max(0, size - len(character[0])) // 2 + round(TIGHT * size / 2)
    above = spare if is_stop else spare // 2
    return np.pad(character, ((above, spare - above), (side, side)), constant_values=255)
