"""What the order of drawing says of a table's rows.

Most programs draw a cell to its end before the next, so a row goes on until the drawing turns back left.
That holds whether its cells are set at its top, middle or foot.
"""

from itertools import pairwise

from chunkwright.layout.tables.pieces import Piece, Row

STEP_UP = 0.3  # ems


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
    # It may be drawn by columns, or line by line as a scan is.
    if len(rows) < 2 or not any(_steps_up(run) for run, _ in rows):
        return {}
    joins: dict[int, bool] = {}
    for run, span in rows:
        # Lines of the first column over all the others may be a band's.
        top = min(place[piece] for piece in run if piece.first > run[0].first)
        joins |= {span.start: False, **dict.fromkeys(range(top + 1, span.stop), True)}
    return joins


def _could_be_row(run: list[Piece]) -> bool:
    stacked = any(a.first == b.first and a.is_number and b.is_number for a, b in pairwise(run))
    return run[0].first < run[-1].first and not stacked


def _steps_up(run: list[Piece]) -> bool:
    return any(a.baseline - b.baseline > STEP_UP * b.size for a, b in pairwise(run))
