"""Bullets, and the numbers and signs that stand a little apart from a line.

Alone, `二、` or `c.` is a few strokes that no engine reads. With its line it reads well.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chunkwright.layout.geometry import ByHeight, Rect, height, holds_centre, hull, width
from chunkwright.ocr.engine import LineReading, Token
from chunkwright.ocr.ink import INK
from chunkwright.ocr.languages import LineReader
from chunkwright.ocr.segmented_page import SegmentedPage
from chunkwright.ocr.segments import SPECK, Segment
from chunkwright.ocr.short_lines import RejoinedLine, closed_up

# Confidences.
LEGIBLE, MOST_LOST = 0.6, 0.15
# Shares of a line's height.
BEFORE, AFTER = 4.0, 2.2
OVERHANG, SPACE = 0.2, 0.5
SHORTEST_LINE, LONGEST_LABEL = 1.7, 2.5
SMALLEST_LABEL = 0.4
BULLET_SIZES = 0.18, 0.75
SOLID = 0.7  # of its box; a disc fills 0.79
BULLET = LineReading((Token("•", 0.0, 1.0, 1.0),))


def with_labels(
    segmented: SegmentedPage, readings: list[LineReading], reader: LineReader
) -> list[LineReading]:
    """Gives the page the lines that read as well with the stray ink beside them, and returns all readings."""
    known = {found.box: reading for found, reading in zip(segmented.segments, readings, strict=True)}
    wholes = list(_extended(segmented, readings))
    bullets = [whole for whole in wholes if not whole.segment.blots]
    wholes = [whole for whole in wholes if whole.segment.blots]
    known |= {bullet.segment.box: BULLET for bullet in bullets}
    # The rest of the page says which language they are in.
    lines = [found.line for found in (*(whole.segment for whole in wholes), *segmented.segments)]
    better = bullets
    for whole, reading in zip(wholes, reader.read(lines) if wholes else [], strict=False):
        before = readings[whole.pieces[0]]
        is_longer = len(reading.text.replace(" ", "")) > len(before.text.replace(" ", ""))
        if is_longer and reading.confidence > max(LEGIBLE, before.confidence - MOST_LOST):
            better.append(whole)
            known[whole.segment.box] = reading
    segmented.replace({at for whole in better for at in whole.pieces}, [whole.segment for whole in better])
    return [known[found.box] for found in segmented.segments]


def _extended(segmented: SegmentedPage, readings: list[LineReading]) -> Iterator[RejoinedLine]:
    """Each begins with the line that it extends. A bullet stands alone, and has no blots."""
    segments, cells = segmented.segments, segmented.cells()
    legible = segmented.legible(readings)
    free = segmented.unruled > INK
    stray = free.copy()
    for found, ok in zip(segments, legible, strict=True):
        if ok and not _is_bullet(found.line < 128):
            stray[_place(found.box)] = False
    others = ByHeight(found.box for found in segments)
    places = {found.box: at for at, found in enumerate(segments)}
    used: set[int] = set()
    for at in sorted(range(len(segments)), key=lambda at: -width(segments[at].box)):
        found, box, size = segments[at], segments[at].box, height(segments[at].box)
        if at in used or not legible[at] or width(box) < SHORTEST_LINE * size or segmented.in_picture(found):
            continue
        top, bottom = max(0, box.top - OVERHANG * size), box.bottom + OVERHANG * size
        row = [other for other in others.between(top, bottom) if other != box]
        lines = [
            o for o in row if places[o] in used or (legible[places[o]] and width(o) > LONGEST_LABEL * size)
        ]
        x0 = max(0, cells[at].x0, box.x0 - BEFORE * size, *(o.x1 for o in lines if o.x0 < box.x0))
        x1 = min(cells[at].x1, box.x1 + AFTER * size, *(o.x0 for o in lines if o.x0 > box.x0))
        before = _ink_within(Rect(x0, top, box.x0, bottom), free, stray)
        after = _ink_within(Rect(box.x1, top, x1, bottom), free, stray)
        if (
            before
            and BULLET_SIZES[0] < height(before) / size < BULLET_SIZES[1]
            and _is_bullet(free[_place(before)])
        ):
            pieces = [places[other] for other in row if holds_centre(before, other)]
            stray[_place(before)] = False
            used.update(pieces)
            yield RejoinedLine(
                Segment(before, closed_up(segmented.unruled, before, 1), 0, rejoined=True), pieces
            )
            before = None
        # Dust must not become a sign or a digit.
        if before and max(width(before), height(before)) < SMALLEST_LABEL * size:
            before = None
        if after and height(after) < size / 2:
            after = None
        if ends := [end for end in (before, after) if end]:
            whole = hull([box, *ends])
            pieces = [at, *(places[other] for other in row if holds_centre(whole, other))]
            stray[_place(whole)] = False
            used.update(pieces)
            line, depth = (
                closed_up(segmented.unruled, whole, SPACE),
                int(segmented.unruled[_place(whole)].max()),
            )
            yield RejoinedLine(
                Segment(whole, line, found.blots + len(ends), rejoined=True, depth=depth), pieces
            )


def _ink_within(room: Rect, ink: NDArray[np.bool_], stray: NDArray[np.bool_]) -> Rect | None:
    """Where some of it is unread, and none runs on out of the room."""
    if width(room) < 1 or stray[_place(room)].sum() <= 2 * SPECK**2:
        return None
    own = ink[_place(room)]
    rows, columns = (np.flatnonzero(own.any(axis=axis)) for axis in (1, 0))
    if own[0].any() or own[-1].any() or own[:, 0].any() or own[:, -1].any():
        return None
    x0, top = int(room.x0), int(room.top)
    return Rect(x0 + int(columns[0]), top + int(rows[0]), x0 + int(columns[-1]) + 1, top + int(rows[-1]) + 1)


def _is_bullet(ink: NDArray[np.bool_]) -> bool:
    """Blur fills the box of a small letter too, but not its middle."""
    tall, wide = ink.shape
    core = ink[tall // 4 : tall - tall // 4, wide // 4 : wide - wide // 4]
    return 0.75 < wide / tall < 1.33 and ink.mean() > SOLID and bool(core.all())


def _place(box: Rect) -> tuple[slice, slice]:
    return slice(int(box.top), int(box.bottom)), slice(int(box.x0), int(box.x1))
