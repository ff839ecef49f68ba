"""Words in a photograph, and type too large for a page: crisp blots side by side on one ground."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from chunkwright.layout.geometry import Rect, area, grown, height, holds_centre, hull, shared_area, width
from chunkwright.model.han import HAN_CHARACTER, latin_length
from chunkwright.ocr.engine import LineReading, Pixels
from chunkwright.ocr.ink import INK
from chunkwright.ocr.languages import SURE, LineReader
from chunkwright.ocr.segmented_page import LEGIBLE_IN_PICTURE, SegmentedPage, fills_with_han
from chunkwright.ocr.segments import Segment, boxes_of
from chunkwright.ocr.short_lines import CLOSED_SPACING, closed_up, lines_among

LARGE_TYPE = 80  # pixels; its strokes may pass for ground
# In pixels, once the picture is reduced.
LONGEST_SIDE, LOWEST_WORD, SMALLEST_BLOT = 1400, 12, 10
LEVELS, CORE = range(40, 240, 22), 18  # grey levels
CRISP = 0.55  # of a blot is darker than its edge by `CORE`
MOST_BLOTS, MOST_TRIED = 150, 24  # on one ground, and lines in one picture
TWO_TONED = 0.65  # of the variance in a word's box lies between its ink and its ground
TILTS = sorted(range(-20, 21, 2), key=abs)  # degrees
FEWEST_ON_PAGE = 3  # sure words or lines
SHORTEST_PHRASE = 10  # letters; grain may read as fewer
SHADES, FLAT = 20, 0.75  # so many grey levels cover so much of a page
INSIDE = 0.8  # of a box
SHORTEST = 1.4  # times its height

_WORD = re.compile(r"[A-Z]{3}|[A-Za-z][a-z]{2}|\d{3}")
LOOKALIKES = set("IlO0oi1口一二三丨")  # of windows, wheels and railings


def with_signs(
    segmented: SegmentedPage, readings: list[LineReading], reader: LineReader
) -> list[LineReading]:
    """Gives the page the words that its lines missed, and returns all readings."""
    known = {found.box: reading for found, reading in zip(segmented.segments, readings, strict=True)}
    read = [
        found.box
        for found, reading in zip(segmented.segments, readings, strict=True)
        if _is_word(found, reading) or is_phrase(reading)
    ]
    blots = [Rect(*each[:4]) for each in (*segmented.shapes, *segmented.panels, *known)]
    large = [box for box in blots if height(box) > LARGE_TYPE and box not in read]
    places = segmented.pictures + (large if len(large) > 1 or known.keys() & large else [])
    writing = [
        found.box for found in segmented.segments if found.box not in read and segmented.is_on_paper(found)
    ]
    if len(read) < FEWEST_ON_PAGE + len(readings) / 50:
        places = [Rect(0, 0, segmented.width, segmented.height)]
        if is_photograph(segmented.grey) and not writing:
            read = [box for box in read if is_phrase(known[box])]
            segmented.take_for_photograph(read)
    if not places:
        return readings
    room = hull([grown(place, 3 * height(place), height(place) / 2) for place in places])
    signs = read_signs(segmented.grey, reader, room, read + writing)
    # A few of a line's characters, such as the digits of 15.6%, may pass for a sign.
    sure = [found.box for found in segmented.segments if known[found.box].confidence > LEGIBLE_IN_PICTURE]
    signs = [sign for sign in signs if not any(_is_part(sign, box, known[box]) for box in sure)]
    known |= {found.box: reading for found, reading in signs}
    pieces = {
        at
        for at, found in enumerate(segmented.segments)
        for sign, reading in signs
        if holds_centre(sign.box, found.box)
        or (_overlaps(found.box, [sign.box]) and known[found.box].text == reading.text)
    }
    segmented.replace(pieces, [found for found, _ in signs])
    return [known[found.box] for found in segmented.segments]


def read_signs(
    grey: Pixels, reader: LineReader, room: Rect | None = None, read: Sequence[Rect] = ()
) -> list[tuple[Segment, LineReading]]:
    """Those within the room, but for what has been read."""
    x0, top, x1, bottom = (max(0, int(edge)) for edge in room or (0, 0, *grey.shape[::-1]))
    part = Image.fromarray(grey[top:bottom, x0:x1])
    shrink = 1 + max(part.size) // LONGEST_SIDE
    small = np.asarray(part.reduce(shrink))
    tried: list[Segment] = []
    for _, box, line in sorted((*_candidates(small), *_candidates(255 - small)), key=lambda each: -each[0]):
        place = Rect(*(shrink * edge + start for edge, start in zip(box, (x0, top) * 2, strict=True)))
        is_new = all(
            shared_area(place, other.box) < INSIDE * area(hull([place, other.box])) for other in tried
        )
        if is_new and len(tried) < MOST_TRIED and not _overlaps(place, read):
            tried.append(Segment(place, line.repeat(shrink, 0).repeat(shrink, 1), 1, rejoined=True))
    signs: list[tuple[Segment, LineReading]] = []
    readings = reader.read_apart([found.line[::shrink, ::shrink] for found in tried])
    for found, reading in sorted(zip(tried, readings, strict=True), key=lambda each: -width(each[0].box)):
        if _is_word(found, reading) and not _overlaps(found.box, [sign.box for sign, _ in signs]):
            signs.append((found, reading))
    return signs


def is_phrase(reading: LineReading) -> bool:
    return reading.confidence > SURE and latin_length(reading.text) >= SHORTEST_PHRASE


def is_photograph(grey: Pixels) -> bool:
    """A page or a chart has a few flat shades."""
    counts = np.sort(Image.fromarray(grey).reduce(4).histogram())
    return bool(counts[-SHADES:].sum() < FLAT * counts.sum())


def _overlaps(box: Rect, others: Sequence[Rect]) -> bool:
    return any(shared_area(box, other) > 0.3 * min(area(box), area(other)) for other in others)


def _is_part(sign: tuple[Segment, LineReading], box: Rect, reading: LineReading) -> bool:
    found, own = sign
    return len(reading.text) > len(own.text) and shared_area(found.box, box) > INSIDE * area(found.box)


def _is_word(found: Segment, reading: LineReading) -> bool:
    letters = set(filter(str.isalnum, reading.text))
    if reading.confidence <= LEGIBLE_IN_PICTURE or len(letters) < 2 or letters <= LOOKALIKES:
        return False
    return bool(
        _WORD.search(reading.text) or (HAN_CHARACTER.search(reading.text) and fills_with_han(found, reading))
    )


def _candidates(grey: Pixels) -> Iterator[tuple[float, Rect, Pixels]]:
    """Dark lines, each with how two-toned it is, its box and its picture."""
    for level in LEVELS:
        ink = grey < level
        labels, count = ndimage.label(ink, np.ones((3, 3)))
        sizes, cores = (
            np.bincount(labels[own], minlength=count + 1)[1:] for own in (ink, grey < level - CORE)
        )
        if not len(crisp := np.flatnonzero((sizes >= SMALLEST_BLOT) & (cores > CRISP * sizes))):
            continue
        grounds, boxes = ndimage.label(~ink)[0], boxes_of(labels)
        by_ground: defaultdict[int, dict[Rect, int]] = defaultdict(dict)
        for number, (x0, top, x1, bottom) in zip((crisp + 1).tolist(), boxes[crisp].tolist(), strict=True):
            if x0 and top and x1 < len(grey[0]) and bottom < len(grey):
                above = grounds[top - 1, x0 + (labels[top, x0:x1] == number).argmax()]
                by_ground[above][Rect(x0, top, x1, bottom)] = number
        for blots in by_ground.values():
            for box in lines_among(list(blots), []) if 1 < len(blots) <= MOST_BLOTS else ():
                own = [number for blot, number in blots.items() if holds_centre(box, blot)]
                if len(own) > 1 and LOWEST_WORD <= height(box) < width(box) / SHORTEST:
                    place = slice(int(box.top), int(box.bottom)), slice(int(box.x0), int(box.x1))
                    mask = np.isin(labels[place], own)
                    if (toned := np.corrcoef(mask.ravel(), grey[place].ravel())[0, 1] ** 2) > TWO_TONED:
                        yield toned, box, _level_line(grey[place], mask)


def _level_line(grey: Pixels, ink: NDArray[np.bool_]) -> Pixels:
    contrast = np.maximum(np.median(grey[~ink]) - grey, 0) * ndimage.maximum_filter(ink, 3)
    down, across = np.nonzero(ink)
    tilt = min(
        TILTS,
        key=lambda tilt: (
            np.ptp(down * np.cos(np.radians(tilt)) - across * np.sin(np.radians(tilt)))
            * (1 + abs(tilt) / 200)
        ),
    )
    picture = Image.fromarray((contrast * 255 / contrast.max()).astype(np.uint8))
    line = np.asarray(picture.rotate(tilt, Image.Resampling.BILINEAR, expand=True))
    return closed_up(line, Rect(*(Image.fromarray(line > INK).getbbox() or (0, 0, 1, 1))), 4 * CLOSED_SPACING)
