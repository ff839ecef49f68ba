"""Short lines that fell into pieces, put together again.

A long line gathers the loose strokes of its Han characters, but a heading of two has nothing to gather them
to, least of all when it is large or letter-spaced. The engine judges whether the whole reads better.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from chunkwright.layout.geometry import (
    ByHeight,
    Rect,
    area,
    grown,
    height,
    holds_centre,
    hull,
    touches,
    width,
)
from chunkwright.ocr.engine import LineReading, Pixels, confidence_of
from chunkwright.ocr.ink import INK
from chunkwright.ocr.languages import CLEARLY_BETTER, LineReader
from chunkwright.ocr.segmented_page import SegmentedPage, fills_with_han
from chunkwright.ocr.segments import SPECK, TALLEST_LETTER, Segment, black_on_white, boxes_of

# Confidences.
SETTLED_LINE, SETTLED_WORD = 0.5, 0.8
WHOLE_HAN, WHOLE_WORD = 0.5, 0.8
# In pixels at 200 dpi.
HEIGHTS = range(16, 400)
SMALLEST_FRAME = 60
FRAME_INK = 0.16  # of its box; a grid of rules has less than any character
MOST_BLOTS = 600  # more are a chart or a map
# Shares of a character's size.
GAP_ABOVE, GAP_BESIDE = 0.3, 0.45  # between its strokes
WIDEST_SPACING, CLOSED_SPACING = 3.2, 0.12
SQUARE = 1.45
LONGEST = 14


class RejoinedLine(NamedTuple):
    segment: Segment
    pieces: list[int]  # their places among the page's segments


def rejoin_short_lines(
    segmented: SegmentedPage, readings: list[LineReading], reader: LineReader
) -> list[LineReading]:
    """Gives the page the lines that read better than their pieces, and returns the readings of all."""
    if not (wholes := list(_rejoined_lines(segmented, _loose(segmented, readings)))):
        return readings
    # The rest of the page says which language they are in.
    tried = reader.read([found.line for found in (*(whole.segment for whole in wholes), *segmented.segments)])
    better = [
        whole
        for whole, reading in zip(wholes, tried, strict=False)
        if _reads_whole(whole.segment, reading, [readings[at] for at in whole.pieces])
    ]
    if not better:
        return readings
    segmented.replace({at for whole in better for at in whole.pieces}, [whole.segment for whole in better])
    return reader.read([found.line for found in segmented.segments])


def _loose(segmented: SegmentedPage, readings: list[LineReading]) -> set[int]:
    """Half of a character may be read surely, as another or as two letters, but then it abuts the rest."""
    loose, words = set(), set()
    for at, (found, reading) in enumerate(zip(segmented.segments, readings, strict=True)):
        if found.sideways or segmented.in_picture(found):
            continue
        is_word = len(reading.text) > 1 and width(found.box) > SQUARE * height(found.box)
        if segmented.is_line(found):
            loose |= {at} if reading.confidence < SETTLED_LINE else set()
        elif reading.confidence > SETTLED_WORD and (is_word or reading.text.isdigit()):
            words.add(at)
        else:
            loose.add(at)
    boxes = ByHeight(segmented.segments[at].box for at in loose)

    def abuts(box: Rect) -> bool:
        around = grown(box, GAP_ABOVE * height(box), GAP_ABOVE * height(box))
        return any(
            touches(around, near) for near in boxes.between(box.top - height(box), box.bottom + height(box))
        )

    return loose | {at for at in words if abuts(segmented.segments[at].box)}


def _rejoined_lines(segmented: SegmentedPage, loose: set[int]) -> Iterator[RejoinedLine]:
    if not loose and not segmented.shapes:
        return
    settled = [found.box for at, found in enumerate(segmented.segments) if at not in loose]
    for box in lines_among(
        _loose_blots(segmented.contrast, [*settled, *segmented.pictures]), segmented.rules
    ):
        if height(box) not in HEIGHTS or not 0.7 < width(box) / height(box) < LONGEST:
            continue
        pieces = [at for at in sorted(loose) if holds_centre(box, segmented.segments[at].box)]
        is_large = height(box) > TALLEST_LETTER and width(box) > SQUARE * height(box)
        if not (pieces or is_large) or any(touches(box, other) for other in settled):
            continue
        line = closed_up(segmented.contrast, box, CLOSED_SPACING)
        if len(pieces) != 1 or not np.allclose(
            line.shape, segmented.segments[pieces[0]].line.shape, rtol=0.1
        ):
            depth = max((segmented.segments[at].depth for at in pieces), default=255)
            yield RejoinedLine(Segment(box, line, len(pieces), rejoined=True, depth=depth), pieces)


def _reads_whole(whole: Segment, reading: LineReading, pieces: list[LineReading]) -> bool:
    if fills_with_han(whole, reading):
        return reading.confidence > max(
            WHOLE_HAN if pieces else WHOLE_WORD, confidence_of(pieces) - CLEARLY_BETTER
        )
    is_word = reading.text.isascii() and sum(map(str.isalpha, reading.text)) > 2
    return is_word and reading.confidence > max(WHOLE_WORD, confidence_of(pieces))


def _loose_blots(contrast: Pixels, taken: list[Rect]) -> list[Rect]:
    ink = contrast > INK
    for box in taken:
        ink[int(box.top) : int(box.bottom), int(box.x0) : int(box.x1)] = False
    labels, count = ndimage.label(ink, np.ones((3, 3)))
    boxes = [Rect(*box) for box in boxes_of(labels).tolist()] if count else []
    blots = [
        box
        for box, size in zip(boxes, np.bincount(labels[ink])[1:], strict=True)
        if SPECK < max(width(box), height(box)) < HEIGHTS.stop
        and (min(width(box), height(box)) < SMALLEST_FRAME or size > FRAME_INK * area(box))
    ]
    return blots if len(blots) <= MOST_BLOTS else []


def lines_among(blots: list[Rect], rules: list[Rect]) -> list[Rect]:
    return list(map(hull, _rows(_clumps(blots), rules)))


def _clumps(boxes: list[Rect]) -> list[Rect]:
    """Strokes -> characters, or runs of them. Reach grows with a clump, so the merging is repeated."""
    while boxes:
        x0, top, x1, bottom = np.array(boxes).T
        across, down = np.maximum.outer(x0, x0) - np.minimum.outer(x1, x1), np.maximum.outer(top, top)
        down -= np.minimum.outer(bottom, bottom)
        widths, heights = np.maximum.outer(x1 - x0, x1 - x0), np.maximum.outer(bottom - top, bottom - top)
        size = np.maximum(heights, np.minimum(widths, 2 * heights + HEIGHTS.start))
        near = ((across < 0) & (down < GAP_ABOVE * size)) | ((down < 0) & (across < GAP_BESIDE * heights))
        count, clump_of = connected_components(near)
        if count == len(boxes):
            break
        boxes = [hull([boxes[at] for at in np.flatnonzero(clump_of == number)]) for number in range(count)]
    return boxes


def _rows(clumps: list[Rect], rules: list[Rect]) -> list[list[Rect]]:
    """Single characters of one size, side by side with no rule between them, are a letter-spaced line."""
    rows: list[list[Rect]] = []
    for clump in sorted(clumps):
        for row in rows:
            last = row[-1]
            size = max(height(last), height(clump))
            if (
                clump.x0 - last.x1 < WIDEST_SPACING * size
                and max(width(last), width(clump)) < SQUARE * size
                and max(last.bottom, clump.bottom) - min(last.top, clump.top) < 1.2 * size
                and min(max(width(each), height(each)) for each in (last, clump)) > 0.7 * size
                and not any(
                    touches(rule, Rect(last.x1 + 5, last.top, clump.x0 - 5, last.bottom)) for rule in rules
                )
            ):
                row.append(clump)
                break
        else:
            rows.append([clump])
    # Rows that line up, one under another, are the cells of a table.
    starts = [(row[0].x0, row[1].x0) for row in rows if len(row) > 1]

    def is_tabular(row: list[Rect]) -> bool:
        own, near = [clump.x0 for clump in row[:2]], height(row[0]) / 2
        return len(row) > 1 and sum(np.allclose(own, other, atol=near) for other in starts) > 1

    return [line for row in rows for line in ([[clump] for clump in row] if is_tabular(row) else [row])]


def closed_up(contrast: Pixels, box: Rect, spacing: float) -> Pixels:
    """An engine reads letters into wide gaps."""
    line = contrast[int(box.top) : int(box.bottom), int(box.x0) : int(box.x1)]
    reach = int(spacing * len(line)) | 1
    return black_on_white(line[:, ndimage.maximum_filter1d((line > INK).any(axis=0), reach)])
