"""What the order of drawing, or else the spacing, says of a table's rows.

Most programs draw a cell to its end before the next, so a row goes on until the drawing turns back left.
That holds whether its cells are set at its top, middle or foot.
"""

from collections import Counter
from itertools import chain, pairwise
from operator import attrgetter

from chunkwright.layout.tables.pieces import STAGGERED, Piece, Row

# In ems.
STEP_UP = 0.3
SAME_PITCH = 0.08
ROW_SPACING = 0.12


def drawn_joins(lines: list[Row]) -> dict[int, bool]:
    """Whether a line is in the row of the one above, for the places of those where the drawing tells."""
    place = {piece: at for at, line in enumerate(lines) for piece in line}
    runs: list[list[Piece]] = []
    for piece in sorted(place, key=lambda piece: piece.line.order):
        if not runs or piece.first < runs[-1][-1].first:
            runs.append([])
        runs[-1].append(piece)
    spans = [range(min(map(place.__getitem__, run)), max(map(place.__getitem__, run)) + 1) for run in runs]
    rows = [
        (run, span)
        for run, span in zip(runs, spans, strict=True)
        if _could_be_row(run) and len(run) == sum(len(lines[at]) for at in span)
    ]
    if len(rows) < 2:  # as where it is drawn by columns
        return {}
    by_cells = any(_steps_up(run) for run, _ in rows)  # or else it may be drawn line by line

    def pitch(at: int) -> float:
        return (lines[at][0].baseline - lines[at - 1][0].baseline) / lines[at][0].size

    row_pitch = min((pitch(span.start) for _, span in rows if span.start), default=0)
    joins = {}
    for run, span in rows:
        if by_cells:
            joins[span.start] = False
        label = [piece for piece in run if piece.first == run[0].first]
        others = run[len(label) :]
        top, bottom = min(piece.baseline for piece in others), max(piece.baseline for piece in others)
        # The label's lines may follow a band's, but reach as far above the other cells as below them.
        top -= max(0, label[-1].baseline - bottom) + STEP_UP * run[0].size
        for at in span[1:]:
            above, below = lines[at - 1][0], lines[at][0]
            if above.first == below.first == 0 and is_band(above, below):
                continue
            if pitch(at) < row_pitch - SAME_PITCH or (by_cells and above.baseline > top):
                joins |= {span.start: False, at: True}
    return joins


def spaced_joins(lines: list[Row]) -> dict[int, bool]:
    """For a scan, which has no such order: rows stand further apart than the lines within them."""
    pitches = [(lower[0].baseline - upper[0].baseline) / lower[0].size for upper, lower in pairwise(lines)]
    steps = [
        pair for pair in pairwise(sorted(pitches)) if pair[1] - pair[0] > ROW_SPACING and pair[0] > STAGGERED
    ]
    for limit, _ in steps:
        starts = [0, *(at for at, pitch in enumerate(pitches, 1) if pitch > limit), len(lines)]
        rows = [sorted(chain(*lines[a:b]), key=attrgetter("first")) for a, b in pairwise(starts)]
        if len(rows) > 2 and all(map(_is_labelled_row, rows)):
            return {at: at not in starts for at in range(len(lines))}
    return {}


def _is_labelled_row(row: list[Piece]) -> bool:
    """A group of rows has several lines in every column, and a band is set otherwise than a label."""
    label = [piece for piece in row if piece.first == 0]
    is_one = bool(label) and not any(is_band(a, b) or a.is_number != b.is_number for a, b in pairwise(label))
    return is_one and _could_be_row(row) and 1 in Counter(piece.first for piece in row).values()


def is_tighter(above: Piece, below: Piece, lines: list[Row]) -> bool:
    """The two stand closer than some two of the lines do."""
    widest = max((lower[0].baseline - upper[0].baseline for upper, lower in pairwise(lines)), default=0)
    return below.baseline - above.baseline < widest - ROW_SPACING * below.size


def is_band(above: Piece, below: Piece) -> bool:
    return above.bold != below.bold or above.text[-1] in ":："


def _could_be_row(run: list[Piece]) -> bool:
    stacked = any(a.first == b.first and a.is_number and b.is_number for a, b in pairwise(run))
    return run[0].first < run[-1].first and not stacked


def _steps_up(run: list[Piece]) -> bool:
    return any(a.baseline - b.baseline > STEP_UP * b.size for a, b in pairwise(run))
